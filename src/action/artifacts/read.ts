import { createReadStream, createWriteStream } from 'node:fs';
import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { openPromise } from 'yauzl';
import { readReport } from '../../report/read.js';
import type { Report } from '../../report/report.js';
import { causeOf, UserError } from '../../util/errors.js';
import { readTextFile } from '../../util/files.js';
import { formatSize } from '../../util/words.js';
import type { Step } from '../run.js';
import { withScratchFolder } from '../temp.js';
import { download } from './download.js';
import { LEG_FILE, type LegFile, MAX_REPORT_BYTES, MAX_ZIPPED_BYTES, parseLegFile, REPORT_FILE } from './files.js';
import { legKey } from './names.js';
import type { OwnArtifact } from './service.js';

/** The largest artifact that is read. It is twice what is stored today, because release 1.0.0 stored that much. */
const MAX_ARTIFACT_BYTES = 2 * MAX_ZIPPED_BYTES;
const MAX_FILE_BYTES: Record<string, number> = { [REPORT_FILE]: MAX_REPORT_BYTES, [LEG_FILE]: 2 ** 20 };
const MAX_ENTRIES = 16;

export interface StoredLeg extends LegFile {
  report: Report;
}

/** Downloads and validates a leg's report, and keeps its file at `keepAt`. Throws a UserError if it is unusable. */
export function readStoredLeg(step: Step, artifact: OwnArtifact, keepAt?: string): Promise<StoredLeg> {
  return withScratchFolder(async (folder) => {
    const leg = await unpack(step, artifact, folder);
    const path = join(folder, REPORT_FILE);
    const report = await readReport(createReadStream(path, { highWaterMark: 2 ** 18 }), REPORT_FILE);
    if (keepAt) await rename(path, keepAt);
    return { ...leg, report };
  });
}

async function unpack(step: Step, artifact: OwnArtifact, folder: string): Promise<LegFile> {
  if (artifact.size > MAX_ARTIFACT_BYTES) throw tooLarge('The artifact', artifact.size, MAX_ARTIFACT_BYTES);
  const downloaded = join(folder, 'download');
  await download(step, artifact, downloaded, false);

  const [zip = ''] = await readdir(downloaded);
  await unzip(join(downloaded, zip), folder).catch((error: unknown) => {
    if (error instanceof UserError) throw error;
    const isOfDisk = error instanceof Error && 'syscall' in error;
    throw new UserError(
      isOfDisk ? `The artifact cannot be unpacked: ${causeOf(error)}.` : 'The artifact is not an intact zip file.',
    );
  });
  const leg = parseLegFile(readTextFile(join(folder, LEG_FILE), LEG_FILE));
  if (legKey(leg.name) !== artifact.key) throw new UserError('The artifact holds the report of another leg.');
  return leg;
}

/** Unpacks only report.json and leg.json. Their declared sizes can be trusted, since yauzl enforces them. */
async function unzip(path: string, folder: string): Promise<void> {
  const zip = await openPromise(path, { autoClose: false });
  try {
    if (zip.entryCount > MAX_ENTRIES) throw new UserError('The artifact holds more files than a report has.');
    const wanted = new Set([REPORT_FILE, LEG_FILE]);
    for await (const entry of zip.eachEntry()) {
      const { fileName: name, uncompressedSize: size } = entry;
      if (!wanted.delete(name)) continue;
      if (size > MAX_FILE_BYTES[name]!) throw tooLarge(`The file ${name}`, size, MAX_FILE_BYTES[name]!);
      await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(join(folder, name)));
    }
    if (wanted.size > 0) throw new UserError(`The artifact lacks ${[...wanted].join(' and ')}.`);
  } finally {
    zip.close();
  }
}

function tooLarge(subject: string, size: number, limit: number): UserError {
  return new UserError(`${subject} is ${formatSize(size)}, over the limit of ${formatSize(limit)}.`);
}
