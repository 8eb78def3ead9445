import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { group } from '@actions/core';
import type { Report } from '../../report/report.js';
import { causeOf } from '../../util/errors.js';
import { debug, warn } from '../log.js';
import type { Step } from '../step.js';
import { LEG_FILE, type LegFile } from './leg-file.js';
import { formatName, legKey, markerName, type Trigger, TRIGGERS } from './names.js';
import { artifactUrl, listCurrentArtifacts, ownArtifacts } from './service.js';
import { isConflict, NameTakenError, remove, uploadAs, uploadUnderFreeName } from './upload.js';

export interface ToStore {
  report: Report;
  /** The report's file, in a folder that the other files may be written to. */
  path: string;
  leg: LegFile;
  drawMap: () => string;
}

export interface Stored {
  /** Another step of this attempt has stored a report under the same name. */
  nameTaken?: boolean;
  mapUrl?: string;
}

/** Stores the report and its size map. A failure is a warning, since the verdict does not depend on it. */
export async function store(step: Step, { report, path, leg, drawMap }: ToStore): Promise<Stored> {
  const folder = dirname(path);
  try {
    await group('Store the report', () => uploadReport(step, path, leg));
  } catch (error) {
    if (error instanceof NameTakenError) return { nameTaken: true };
    warn(
      'The report could not be stored, so it is no baseline and `mode: report` will lack it. ' +
        `Re-run the job once this is mended: ${causeOf(error)}`,
    );
    return {};
  }
  // Readers take the latest attempt anyway, so a failure here costs only storage.
  await removeEarlierAttempts(step).catch((error: unknown) => debug(causeOf(error)));
  if (hasDeviceCode(report)) {
    await markAsBaseline(step, folder).catch((error: unknown) => {
      warn(`The report is stored, but a PR that is many commits later may not find it: ${causeOf(error)}`);
    });
  }
  if (step.inputs.sizeMap === 'none') return {};
  try {
    return { mapUrl: await group('Store the size map', () => uploadMap(step, folder, drawMap())) };
  } catch (error) {
    warn(`The size map could not be stored, so the comment has no link to it: ${causeOf(error)}`);
    return {};
  }
}

/** Against a build that had gone wrong, everything would look new and no loss would show. */
export function hasDeviceCode({ findings }: Report): boolean {
  return !findings.some(({ rule }) => rule === 'no-device-code');
}

async function uploadReport(step: Step, path: string, leg: LegFile): Promise<void> {
  const legPath = join(dirname(path), LEG_FILE);
  writeFileSync(legPath, JSON.stringify({ ...leg, storedAt: Date.now() }));
  const name = { kind: 'report', key: legKey(step.inputs.name), attempt: step.run.attempt } as const;
  await uploadUnderFreeName(step, (spare) => ({ name: formatName(name, spare), files: [path, legPath] }));
}

async function uploadMap(step: Step, folder: string, html: string): Promise<string | undefined> {
  const { inputs, run } = step;
  const id = await uploadUnderFreeName(step, (spare) => {
    const name = formatName({ kind: 'map', key: legKey(inputs.name), attempt: run.attempt }, spare);
    writeFileSync(join(folder, name), html);
    return { name, files: [join(folder, name)], unzipped: inputs.sizeMap === 'page' };
  });
  return id === undefined ? undefined : artifactUrl(run.id, id);
}

async function markAsBaseline(step: Step, folder: string): Promise<void> {
  const name = markerOf(step);
  if (!name) return;
  const file = join(folder, 'README.txt');
  writeFileSync(file, 'This artifact lets fatcheck find the report that the same run stored.\n');
  await group('Mark the report as a baseline', () =>
    uploadAs(step, { name, files: [file] }).catch((error: unknown) => {
      // An earlier attempt's marker does as well, and a search without one still tries the report's own name.
      if (!isConflict(error)) throw error;
    }),
  );
}

function markerOf({ inputs, run }: Step): string | undefined {
  const trigger = (Object.keys(TRIGGERS) as Trigger[]).find((each) => TRIGGERS[each].includes(run.event));
  return trigger && run.branch && markerName(legKey(inputs.name), run.workflow, run.branch, trigger);
}

/** The marker goes too, since it would expire before the new report. */
async function removeEarlierAttempts(step: Step): Promise<void> {
  const { inputs, run } = step;
  if (run.attempt === 1) return;
  const artifacts = await listCurrentArtifacts(step);
  const earlier = [
    ...ownArtifacts(artifacts).filter(({ key, attempt }) => key === legKey(inputs.name) && attempt < run.attempt),
    ...artifacts.filter(({ name }) => name === markerOf(step)),
  ];
  for (const { name } of earlier) await remove(name);
}
