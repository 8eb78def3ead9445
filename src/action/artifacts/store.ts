import { copyFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import client from '@actions/artifact';
import { group } from '@actions/core';
import { messageOf } from '../../util/errors.js';
import { debug, info, warn } from '../log.js';
import type { Step } from '../step.js';
import { withScratchFolder } from '../temp.js';
import { LEG_FILE, type LegFile, REPORT_FILE } from './leg-file.js';
import { formatName, legKey } from './names.js';
import { artifactUrl, hasArtifactService, listCurrentArtifacts, ownArtifacts } from './service.js';

export interface Stored {
  /** Another step of this attempt has stored a report under the same name. */
  nameTaken?: boolean;
  mapUrl?: string;
}

/** Stores the report and its size map. A failure is a warning, since the verdict does not depend on it. */
export async function store(step: Step, reportPath: string, leg: LegFile, drawMap: () => string): Promise<Stored> {
  if (!hasArtifactService()) {
    info('The report is not stored on GitHub Enterprise Server. Keep the file at `report-path` to use as `baseline`.');
    return {};
  }
  return withScratchFolder(async (folder) => {
    try {
      await group('Store the report', () => uploadReport(step, folder, reportPath, leg));
    } catch (error) {
      // The client throws a plain Error.
      if (messageOf(error).includes('(409)')) return { nameTaken: true };
      warn(
        'The report could not be stored, so it is no baseline and `mode: report` will lack it. ' +
          `Re-run the job once this is mended: ${messageOf(error)}`,
      );
      return {};
    }
    const mapUrl = await group('Store the size map', () => uploadMap(step, folder, drawMap())).catch(
      (error: unknown) => {
        warn(`The size map could not be stored, so the comment has no link to it: ${messageOf(error)}`);
        return undefined;
      },
    );
    // Readers take the latest attempt anyway, so a failure here costs only storage.
    await removeEarlierAttempts(step).catch((error: unknown) => debug(messageOf(error)));
    return { mapUrl };
  });
}

async function uploadReport({ inputs, run }: Step, folder: string, reportPath: string, leg: LegFile): Promise<void> {
  const files = [join(folder, REPORT_FILE), join(folder, LEG_FILE)] as const;
  await copyFile(reportPath, files[0]);
  await writeFile(files[1], JSON.stringify(leg));
  const name = formatName({ kind: 'report', key: legKey(inputs.name), attempt: run.attempt });
  await client.uploadArtifact(name, [...files], folder, { retentionDays: inputs.retentionDays });
}

/** The page is stored unzipped, so that the link opens it in the browser. */
async function uploadMap({ inputs, run }: Step, folder: string, html: string): Promise<string | undefined> {
  const name = formatName({ kind: 'map', key: legKey(inputs.name), attempt: run.attempt });
  const file = join(folder, name);
  await writeFile(file, html);
  const { id } = await client.uploadArtifact(name, [file], folder, {
    retentionDays: inputs.retentionDays,
    skipArchive: true,
  });
  return id === undefined ? undefined : artifactUrl(run.id, id);
}

async function removeEarlierAttempts({ inputs, run }: Step): Promise<void> {
  if (run.attempt === 1) return;
  for (const { key, attempt, name } of ownArtifacts(await listCurrentArtifacts())) {
    if (key === legKey(inputs.name) && attempt < run.attempt) await client.deleteArtifact(name);
  }
}
