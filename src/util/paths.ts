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

/** Tests a report path against globs. A glob that matches a folder or a package covers all that is in it. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const cleaned = globs.map((glob) => glob.trim().replace(/^(\.\/)+|\/+$/g, '')).filter(Boolean);
  if (cleaned.length === 0) return () => false;
  const matches = picomatch(
    cleaned.flatMap((glob) => [glob, `${glob}/**`, `${glob}\\!/**`]),
    // A leading `!` would match nearly everything, and so switch the check off.
    { dot: true, nonegate: true },
  );
  return (path) => cleaned.includes(path) || matches(path);
}
