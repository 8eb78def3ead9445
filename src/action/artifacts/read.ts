import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { openPromise } from 'yauzl';
import { UserError } from '../../util/errors.js';
import type { Report } from '../../report/report.js';
import { parseReport } from '../../report/parse.js';
import { formatSize } from '../../util/words.js';
import { explain, statusOf } from '../api.js';
import type { Step } from '../step.js';
import { withScratchFolder } from '../temp.js';
import { LEG_FILE, type LegFile, parseLegFile, REPORT_FILE } from './leg-file.js';
import { legKey } from './names.js';
import { download, type OwnArtifact } from './service.js';

const MiB = 2 ** 20;
const MAX_ARTIFACT_BYTES = 64 * MiB;
const MAX_FILE_BYTES = new Map([
  [REPORT_FILE, 256 * MiB],
  [LEG_FILE, MiB],
]);
const MAX_ENTRIES = 16;

export interface StoredLeg extends LegFile {
  report: Report;
  /** The report as it was stored. */
  json: string;
}

/** Throws a UserError whose message says, in sentences about "it", why the artifact cannot be used. */
export async function readStoredLeg(step: Step, artifact: OwnArtifact): Promise<StoredLeg> {
  const files = await fetchFiles(step, artifact);
  const [json, legJson] = [files.get(REPORT_FILE), files.get(LEG_FILE)];
  if (json === undefined || legJson === undefined) throw new UserError(`It lacks ${REPORT_FILE} or ${LEG_FILE}.`);
  const report = parseReport(json, REPORT_FILE);
  const leg = parseLegFile(legJson);
  if (legKey(leg.name) !== artifact.key) throw new UserError('It holds the report of another leg.');
  return { ...leg, report, json };
}

async function fetchFiles(step: Step, artifact: OwnArtifact): Promise<Map<string, string>> {
  if (artifact.expired) throw new UserError('It has expired.');
  if (artifact.size > MAX_ARTIFACT_BYTES) throw tooLarge('It', artifact.size, MAX_ARTIFACT_BYTES);
  return withScratchFolder(async (folder) => {
    const intact = await download(step, artifact, folder, false).catch((error: unknown) => {
      throw new UserError(statusOf(error) === 410 ? 'It has expired.' : explain(error, 'actions: read'));
    });
    if (!intact) throw new UserError('It does not match its digest.');
    const [zip = ''] = await readdir(folder);
    return unzipKnownFiles(join(folder, zip)).catch((error: unknown) => {
      throw error instanceof UserError ? error : new UserError('It is not an intact zip file.');
    });
  });
}

/** Nothing is written to disk, and yauzl stops a stream that outgrows the size that its entry declares. */
async function unzipKnownFiles(path: string): Promise<Map<string, string>> {
  const zip = await openPromise(path, { autoClose: false });
  try {
    if (zip.entryCount > MAX_ENTRIES) throw new UserError('It holds more files than a report has.');
    const files = new Map<string, string>();
    for await (const entry of zip.eachEntry()) {
      const limit = MAX_FILE_BYTES.get(entry.fileName);
      if (limit === undefined || files.has(entry.fileName)) continue;
      if (entry.uncompressedSize > limit) throw tooLarge(`Its ${entry.fileName}`, entry.uncompressedSize, limit);
      files.set(entry.fileName, await text(await zip.openReadStreamPromise(entry)));
    }
    return files;
  } finally {
    zip.close();
  }
}

function tooLarge(subject: string, size: number, limit: number): UserError {
  return new UserError(
    `${subject} is ${formatSize(size)}, over the limit of ${formatSize(limit)}. \`kernels: false\` makes reports smaller.`,
  );
}
