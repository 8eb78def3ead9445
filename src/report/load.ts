import { closeSync, createReadStream, openSync, statSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import zlib from 'node:zlib';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { hasMagic } from '../bytes/fields.js';
import { ByteSource, CHUNK_SIZE } from '../bytes/source.js';
import { StreamReader } from '../bytes/stream.js';
import { causeOf, codeOf, UserError } from '../util/errors.js';
import type { Report } from './report.js';
import { holdsReports, unzipReport } from './zipped.js';

const [GZIP, ZIP] = ['\x1f\x8b', 'PK\x03\x04'];
const HEAD_SIZE = 2048;

/** Takes JSON, gzipped JSON, or the zip that GitHub hands over, whatever the file is called. */
export async function loadReport(path: string): Promise<Report> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${path} is a folder, not a JSON report. To compare two builds, use "fatcheck diff".`);
  }
  return (await import('./read.js')).readReport(jsonIn(path), path);
}

/** By content, or by name for one that is empty or damaged. What cannot be opened is left to the scan to explain. */
export function isReport(path: string): boolean {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return false;
    const fd = openSync(path, 'r');
    try {
      return /\.json(\.gz)?$/.test(path) || looksLikeReport(ByteSource.ofFile(fd, stats.size, path));
    } finally {
      closeSync(fd);
    }
  } catch {
    return false;
  }
}

function looksLikeReport(source: ByteSource): boolean {
  const head = source.peek(0, HEAD_SIZE);
  if (hasMagic(head, ZIP)) return holdsReports(source);
  const start = hasMagic(head, GZIP) ? zlib.gunzipSync(head, { finishFlush: zlib.constants.Z_SYNC_FLUSH }) : head;
  return /^\s*\{\s*["}]/.test(legacyHookDecode(start.subarray(0, HEAD_SIZE)));
}

/** The file is read once and from the front, since it may be a pipe. */
async function* jsonIn(path: string): AsyncGenerator<Uint8Array> {
  const file = new StreamReader(createReadStream(path, { highWaterMark: CHUNK_SIZE / 4 }));
  try {
    const head = await file.peek(ZIP.length);
    if (hasMagic(head, ZIP)) yield* unzipReport(path);
    else if (!hasMagic(head, GZIP)) yield* file.chunks();
    // A failure on either side destroys the decoder, and so is thrown here.
    else yield* pipeline(Readable.from(file.chunks()), zlib.createGunzip({ chunkSize: CHUNK_SIZE / 4 }), () => {});
  } catch (error) {
    if (error instanceof UserError) throw error;
    const cause = codeOf(error)?.startsWith('Z_') ? 'it is cut short or damaged. Fetch it again' : causeOf(error);
    throw new UserError(`Cannot read ${path}: ${cause}.`);
  } finally {
    await file.close();
  }
}
