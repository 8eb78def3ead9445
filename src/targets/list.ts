import { byText, distinct } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { shorten, suggestion } from '../util/words.js';
import { FAMILIES } from './families.js';
import { PROCESSORS } from './processors.js';
import { formatTarget, parseTarget } from './target.js';

/** Reads a list as people paste it from CMake, PyTorch, Debian or TheRock. The result is normalised and sorted. */
export function parseTargetList(text: string, label = 'targets'): string[] {
  const words = text
    .replace(/#.*/g, '')
    .split(/[\s;,"'`‘’“”[\]\\]+/)
    .filter(Boolean);
  if (words.length === 0) {
    throw new UserError(
      `${label} is empty, which usually means an unset variable. List the GPUs to require, such as "gfx942;gfx1100", or leave it out.`,
    );
  }
  return distinct(words.flatMap((word) => expand(word.toLowerCase()) ?? reject(word, label))).sort(byText);
}

function expand(word: string): readonly string[] | undefined {
  const dashed = word.replaceAll('_', '-');
  const family = FAMILIES.get(dashed) ?? (/^gfx\d+x$/.test(word) ? FAMILIES.get(`${word}-all`) : undefined);
  if (family) return family;

  const torch = /^(\d{1,2})\.(\d[af]?)(\+ptx)?$/.exec(word);
  if (torch) return (torch[3] ? ['sm', 'compute'] : ['sm']).map((code) => `${code}_${torch[1]}${torch[2]}`);
  // CMake builds both kinds of code for a bare number, but people who write one mean the GPU.
  const cmake = /^([1-9]\d{1,2}[af]?)(-real|-virtual)?$/.exec(word);
  if (cmake) return [`${cmake[2] === '-virtual' ? 'compute' : 'sm'}_${cmake[1]}`];

  const name = word.replace(/-(?=sramecc|xnack)/g, ':');
  const target = parseTarget(name);
  if (!target || (target.vendor === 'nvidia' && target.code === 'lto')) return undefined;
  const normalised = formatTarget(target);
  // A shorter result means that a feature was given twice.
  return normalised.length === name.length ? [normalised] : undefined;
}

function reject(word: string, label: string): never {
  // What stands for several GPUs must not be corrected to one.
  const isFamily = /^gfx\d+(x|_)/i.test(word);
  const hint = suggestion(word, [...(isFamily ? [] : PROCESSORS.keys()), ...FAMILIES.keys()]);
  throw new UserError(
    `${label}: "${shorten(word, 80)}" is not a GPU target or family.${hint} Names look like gfx942, gfx90a:xnack-, gfx110X-all, sm_90a or 9.0+PTX.`,
  );
}
