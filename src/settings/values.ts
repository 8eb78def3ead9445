// Parses settings as people type them, in a flag, an input or the config file. `label` names the setting in an error.
import { UserError } from '../util/errors.js';
import { listOf, shorten, suggestion } from '../util/words.js';
import type { Growth } from './settings.js';

/** Parses a size. `KiB` and `K` are 1,024 bytes, and `kB` is 1,000. */
export function parseSize(text: string, label: string, orElse = ''): number {
  const [, digits, prefix = '', unit = ''] =
    /^\+?(\d+(?:[,_]\d{3})*(?:\.\d+)?|\.\d+)\s*([kmgt]?)(i?b?|bytes?)$/.exec(withDecimalPoint(text)) ?? [];
  const factor = (unit.startsWith('b') ? 1000 : 1024) ** (prefix === '' ? 0 : 'kmgt'.indexOf(prefix) + 1);
  const size = Math.round(Number(digits?.replace(/[,_]/g, '')) * factor);
  // A fractional number of bytes, such as `1.5`, is refused, since the unit was probably forgotten.
  if (Number.isSafeInteger(size) && (factor > 1 || !/\.\d*[1-9]/.test(digits!))) return size;
  throw new UserError(
    `${label}: "${shorten(text, 80)}" is not a size. Write one such as "500 MiB" or "2 GB"${orElse}.`,
  );
}

export function parseGrowth(text: string, label: string): Growth {
  const percent = /^\+?(\d{1,9}(?:\.\d+)?|\.\d+)\s*%$/.exec(withDecimalPoint(text))?.[1];
  const fraction = /^\+?(\d{0,9}\.\d*[1-9]\d*)$/.exec(withDecimalPoint(text))?.[1];
  if (fraction !== undefined) {
    const meant = Number(fraction) < 1 ? Number((100 * Number(fraction)).toFixed(6)) : fraction;
    throw new UserError(
      `${label}: "${shorten(text, 80)}" is neither a size nor a percentage. Did you mean "${meant}%"?`,
    );
  }
  return percent === undefined
    ? { bytes: parseSize(text, label, ', or a percentage such as "5%"') }
    : { percent: Number(percent) };
}

/** Parses a release number, which stays text since 7.10 is not 7.1. */
export function parseRelease(text: string, platform: 'ROCm' | 'CUDA'): string {
  const bare = clean(text).replace(new RegExp(`^(>=\\s*)?(${platform}[\\s-]*)?v?`, 'i'), '');
  const [, release] = /^([1-9]\d?(?:\.\d{1,3}){0,2})(?:\.x|\+)?$/.exec(bare) ?? [];
  if (release) return release.includes('.') ? release : `${release}.0`;
  const examples = platform === 'ROCm' ? '"6.2" or "7.10"' : '"12.4" or "13.0"';
  throw new UserError(`: "${shorten(text, 80)}" is not a ${platform} version. Write one such as ${examples}.`);
}

export function parseChoice<T extends string>(text: string, choices: readonly T[], label: string): T {
  const choice = choices.find((each) => each === clean(text));
  if (choice) return choice;
  const hint = suggestion(text, choices) || ` Known are ${listOf(choices)}.`;
  throw new UserError(`${label}: "${shorten(text, 80)}" is not known.${hint}`);
}

export function parseSwitch(text: string, label: string): boolean {
  if (['yes', 'on'].includes(clean(text))) return true;
  return !['no', 'off'].includes(clean(text)) && parseChoice(text, ['true', 'false'], label) === 'true';
}

/** Turns `0,5` into `0.5`. A comma after a leading 0 cannot separate thousands. */
function withDecimalPoint(text: string): string {
  return clean(text).replace(/^(\+?0),(?=\d)/, '$1.');
}

function clean(text: string): string {
  return text
    .replace(/["'‘’“”]/g, '')
    .trim()
    .toLowerCase();
}
