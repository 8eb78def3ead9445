import { existsSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { create } from '@actions/glob';
import { causeOf, UserError } from '../util/errors.js';
import { quote } from '../util/words.js';

/** The files and folders that the lines of `path` name. */
export async function expandPaths(lines: string[]): Promise<string[]> {
  const paths = new Set<string>();
  for (const line of lines) {
    const matches = existsSync(line) ? [resolve(line)] : await glob(line);
    if (matches.length === 0) {
      const advice = isAbsolute(line)
        ? 'Give it relative to the workspace, which is at another path in a container job.'
        : 'Check that the build made it, and that the line is relative to the workspace.';
      throw new UserError(`${quote(line)} in \`path\` matches nothing. ${advice}`);
    }
    for (const path of matches) paths.add(path);
  }
  return [...paths];
}

async function glob(pattern: string): Promise<string[]> {
  try {
    const globber = await create(pattern, { implicitDescendants: false });
    const matches = new Set(await globber.glob());
    // `build/**` matches every file too, and a loose object that is named outright would count its code twice.
    return [...matches].filter((path) => !matches.has(dirname(path)));
  } catch (error) {
    throw new UserError(`${quote(pattern)} in \`path\` cannot be expanded: ${causeOf(error)}`);
  }
}
