import { byText, distinct } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { listOf, shorten, suggestion } from '../util/words.js';
import { FAMILIES } from './families.js';
import { PROCESSORS } from './processors.js';
import { entriesOfList, TARGET_BY_MODEL, withModelsAsWords } from './products.js';
import { REAL } from './serves.js';
import { formatTarget, parseTarget } from './target.js';

/** Reads a list as people paste it from CMake, PyTorch, Debian or TheRock. The result is normalised and sorted. */
export function parseTargetList(text: string, label = 'targets'): string[] {
  return distinct(parseRequirements(text, label).map((name) => name.replace(REAL, ''))).sort(byText);
}

/** The same, but CMake's `89-real` stays `sm_89-real`. */
export function parseRequirements(text: string, label: string): string[] {
  const entries = entriesOfList(text);
  if (entries.length === 0) {
    throw new UserError(
      `${label} is empty, which usually means an unset variable. List the GPUs to require, such as "gfx942;gfx1100", or leave it out.`,
    );
  }
  return entries.flatMap((entry) => expandEntry(entry) ?? reject(withModelsAsWords(entry), label));
}

/** Returns the entries of a list that are not their target's own name, such as `RX 7900 XTX` or `gfx94X-dcgpu`. */
export function aliasesIn(text: string): string[] {
  return distinct(entriesOfList(text)).filter((name) => targetsNamed(name).join() !== name.toLowerCase());
}

/** Returns the targets that one entry of a list stands for, or none if it is no entry. */
export function targetsNamed(entry: string): string[] {
  return expandEntry(entry)?.map((name) => name.replace(REAL, '')) ?? [];
}

/** Returns the requirements that one entry of a list stands for, or undefined if it names no GPU. */
export function expandEntry(entry: string): readonly string[] | undefined {
  return expand(withModelsAsWords(entry).toLowerCase());
}

/** Undefined for a word that names no GPU. */
export function expand(word: string): readonly string[] | undefined {
  const dashed = word.replaceAll('_', '-');
  const family = FAMILIES.get(dashed) ?? (/^gfx\d+x$/.test(word) ? FAMILIES.get(`${word}-all`) : undefined);
  if (family) return family;
  if (TARGET_BY_MODEL.has(word)) return [TARGET_BY_MODEL.get(word)!];

  const torch = /^(1?\d)\.(\d[af]?)(\+ptx)?$/.exec(word);
  if (torch) return (torch[3] ? ['sm', 'compute'] : ['sm']).map((code) => `${code}_${torch[1]}${torch[2]}`);
  // CMake builds both kinds of code for a bare number, but people who write one mean the GPU.
  const [, number, kind = ''] = /^((?:1\d|[1-9])\d[af]?)(-real|-virtual)?$/.exec(word) ?? [];
  if (number) return [kind === '-virtual' ? `compute_${number}` : `sm_${number}${kind}`];

  const name = word.replace(/-(?=sramecc|xnack)/g, ':');
  const target = parseTarget(name);
  if (!target || (target.vendor === 'nvidia' && target.code === 'lto')) return undefined;
  // Generations from 10 on have four digits.
  if (/^gfx[0-5]\d[\da-f](:|$)/.test(name)) return undefined;
  const normalised = formatTarget(target);
  // A shorter result means that a feature was given twice.
  return normalised.length === name.length ? [normalised] : undefined;
}

function reject(word: string, label: string): never {
  throw new UserError(
    `${label}: "${shorten(word, 80)}" is not a GPU target, family or product.${hintFor(word.toLowerCase())} Names look like gfx942, gfx90a:xnack-, gfx110X-all, MI300X, sm_90a or 9.0+PTX.`,
  );
}

function hintFor(word: string): string {
  if (PROCESSORS.has(`gfx${word.split(':')[0]}`)) return ` Did you mean "gfx${word}"?`;
  if (TARGET_BY_MODEL.has(`rx${word}`)) return ` Did you mean "RX ${word}"?`;
  if (FAMILIES.has(`${word}x-all`) && PROCESSORS.has(`${word}0`)) return ` Did you mean "${word}0" or "${word}X-all"?`;
  const generation = /^gfx(1\d|[6-9])$/.exec(word)?.[1];
  if (generation) {
    const members = [...PROCESSORS.keys()].filter((name) => name.slice(0, -2) === `gfx${generation}`).sort(byText);
    if (members.length > 0) return ` It is a whole generation. List those that you ship, of ${listOf(members)}.`;
  }
  // The nearest model is as a rule another GPU.
  if (/^(mi|rx|[gr]tx|rtxpro)\d/.test(word)) return ' For a product that is not known here, give its target.';
  // What stands for several GPUs must not be corrected to one.
  const isFamily = /^gfx\d+(x|_)/.test(word);
  return suggestion(word, [...(isFamily ? [] : PROCESSORS.keys()), ...FAMILIES.keys()]);
}
