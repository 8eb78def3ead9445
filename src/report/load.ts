import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import zlib from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { hasMagic } from '../bytes/fields.js';
import { CHUNK_SIZE } from '../bytes/source.js';
import { StreamReader } from '../bytes/stream.js';
import { causeOf, codeOf, UserError } from '../util/errors.js';
import { readStart } from '../util/files.js';
import type { Report } from './report.js';

const [GZIP, ZIP] = ['\x1f\x8b', 'PK\x03\x04'];
const HEAD_SIZE = 2048;

/** Loads a report from JSON, gzipped JSON or the zip that GitHub hands over, whatever the file is called. */
export async function loadReport(name: string, root = '.'): Promise<Report> {
  const path = resolve(root, name);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${name} is a folder, not a JSON report. To compare two builds, use "fatcheck diff".`);
  }
  return (await import('./read.js')).readReport(jsonIn(path, name), name);
}

/** Loads the report if the paths are a single report, and returns undefined if they are a build. */
export async function loadIfReport([name, ...others]: string[], root: string): Promise<Report | undefined> {
  return name && others.length === 0 && (await isReport(resolve(root, name))) ? loadReport(name, root) : undefined;
}

/** Whether a file is a report, by its name or its first bytes. A file that cannot be opened is left for the scan to report. */
export async function isReport(path: string): Promise<boolean> {
  try {
    if (!statSync(path).isFile()) return false;
    const head = readStart(path, HEAD_SIZE);
    if (/\.json(\.gz)?$/.test(path)) return true;
    if (hasMagic(head, ZIP)) return await (await import('./zipped.js')).holdsReports(path, head);
    const start = hasMagic(head, GZIP) ? zlib.gunzipSync(head, { finishFlush: zlib.constants.Z_SYNC_FLUSH }) : head;
    return /^\s*\{\s*["}]/.test(legacyHookDecode(start.subarray(0, HEAD_SIZE)));
  } catch {
    return false;
  }
}

/** Yields the JSON in a file. The file is read once and from the front, since it may be a pipe. */
async function* jsonIn(path: string, name: string): AsyncGenerator<Uint8Array> {
  const file = new StreamReader(createReadStream(path, { highWaterMark: CHUNK_SIZE / 4 }));
  try {
    const head = await file.peek(ZIP.length);
    if (hasMagic(head, ZIP)) yield* (await import('./zipped.js')).unzipReport(path, name);
    else if (!hasMagic(head, GZIP)) yield* file.chunks();
    // A failure on either side destroys the decoder, and so is thrown here.
    else yield* pipeline(Readable.from(file.chunks()), zlib.createGunzip({ chunkSize: CHUNK_SIZE / 4 }), () => {});
  } catch (error) {
    if (error instanceof UserError) throw error;
    const cause = codeOf(error)?.startsWith('Z_') ? 'it is cut short or damaged. Fetch it again' : causeOf(error);
    throw new UserError(`Cannot read ${name}: ${cause}.`);
  } finally {
    await file.close();
  }
}
