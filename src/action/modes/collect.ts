import { rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { reopen } from '../../assess.js';
import type { Leg } from '../../render/leg.js';
import { renderJson } from '../../report/json.js';
import { withoutKernels } from '../../report/without-kernels.js';
import { byText, groupBy, sum } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { formatSize, quote, shorten } from '../../util/words.js';
import { explain } from '../api.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { legiblePart } from '../artifacts/names.js';
import { readStoredLeg, type StoredLeg } from '../artifacts/read.js';
import { type Artifact, artifactUrl, type OwnArtifact, ownArtifacts } from '../artifacts/service.js';
import type { AbsentLeg } from '../base/absent-legs.js';
import { changedTargetsOf } from '../publish/results.js';
import { failsForBaseline, legOf } from '../publish/verdict.js';
import type { Step } from '../step.js';
import { jobFolder } from '../temp.js';
import { findGaps, type Reported, type SilentJob } from './jobs.js';

/** The most jobs that a matrix can have. */
const MAX_LEGS = 256;
// Of JSON. Reports are read one at a time, and past the first figure are held without their kernels.
const WHOLE_IN_MEMORY = 2 ** 25;
const MAX_IN_MEMORY = 2 ** 29;
const MAX_ON_DISK = 2 ** 33;

export interface Collected {
  /** Sorted by name. */
  legs: { file: LegFile; leg: Leg }[];
  /** Legs whose report is from an earlier attempt of a job that has run again since. */
  stale: AbsentLeg[];
  silentJobs: SilentJob[];
  /** Why the jobs could not be listed. */
  jobsProblem?: string;
  unreadable: { name: string; problem: string }[];
  keys: Set<string>;
  /** Holds each readable leg's report. */
  folder: string;
}

interface ReadLeg extends Reported {
  file: LegFile;
  leg: Leg;
  path: string;
}

interface Usage {
  memory: number;
  disk: number;
}

/** Reads the latest report of each leg. After "re-run failed jobs", legs differ in their attempt. */
export async function collectLegs(step: Step, artifacts: Artifact[]): Promise<Collected> {
  const own = ownArtifacts(artifacts);
  const byLeg = groupBy(
    own.filter(({ kind }) => kind === 'report'),
    ({ key }) => key,
  );
  if (byLeg.size > MAX_LEGS) throw new UserError(`The run stored more than ${MAX_LEGS} reports. Use fewer legs.`);

  const folder = await jobFolder();
  const read: ReadLeg[] = [];
  const unreadable: Collected['unreadable'] = [];
  const usage: Usage = { memory: 0, disk: 0 };
  for (const [key, attempts] of [...byLeg].sort(([a], [b]) => byText(a, b))) {
    try {
      const artifact = latestOf(attempts);
      const path = join(folder, `${key}.json`);
      const { report, ...file } = await readWithin(usage, step, artifact, path);
      const passed = report.passed && !file.lacksBaseline;
      if (step.inputs.requireBaseline !== 'auto') file.lacksBaseline = failsForBaseline(step, file, report);
      const leg = legOf(file, reopen(report), mapUrlOf(step, own, artifact));
      read.push({ file, leg, path, job: file.job, storedAt: file.storedAt, passed });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const name = legiblePart(key);
      unreadable.push({ name, problem: `The report of ${quote(name)} cannot be read. ${error.message}` });
    }
  }

  // A report that could not be read may hold a failure.
  if (read.length === 0 && unreadable.length > 0) throw new UserError(unreadable[0]!.problem);

  let jobsProblem: string | undefined;
  const gaps = await (read.length > 0 ? findGaps(step, read) : undefined)?.catch((error: unknown) => {
    jobsProblem = `The run's jobs could not be listed. ${explain(error, 'actions: read')}`;
  });
  const { stale = [], silent: silentJobs = [] } = gaps ?? {};
  for (const { path } of stale) await rm(path);
  const legs = read.filter((each) => !stale.includes(each)).sort((a, b) => byText(a.file.name, b.file.name));
  const absent = stale.map(({ file, leg }) => ({ name: file.name, targets: changedTargetsOf(leg) }));
  return { legs, stale: absent, silentJobs, jobsProblem, unreadable, keys: new Set(byLeg.keys()), folder };
}

/** Two steps with one `name` that upload at the same moment can both succeed, one under a spare name. */
function latestOf(attempts: OwnArtifact[]): OwnArtifact {
  const latest = attempts.reduce((best, other) => (other.attempt > best.attempt ? other : best));
  const isRival = ({ attempt, name, digest }: OwnArtifact): boolean =>
    attempt === latest.attempt && name !== latest.name && digest !== latest.digest;
  if (attempts.some(isRival)) throw new UserError('Two steps stored one. Set `name` to something different for each.');
  return latest;
}

async function readWithin(usage: Usage, step: Step, artifact: OwnArtifact, path: string): Promise<StoredLeg> {
  if (usage.memory > MAX_IN_MEMORY || usage.disk > MAX_ON_DISK) {
    const limit = `${formatSize(MAX_ON_DISK)}, or ${formatSize(MAX_IN_MEMORY)} without their kernels`;
    throw new UserError(`The reports before it pass ${limit}. Split the legs over several workflows.`);
  }
  const stored = await readStoredLeg(step, artifact, (unpacked) => rename(unpacked, path)).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${shorten(error.message, 500)} Re-running the job that stored it replaces it.`);
  });
  const { size } = await stat(path);
  const isWhole = usage.memory + size <= WHOLE_IN_MEMORY;
  const report = isWhole ? stored.report : withoutKernels(stored.report);
  usage.disk += size;
  usage.memory += isWhole ? size : sum(renderJson(report), ({ length }) => length);
  return { ...stored, report };
}

/** The link is made from GitHub's listing, never from what an artifact holds. */
function mapUrlOf({ run }: Step, own: OwnArtifact[], report: OwnArtifact): string | undefined {
  const map = own.find(({ kind, key, attempt }) => kind === 'map' && key === report.key && attempt === report.attempt);
  return map && artifactUrl(run.id, map.id);
}
