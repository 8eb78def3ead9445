// Writes a command's result to stdout or to a file.
import { accessSync, constants, mkdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { causeOf, codeOf, UserError } from '../util/errors.js';
import { writeChunks, writing } from '../util/files.js';
import { remark, type Terminal } from './terminal.js';

const BATCH_SIZE = 65_536;

/** Makes the output's folder and tests that it can be written, so that a mistake shows before a long scan. */
export function prepareOutput({ cwd }: Terminal, name?: string): void {
  if (name === undefined) return;
  const path = resolve(cwd, name);
  writing(name, () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error('it is a folder');
    mkdirSync(dirname(path), { recursive: true });
    accessSync(stats ? path : dirname(path), constants.W_OK);
  });
}

/** Prints the result, or writes it to the file `name` and says so after `summary`. */
export async function deliver(
  terminal: Terminal,
  pieces: Iterable<string>,
  name?: string,
  summary = '',
): Promise<void> {
  if (name === undefined) return print(terminal, pieces);
  writeOutput(terminal, name, pieces);
  remark(terminal, `${summary}Wrote ${name}.`);
}

/** Writes a draft and renames it, so that a failed write leaves the earlier file, which may be the baseline. */
export function writeOutput({ cwd }: Terminal, name: string, pieces: Iterable<string>): void {
  const path = resolve(cwd, name);
  writing(name, () => {
    mkdirSync(dirname(path), { recursive: true });
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && (!stats.isFile() || path.startsWith('/dev/'))) return writeChunks(path, batches(pieces));
    // With a listener, a signal waits for this synchronous write, and so leaves no draft behind.
    for (const signal of ['SIGINT', 'SIGTERM']) process.off(signal, raiseAgain).once(signal, raiseAgain);
    const final = stats ? realpathSync(path) : path;
    const draft = `${final}.${process.pid}.tmp`;
    try {
      writeChunks(draft, batches(pieces));
      renameSync(draft, final);
    } finally {
      rmSync(draft, { force: true });
    }
  });
}

export async function print({ stdout }: Terminal, pieces: Iterable<string>): Promise<void> {
  for (const batch of batches(pieces)) {
    const error = await new Promise((resolve) => stdout.write(batch, resolve));
    // A reader such as `head` has seen enough.
    if (codeOf(error) === 'EPIPE') return;
    if (error) throw new UserError(`Cannot write the output: ${causeOf(error)}.`);
  }
}

function raiseAgain(signal: NodeJS.Signals): void {
  process.kill(process.pid, signal);
}

function* batches(pieces: Iterable<string>): Generator<string> {
  let batch = '';
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_SIZE) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
