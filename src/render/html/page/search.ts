import { demangle } from '../../../demangle/demangle.js';
import { TARGET_BY_MODEL, withModelsAsWords } from '../../../targets/product-names.js';
import { isFor } from '../../../targets/serves.js';
import { withoutNamespaces } from './differences.js';
import { isDivided, type Level, type Model, type Slice } from './slices.js';

export interface Found {
  slices: Slice[];
  /** The kind of name that matched, which is the one to list. */
  level?: Level;
}

const BY_INTEREST = ['family', 'kernel', 'file', 'group', 'component', 'target'] as const;

/**
 * Finds the query as it stands, or failing that each of its words, in any of a slice's names.
 * It may be pasted from a message, where a name is mangled, in backticks, or cut short with `…`.
 */
export function search(model: Model, slices: Slice[], query: string): Found {
  const text = query
    .replaceAll('`', '')
    .replace(/(?<!\w)_Z[\w$.]+/g, (name) => demangle(name.replace(/\.kd$/, '')))
    .trim()
    .replace(/^void /, '');
  if (!text) return { slices };
  const whole = matching(model, slices, text);
  const words = text.split(/\s+/);
  const gpu = TARGET_BY_MODEL.get(withModelsAsWords(text).toLowerCase());
  if (whole.slices.length === 0 && gpu)
    return { slices: slices.filter(({ target }) => isFor(model.names.target[target]!, gpu)) };
  if (whole.slices.length > 0 || words.length === 1) return whole;
  return words.reduce((found: Found, word) => matching(model, found.slices, word), { slices });
}

function matching({ names, paths, labels }: Model, slices: Slice[], text: string): Found {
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

  // The page shows names without their namespaces.
  const mayBeBare = /[<(,…]/.test(text);
  // Many slices share a name, so each is tested once: 1 is a match, and -1 is none.
  const answers = BY_INTEREST.map((level) => new Int8Array(names[level].length));
  const found = slices.filter((slice) =>
    BY_INTEREST.some((level, index) => {
      const key = slice[level];
      return (
        (answers[index]![key] ||=
          isIn(names[level][key]) ||
          (mayBeBare && isIn(withoutNamespaces(names[level][key]!))) ||
          isIn(otherName(level, key))
            ? 1
            : -1) > 0
      );
    }),
  );
  const level = BY_INTEREST.find((_, index) => answers[index]!.includes(1));
  if (level === 'family' && !isDivided(found, level)) return { slices: found, level: 'kernel' };
  return { slices: found, level: level === 'kernel' || level === 'file' ? level : undefined };
}
