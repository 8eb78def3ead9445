import { demangle } from '../../../demangle/demangle.js';
import { productOf, TARGET_BY_MODEL, withModelsAsWords } from '../../../targets/products.js';
import { isFor } from '../../../targets/serves.js';
import { processorOf } from '../../../targets/target.js';
import { memoised } from '../../../util/collections.js';
import { withoutNamespaces } from './differences.js';
import { isDivided, type Level, type Model, type Slice } from './slices.js';

export interface Matches {
  slices: Slice[];
  /** What the query matched, such as kernels or files. The table then lists those. */
  level?: Level;
}

const BY_INTEREST = ['family', 'kernel', 'file', 'group', 'component', 'target'] as const;

/**
 * Returns the parts of the map whose names contain the whole query or, failing that, each of its words. The query may
 * be pasted from a message, so it can be mangled, in backticks, or cut short with `…`.
 */
export function search(model: Model, slices: Slice[], query: string): Matches {
  const text = query
    .replaceAll('`', '')
    .replace(/(?<!\w)_Z[\w$.]+/g, (name) => demangle(name.replace(/\.kd$/, '')))
    .trim()
    .replace(/^void /, '');
  if (!text) return { slices };
  const whole = matching(model, slices, text);
  if (whole.slices.length > 0) return whole;
  return wordsOf(text, model).reduce(
    (found: Matches, word) => {
      const gpu = TARGET_BY_MODEL.get(word);
      if (!gpu) return matching(model, found.slices, word);
      return { ...found, slices: found.slices.filter(({ target }) => isFor(model.names.target[target]!, gpu)) };
    },
    { slices },
  );
}

/** Splits a query into words. A product such as `RX 7900` is one word, and `MI300/MI325` becomes its target. */
function wordsOf(query: string, { names }: Model): string[] {
  let text = query;
  for (const target of names.target) {
    const label = productOf(target);
    if (label) text = text.replace(new RegExp(`(?<!\\S)${label}(?!\\S| XT| GRE)`, 'i'), processorOf(target));
  }
  return (
    withModelsAsWords(text)
      .toLowerCase()
      .match(/[^\s·]+/g) ?? []
  );
}

function matching({ names, paths, labels }: Model, slices: Slice[], text: string): Matches {
  const pieces = text
    .split(/[ _]?(?:…|\.\.\.)[ _]?/)
    .map((piece) => new RegExp(piece.replace(/[^\w\s]/g, '\\$&'), 'gi'));
  const isIn = (name: string | undefined): boolean => {
    let position = 0;
    return pieces.every((piece) => {
      piece.lastIndex = position;
      const isFound = name !== undefined && piece.test(name);
      position = piece.lastIndex;
      return isFound;
    });
  };
  const otherName = (level: Level, key: number): string | undefined =>
    level === 'kernel' ? labels[key]!.was : level === 'component' ? paths[key] : undefined;

  // The query may be copied from the page, which omits namespaces, so names are also tried without them.
  const mayBeBare = /[<(,…]/.test(text);
  // Results are cached by name, since a kernel's name recurs for every file and target.
  const tests = BY_INTEREST.map((level) => ({
    level,
    matches: memoised((key: number) => {
      const name = names[level][key]!;
      return isIn(name) || (mayBeBare && isIn(withoutNamespaces(name))) || isIn(otherName(level, key));
    }),
  }));
  const found = slices.filter((slice) => tests.some(({ level, matches }) => matches(slice[level])));
  const level = tests.find((test) => found.some((slice) => test.matches(slice[test.level])))?.level;
  if (level === 'family' && !isDivided(found, level)) return { slices: found, level: 'kernel' };
  return { slices: found, level: level === 'kernel' || level === 'file' ? level : undefined };
}
