import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { group } from '@actions/core';
import type { Outcome } from '../../judge/outcome.js';
import { renderHtml } from '../../render/html/page.js';
import type { Report } from '../../report/report.js';
import { causeOf } from '../../util/errors.js';
import { formatSize } from '../../util/words.js';
import { debug, info, warn } from '../log.js';
import type { Step } from '../run.js';
import { fitReport, LEG_FILE, type LegFile, MAX_REPORT_BYTES, MAX_ZIPPED_BYTES } from './files.js';
import { formatName, legKey, markerName, triggerOf } from './names.js';
import { artifactUrl, hasArtifactService, listCurrentArtifacts, ownArtifacts } from './service.js';
import { isConflict, NameTakenError, remove, uploadAs, uploadUnderFreeName } from './upload.js';

const TOO_LARGE = `too large (the limit is ${formatSize(MAX_REPORT_BYTES)}, or ${formatSize(MAX_ZIPPED_BYTES)} zipped)`;

interface Stored {
  /** Whether the upload was refused because another step of this attempt stored a report of the same name. */
  isNameTaken?: boolean;
  mapUrl?: string;
}

/**
 * Stores the report at `reportPath` and its size map, and notes in `leg` what had to be left out.
 * A failure is only a warning, since the verdict does not depend on it.
 */
export async function store(step: Step, outcome: Outcome, reportPath: string, leg: LegFile): Promise<Stored> {
  if (!hasArtifactService()) {
    info('The report is not stored on GitHub Enterprise Server. Keep the file at `report-path` to use as `baseline`.');
    return {};
  }
  const path = await fitReport(outcome.report, reportPath);
  if (!path) {
    const problem = `Even without kernels the report is ${TOO_LARGE}, so it is not stored and is no baseline. Split the scan into steps with a \`name\` each.`;
    warn(problem);
    leg.notes.push(problem);
    return {};
  }
  leg.trimmed = path !== reportPath;
  if (leg.trimmed)
    leg.notes.push(`The report is ${TOO_LARGE}, so it is stored without kernel detail. The verdict is not affected.`);

  try {
    await group('Store the report', () => uploadReport(step, path, leg));
  } catch (error) {
    if (error instanceof NameTakenError) return { isNameTaken: true };
    warn(
      `The report could not be stored, so it is no baseline and \`mode: report\` will lack it. Fix this, and re-run the job: ${causeOf(error)}`,
    );
    return {};
  }
  // A failure to delete earlier attempts' reports only wastes storage, since the latest attempt is the one read.
  await removeEarlierAttempts(step).catch((error: unknown) => debug(causeOf(error)));
  if (canBeBaseline(outcome.report)) await markAsBaseline(step, dirname(path));
  if (step.inputs.sizeMap === 'none') return {};
  try {
    return { mapUrl: await group('Store the size map', () => uploadMap(step, dirname(path), renderHtml(outcome))) };
  } catch (error) {
    warn(`The size map could not be stored, so the comment has no link to it: ${causeOf(error)}`);
    return {};
  }
}

/** Whether a report can be a baseline. One with no GPU code cannot, because no loss would show against it. */
export function canBeBaseline({ findings }: Report): boolean {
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
  try {
    writeFileSync(file, 'This artifact lets fatcheck find the report that the same run stored.\n');
    await group('Mark the report as a baseline', () => uploadAs(step, { name, files: [file] }));
  } catch (error) {
    // A conflict means that an earlier attempt stored the marker.
    if (!isConflict(error))
      warn(`The report is stored, but a PR that is many commits later may not find it: ${causeOf(error)}`);
  }
}

function markerOf({ inputs, run }: Step): string | undefined {
  const trigger = triggerOf(run.event);
  return trigger && run.branch && markerName(legKey(inputs.name), run.workflow, run.branch, trigger);
}

/** Deletes this leg's artifacts of earlier attempts, so that those stored next, with a later expiry, replace them. */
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
