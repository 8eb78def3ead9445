import { isAbsolute, relative, sep } from 'node:path';

/** The path of `location` from `root`, with `/`. It is empty for the root itself, and undefined outside it. */
export function pathBelow(root: string, location: string): string | undefined {
  const path = relative(root, location);
  const names = path.split(sep);
  return names[0] === '..' || isAbsolute(path) ? undefined : names.join('/');
}
