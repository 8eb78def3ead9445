import { TOP_FOLDER } from '../util/paths.js';

const VERSION =
  /(?<=\.so)(\.\d+)+$|-[\da-f]{8}(?=\.)|(?<=cpython-|\bcp)\d+|\d+(\.\d+)+[\w+.]*?(?=[-_!]|\.[a-z]+(?![a-z\d])|$)/g;
/** A deb, an rpm and a conda package have a revision or a build after the version. */
const REVISED = /(?<=_)\d[^_]*(?=_\w+\.deb!?$)|(?<=-)\d[^-]*-[^-]+?(?=(\.\w+\.rpm|\.conda)!?$)/;

export function withVersionsStarred(name: string): string {
  return name.replace(REVISED, '*').replace(VERSION, '*');
}

/** A glob for a path, by the end that no namesake shares. It outlives the next version, and needs no escapes in YAML. */
export function lastingGlob(path: string, end: string, versions: 'any' | 'same' = 'any'): string {
  if (path === TOP_FOLDER) return path;
  const isTop = end.endsWith('!/');
  const glob = (isTop ? end.slice(0, -2) : end)
    .split('/')
    .map((name) => (versions === 'any' ? withVersionsStarred(name) : name).replace(/[^\w.+-]+/g, '*'))
    .map((name) => (name.length > 150 ? `*${name.slice(-150)}` : name).replace(/\*+/g, '*'))
    .join('/');
  return `${end === path ? '' : '**/'}${glob}${isTop ? '!/.' : ''}`;
}
