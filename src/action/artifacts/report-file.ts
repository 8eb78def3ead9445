// Writes a report's file, and keeps what is stored within the limits of the step that will read it.
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import { createDeflateRaw } from 'node:zlib';
import { renderJson } from '../../report/json.js';
import type { Report } from '../../report/report.js';
import { readable, withoutKernels } from '../../report/without-kernels.js';
import { jobFolder } from '../temp.js';
import { REPORT_FILE } from './leg-file.js';

const MiB = 2 ** 20;
export const MAX_REPORT_BYTES = 512 * MiB;
export const MAX_ZIPPED_BYTES = 32 * MiB;

/** Writes a report as JSON into a new temporary folder, and resolves to the file's path. */
export async function writeReport(report: Report): Promise<string> {
  const path = join(await jobFolder(), REPORT_FILE);
  await pipeline(renderJson(report), createWriteStream(path, { highWaterMark: MiB }));
  return path;
}

/** Returns the path of a report small enough to store: `path`, a copy without kernels, or else undefined. */
export async function fitReport(report: Report, path: string): Promise<string | undefined> {
  if (readable(report) === report && (await fits(path))) return path;
  const trimmed = await writeReport(withoutKernels(report));
  return (await fits(trimmed)) ? trimmed : undefined;
}

async function fits(path: string): Promise<boolean> {
  const { size } = await stat(path);
  return size <= MAX_ZIPPED_BYTES || (size <= MAX_REPORT_BYTES && (await zippedSize(path)) <= MAX_ZIPPED_BYTES);
}

async function zippedSize(path: string): Promise<number> {
  let size = 0;
  const deflate = createDeflateRaw({ chunkSize: MiB }).on('data', ({ length }: Buffer) => (size += length));
  await pipeline(createReadStream(path, { highWaterMark: MiB }), deflate);
  await finished(deflate);
  return size;
}
