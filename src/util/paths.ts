export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The path of the package or archive that holds this member. */
export function containerOf(path: string): string | undefined {
  const end = path.lastIndexOf('!/');
  return end < 0 ? undefined : path.slice(0, end);
}

/** A member's path in its package. Any other path stays as it is. */
export function innerPath(path: string): string {
  return path.split('!/').at(-1)!;
}

/** The path of the outermost package around a member. Any other path stays as it is. */
export function outerPath(path: string): string {
  return path.split('!/', 1)[0]!;
}

/** Every package and archive around a member, innermost first. */
export function containersOf(path: string): string[] {
  const containers: string[] = [];
  for (let each = containerOf(path); each !== undefined; each = containerOf(each)) containers.push(each);
  return containers;
}

/** Returns the outermost of a file and the packages around it whose path is in `paths`, if there is one. */
export function outermostIn(paths: { has(path: string): boolean }, path: string): string | undefined {
  return [path, ...containersOf(path)].findLast((each) => paths.has(each));
}

/** The path of the folder at the top of a scan. `.` is taken: it stands for the whole scan. */
export const TOP_FOLDER = './';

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
