// Keeps what is stored within what will be read.
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createDeflateRaw } from 'node:zlib';
import { renderJson } from '../../report/json.js';
import { loadReport } from '../../report/load.js';
import type { Report } from '../../report/report.js';
import { withoutKernels } from '../../report/without-kernels.js';
import { UserError } from '../../util/errors.js';
import { formatSize } from '../../util/words.js';
import { jobFolder } from '../temp.js';
import { REPORT_FILE } from './leg-file.js';

const MiB = 2 ** 20;
export const MAX_REPORT_BYTES = 512 * MiB;
/** Release 1.0.0 stored up to twice this, which is therefore still read. */
export const MAX_ZIPPED_BYTES = 32 * MiB;

export const TOO_LARGE = `too large (the limit is ${formatSize(MAX_REPORT_BYTES)}, or ${formatSize(MAX_ZIPPED_BYTES)} zipped)`;

/** Resolves to the path of the file, which is in a folder of its own. */
export async function writeReport(report: Report): Promise<string> {
  const path = join(await jobFolder(), REPORT_FILE);
  await pipeline(renderJson(report), createWriteStream(path, { highWaterMark: MiB }));
  return path;
}

/** The file to store for the report at `path`: that one, or one without kernels, or none if that is too large too. */
export async function fitReport(report: Report, path: string): Promise<{ path: string; trimmed?: true } | undefined> {
  if (await fits(path)) return { path };
  const trimmed = await writeReport(withoutKernels(report));
  return (await fits(trimmed)) ? { path: trimmed, trimmed: true } : undefined;
}

async function fits(path: string): Promise<boolean> {
  const { size } = await stat(path);
  if (size <= MAX_ZIPPED_BYTES) return true;
  if (size > MAX_REPORT_BYTES) return false;
  const [zipped, isRead] = await Promise.all([zippedSize(path), canBeRead(path)]);
  return isRead && zipped <= MAX_ZIPPED_BYTES;
}

function zippedSize(path: string): Promise<number> {
  return pipeline(
    createReadStream(path, { highWaterMark: MiB }),
    createDeflateRaw({ chunkSize: MiB }),
    async (chunks: AsyncIterable<Buffer>) => {
      let size = 0;
      for await (const { length } of chunks) size += length;
      return size;
    },
  );
}

/** The reader has limits of its own, such as on the number of values, which only a large report can pass. */
async function canBeRead(path: string): Promise<boolean> {
  try {
    await loadReport(path);
    return true;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}
