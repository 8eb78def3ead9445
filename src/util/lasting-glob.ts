// Globs for a config file that still match after the next release, and match no path that needs other settings.
//
//   dist/p-1.0+rocm6.4-cp312-linux.whl!/libops.so    **/p-*rocm6.4-*.whl!/libops.so*
//   dist/p-1.0+rocm7.0-cp312-linux.whl!/libops.so    **/p-*rocm7.0-*.whl!/libops.so*
//   dist/p-1.0+rocm7.0-cp312-linux.whl!/libk.so.2.1  **/libk.so*
import { distinct, memoised } from './collections.js';
import { pathIndex } from './globs.js';
import { nameOf, TOP_FOLDER } from './paths.js';

const HASH = String.raw`(?:g|git|h)?(?=[a-f]*\d)[\da-f]{7,64}|[\da-z]{32}`;
const NUMBERED = String.raw`(?:${HASH}|[brv]\d{3,}|(?:cp|py|cpython-)\d+t?)(?![a-z\d])`;
/** The parts of a path that change from one release to the next. */
const VERSION = new RegExp(
  `(${[
    // All that follows the name of a wheel, conda package, deb or rpm.
    String.raw`(?<=-)\d[^/]{0,200}?(?=\.(?:whl|conda|\w+\.rpm)(?:!|$))`,
    String.raw`(?<=_)\d[^_/]{0,200}(?=_\w+\.deb(?:!|$))`,
    String.raw`(?<=\.so)(?:\.\d+)+$`,
    String.raw`(?:(?<!\d)\d+\.\d[a-z\d]*|(?<![a-z\d])${NUMBERED})(?:[.+~][a-z]*\d[a-z\d]*|[-_](?:${NUMBERED}|(?:rc)?\d+\b))*`,
  ].join('|')})`,
);
/** The parts of a version that name a toolkit, Python, GPU or platform, and so stay from one release to the next. */
const VARIANT = /(?:(?:rocm|cuda|cu|torch|cp|py|cpython-|gfx|sm_?)\d+(?:\.\d+|[at]\b)?|x86_64|aarch64|win)[-_.+]?/g;
/** Each star multiplies the time that a glob takes to match. */
const MAX_VERSIONS = 6;

export function withVersionsStarred(path: string): string {
  return path.replace(new RegExp(VERSION, 'g'), '*');
}

/**
 * Returns a function that gives the glob for a path. Among `paths`, that glob matches only those in the path's group,
 * and what lies inside them. `starred` is the path with stars of the caller's own, which are kept if they do no harm.
 */
export function lastingGlobs(
  paths: string[],
  groupOf: (path: string) => unknown = (path) => path,
): (path: string, starred?: string) => string {
  const pathsMatching = pathIndex(paths);
  const groupsMatching = memoised((glob: string) => distinct(outermost(pathsMatching(glob)).map(groupOf)));
  return (path, starred = path) => {
    if (path === TOP_FOLDER) return path;
    const isNarrow = (glob: string): boolean => groupsMatching(glob).every((group) => group === groupOf(path));
    // A shared library may get a version later.
    const widest = [starred.replace(/\.so$/, '.so*'), starred].find((each) => isNarrow(globOf([each]))) ?? path;
    const whole = withOpenVersions(widest, isNarrow);
    return endsOf(whole).find(isNarrow) ?? whole;
  };
}

/** Returns a glob of the whole path, in which each version is as open as `isNarrow` allows. */
function withOpenVersions(path: string, isNarrow: (glob: string) => boolean): string {
  const parts = path.split(VERSION);
  const versions = [...parts.keys()].filter((at) => at % 2 === 1).slice(-MAX_VERSIONS);
  // The versions that name a variant are opened last, so that they are what tells two paths apart.
  const rankOf = (at: number): number => Number(parts[at]!.search(VARIANT) >= 0);
  for (const at of versions.sort((a, b) => rankOf(a) - rankOf(b))) {
    parts[at] = patternsFor(parts[at]!).find((pattern) => isNarrow(globOf(parts.with(at, pattern)))) ?? parts[at]!;
  }
  return globOf(parts);
}

/** Returns the patterns that match a version, widest first. For `1.2.3+cu126`: `*`, `*cu126`, `1.*` and `1.2.*`. */
function patternsFor(version: string): string[] {
  const variants = version.match(VARIANT) ?? [];
  const keeping = (kept: string[]): string => `*${kept.join('*')}${version.endsWith(kept.at(-1) ?? '') ? '' : '*'}`;
  const starts = [/^\.?\d+\./, /^\.?\d+\.\d+\W/].flatMap((start) => version.match(start) ?? []);
  return ['*', ...variants.map((each) => keeping([each])), keeping(variants), ...starts.map((start) => `${start}*`)];
}

/** Joins parts of a path, and escapes all but their stars. `?` stands for what would need an escape in YAML or Markdown. */
function globOf(parts: string[]): string {
  return parts
    .join('')
    .replace(/[()[\]{}|?]/g, '\\$&')
    .replace(/[\p{C}'"`<]|[^\S ]| $|^[ !]|\\(?![()[\]{}|?])/gu, (character) => '?'.repeat(character.length))
    .replace(/\*[-_.+*]*\*/g, '*')
    .replace(/!\/$/, '!/.');
}

/** Returns globs for the end of a path in any folder, shortest first. One that starts with a bare star says too little. */
function endsOf(glob: string): string[] {
  const names = glob.split('/');
  const shortest = glob.endsWith('!/.') ? 2 : nameOf(glob).split('/').length;
  return names
    .map((_, at) => names.slice(-at - 1).join('/'))
    .slice(shortest - 1)
    .filter((end) => !/^\*([./]|$)/.test(end))
    .map((end) => `**/${end}`);
}

/** Leaves out each path that lies inside another of these. */
function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return paths.filter((path) => ![...path.matchAll(/!?\//g)].some(({ index }) => all.has(path.slice(0, index))));
}
