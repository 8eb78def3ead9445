// Globs of report paths. A glob that matches a folder or a package covers all that is in it.
// The top folder of the scan is `./`, and that of a package `name!/.`, and those globs match it alone.
import picomatch from 'picomatch/posix.js';
import { addTo, groupBy, maxBy, once } from './collections.js';
import { TOP_FOLDER } from './paths.js';

const CLUE_LENGTH = 4;

export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const matching = globIndex(globs, (glob) => glob);
  return (path) => matching(path).length > 0;
}

/**
 * Finds the items whose glob matches a path, in their order. There may be thousands of both, so each glob is filed
 * under a clue: a few characters that every path it matches must hold, and that few other globs have.
 */
export function globIndex<T>(items: readonly T[], globOf: (item: T) => string): (path: string) => T[] {
  if (items.length === 0) return () => [];
  const globs = items.map((item, order) => {
    const glob = globOf(item).trim();
    return { item, order, clues: literalsIn(glob).flatMap(cluesIn), matcher: once(() => matcherOf(glob)) };
  });
  const uses = groupBy(
    globs.flatMap(({ clues }) => clues),
    (clue) => clue,
  );
  const byClue = groupBy(globs, ({ clues }) => maxBy(clues, (clue) => -uses.get(clue)!.length));
  return (path) =>
    [undefined, ...new Set(cluesIn(path))]
      .flatMap((clue) => byClue.get(clue) ?? [])
      .filter(({ matcher }) => matcher()(path))
      .sort((a, b) => a.order - b.order)
      .map(({ item }) => item);
}

/** Finds the paths that a glob matches. Only those that hold the glob's rarest clue are tried. */
export function pathIndex(paths: string[]): (glob: string) => string[] {
  const byClue = new Map<string, string[]>();
  for (const path of paths) for (const clue of new Set(cluesIn(path))) addTo(byClue, clue, path);
  return (glob) => {
    const holders = literalsIn(glob)
      .flatMap(cluesIn)
      .map((clue) => byClue.get(clue) ?? []);
    return (maxBy(holders, ({ length }) => -length) ?? paths).filter(matcherOf(glob));
  };
}

function cluesIn(text: string): string[] {
  return Array.from({ length: text.length - CLUE_LENGTH + 1 }, (_, at) => text.slice(at, at + CLUE_LENGTH));
}

/** The runs of a glob that can only stand for themselves. A slash at the edge of one may be optional. */
function literalsIn(glob: string): string[] {
  const plain = glob.replace(/[{([].*|\\./gs, '*');
  return glob.includes('|') ? [] : (plain.match(/[\w\P{ASCII}-]+(?:(?:[ .+]|!?\/)[\w\P{ASCII}-]+)*/gu) ?? []);
}

function matcherOf(given: string): (path: string) => boolean {
  const glob = given.replace(/^(\.\/)+|\/+$/g, '');
  // A leading `!` would match nearly everything, and so switch the check off.
  const compile = (patterns: string[]): ((path: string) => boolean) =>
    picomatch(patterns, { dot: true, nonegate: true });
  const matches = compile(glob ? [glob, `${glob}/**`, `${glob}\\!/**`] : []);
  const isPackage = compile(/.!\/\.$/.test(glob) ? [glob.slice(0, -'!/.'.length)] : []);
  return (path) => {
    if (path === TOP_FOLDER) return /^(\.\/?|(\.\/)?\*\*)$/.test(given);
    return (path === glob && glob !== '') || matches(path) || (path.endsWith('!/') && isPackage(path.slice(0, -2)));
  };
}
