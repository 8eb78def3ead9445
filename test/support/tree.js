import { linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeBytes } from './build/bytes.js';

/** Writes an object from path to content, which is bytes, text, `{ link }`, or `{ hardLink }` with a path in the tree. */
export function writeTree(folder, tree) {
  for (const [name, content] of Object.entries(tree)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.length !== undefined) writeBytes(path, content);
    else if (content.link) symlinkSync(content.link, path);
    else linkSync(join(folder, content.hardLink), path);
  }
}

export function under(folder, tree) {
  return Object.fromEntries(Object.entries(tree).map(([path, content]) => [`${folder}/${path}`, content]));
}
