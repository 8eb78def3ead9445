import picomatch from 'picomatch/posix.js';

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The path of the package or archive that holds this member. */
export function containerOf(path: string): string | undefined {
  const end = path.lastIndexOf('!/');
  return end < 0 ? undefined : path.slice(0, end);
}

/** Every package and archive around a member, innermost first. */
export function containersOf(path: string): string[] {
  const containers: string[] = [];
  for (let each = containerOf(path); each !== undefined; each = containerOf(each)) containers.push(each);
  return containers;
}

/** The path of the folder at the top of a scan. `.` is taken: it stands for the whole scan. */
export const TOP_FOLDER = './';

/**
 * Tests a report path against globs. A glob that matches a folder or a package covers all that is in it.
 * The top folder of the scan is `./`, and that of a package `name!/.`, and those globs match it alone.
 */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const trimmed = globs.map((glob) => glob.trim());
  const cleaned = trimmed.map((glob) => glob.replace(/^(\.\/)+|\/+$/g, '')).filter(Boolean);
  const tops = cleaned.filter((glob) => glob.endsWith('!/.')).map((glob) => glob.slice(0, -'!/.'.length));
  const isPackage = matcherOf(tops);
  const matches = matcherOf(cleaned.flatMap((glob) => [glob, `${glob}/**`, `${glob}\\!/**`]));
  return (path) => {
    if (path === TOP_FOLDER) return trimmed.some((glob) => /^(\.\/?|(\.\/)?\*\*)$/.test(glob));
    return cleaned.includes(path) || matches(path) || (path.endsWith('!/') && isPackage(path.slice(0, -2)));
  };
}

function matcherOf(patterns: string[]): (path: string) => boolean {
  // A leading `!` would match nearly everything, and so switch the check off.
  return patterns.length === 0 ? () => false : picomatch(patterns, { dot: true, nonegate: true });
}

/** The last name of a path. A folder's own name, often `library`, needs its parent's, and so does a version. */
export function nameOf(path: string): string {
  if (path === TOP_FOLDER) return path;
  const names = path.replace(/!?\/$/, '').split('/');
  return names
    .slice(
      Math.max(
        0,
        names.findLastIndex((name) => !/^(library|lib|db|[\d.]+)$/.test(name)),
      ),
    )
    .join('/');
}
