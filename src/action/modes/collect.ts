import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { reopen } from '../../assess.js';
import type { Leg } from '../../render/leg.js';
import { renderJson } from '../../report/json.js';
import { withoutKernels } from '../../report/without-kernels.js';
import { byText, groupBy, sum } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { formatSize, quote, shorten } from '../../util/words.js';
import type { LegFile } from '../artifacts/files.js';
import { legiblePart } from '../artifacts/names.js';
import { readStoredLeg, type StoredLeg } from '../artifacts/read.js';
import { type Artifact, artifactUrl, type OwnArtifact, ownArtifacts } from '../artifacts/service.js';
import { failsForBaseline, legOf } from '../publish/verdict.js';
import type { Step } from '../run.js';
import { jobFolder } from '../temp.js';

/** The most legs that are merged. It is GitHub's limit on the jobs of a matrix. */
const MAX_LEGS = 256;
// Limits on all legs' reports together, in bytes of JSON. Past the first, reports are held without their kernels.
const WHOLE_IN_MEMORY = 2 ** 25;
const MAX_IN_MEMORY = 2 ** 29;
const MAX_ON_DISK = 2 ** 33;

export interface Collected {
  /** The legs with a readable report, sorted by name. */
  legs: ReadLeg[];
  unreadable: { name: string; problem: string }[];
  /** The artifact key (see `legKey`) of every leg that stored a report, readable or not. */
  keys: Set<string>;
  folder: string;
}

export interface ReadLeg {
  file: LegFile;
  leg: Leg;
  path: string;
  /** Whether the leg passed in its own step, before the merging step's `require-baseline` is applied. */
  hasPassed: boolean;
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
  const legs: ReadLeg[] = [];
  const unreadable: Collected['unreadable'] = [];
  const usage: Usage = { memory: 0, disk: 0 };
  for (const [key, attempts] of [...byLeg].sort(([a], [b]) => byText(a, b))) {
    try {
      const artifact = latestOf(attempts);
      const path = join(folder, `${key}.json`);
      const { report, ...file } = await readWithin(usage, step, artifact, path);
      const hasPassed = report.passed && !file.lacksBaseline;
      if (step.inputs.requireBaseline !== 'auto') file.lacksBaseline = failsForBaseline(step, file, report);
      legs.push({ file, leg: legOf(file, reopen(report), mapUrlOf(step, own, artifact)), path, hasPassed });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const name = legiblePart(key);
      unreadable.push({ name, problem: `The report of ${quote(name)} cannot be read. ${error.message}` });
    }
  }

  // If no report is readable, the step fails with the first one's error, since that report may hold a failure.
  if (legs.length === 0 && unreadable.length > 0) throw new UserError(unreadable[0]!.problem);
  legs.sort((a, b) => byText(a.file.name, b.file.name));
  return { legs, unreadable, keys: new Set(byLeg.keys()), folder };
}

/** Returns the report of a leg's latest attempt. Throws if two steps with the same `name` both stored one in it. */
function latestOf(attempts: OwnArtifact[]): OwnArtifact {
  const latest = attempts.reduce((best, other) => (other.attempt > best.attempt ? other : best));
  const isRival = ({ attempt, name, digest }: OwnArtifact): boolean =>
    attempt === latest.attempt && name !== latest.name && digest !== latest.digest;
  if (attempts.some(isRival))
    throw new UserError('Two steps stored a report of that name. Set `name` to something different for each.');
  return latest;
}

async function readWithin(usage: Usage, step: Step, artifact: OwnArtifact, path: string): Promise<StoredLeg> {
  if (usage.memory > MAX_IN_MEMORY || usage.disk > MAX_ON_DISK) {
    const limit = `${formatSize(MAX_ON_DISK)}, or ${formatSize(MAX_IN_MEMORY)} without their kernels`;
    throw new UserError(
      `The other legs' reports already take more than ${limit}. Split the legs over several workflows.`,
    );
  }
  const stored = await readStoredLeg(step, artifact, path).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${shorten(error.message, 500)} Re-run the job that stored it.`);
  });
  const { size } = await stat(path);
  const isWhole = usage.memory + size <= WHOLE_IN_MEMORY;
  const report = isWhole ? stored.report : withoutKernels(stored.report);
  usage.disk += size;
  usage.memory += isWhole ? size : sum(renderJson(report), ({ length }) => length);
  return { ...stored, report };
}

/** Returns the link to a leg's size map. It comes from GitHub's listing, as a fork controls an artifact's contents. */
function mapUrlOf({ run }: Step, own: OwnArtifact[], report: OwnArtifact): string | undefined {
  const map = own.find(({ kind, key, attempt }) => kind === 'map' && key === report.key && attempt === report.attempt);
  return map && artifactUrl(run.id, map.id);
}
