import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { reopen } from '../../assess.js';
import { byText, groupBy } from '../../util/collections.js';
import type { Leg } from '../../render/leg.js';
import { UserError } from '../../util/errors.js';
import { formatSize, quote, shorten } from '../../util/words.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { legiblePart } from '../artifacts/names.js';
import { readStoredLeg } from '../artifacts/read.js';
import {
  type Artifact,
  artifactUrl,
  hasArtifactService,
  type OwnArtifact,
  ownArtifacts,
} from '../artifacts/service.js';
import { findAbsentLegs } from '../base/absent-legs.js';
import { warn } from '../log.js';
import { legOf, type Verdict, verdictOf } from '../publish/verdict.js';
import type { Step } from '../step.js';
import { jobFolder } from '../temp.js';

/** The most jobs that a matrix can have. */
const MAX_LEGS = 256;
const MAX_TOTAL_BYTES = 2 ** 29;

export const NO_REPORT =
  'The run stored no report. Check that its jobs reached their fatcheck step, and that this job `needs` them.';

export interface Collected {
  /** Sorted by name. */
  legs: { file: LegFile; leg: Leg }[];
  unreadable: { name: string; problem: string }[];
  keys: Set<string>;
  /** Holds each readable leg's report. */
  folder: string;
}

export function requireArtifactService(): void {
  if (hasArtifactService()) return;
  throw new UserError(
    '`mode: report` needs stored reports, and GitHub Enterprise Server has none. Use `mode: all` in each leg.',
  );
}

/** Reads the latest report of each leg. After "re-run failed jobs", legs differ in their attempt. */
export async function collectLegs(step: Step, artifacts: Artifact[]): Promise<Collected> {
  const own = ownArtifacts(artifacts);
  const byLeg = groupBy(
    own.filter(({ kind }) => kind === 'report'),
    ({ key }) => key,
  );
  if (byLeg.size > MAX_LEGS) throw new UserError(`The run stored more than ${MAX_LEGS} reports. Use fewer legs.`);

  const collected: Collected = { legs: [], unreadable: [], keys: new Set(byLeg.keys()), folder: await jobFolder() };
  let total = 0;
  for (const [key, attempts] of [...byLeg].sort(([a], [b]) => byText(a, b))) {
    const artifact = attempts.reduce((latest, other) => (other.attempt > latest.attempt ? other : latest));
    try {
      if (total > MAX_TOTAL_BYTES) {
        throw new UserError(`The reports before it pass ${formatSize(MAX_TOTAL_BYTES)}. Set \`kernels: false\`.`);
      }
      const { report, json, ...file } = await readStoredLeg(step, artifact);
      total += json.length;
      await writeFile(join(collected.folder, `${key}.json`), json);
      collected.legs.push({ file, leg: legOf(file, reopen(report), mapUrlOf(step, own, artifact)) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const name = legiblePart(key);
      const problem = `The report of ${quote(name)} cannot be read. ${shorten(error.message, 500)} Re-run that job.`;
      collected.unreadable.push({ name, problem });
    }
  }
  collected.legs.sort((a, b) => byText(a.file.name, b.file.name));
  return collected;
}

/** One verdict for all legs, in which those without a readable report show as not reported. */
export async function mergeLegs(step: Step, { legs, unreadable, keys }: Collected): Promise<Verdict> {
  const absentLegs = unreadable.map(({ name }) => name);
  const notes = unreadable.map(({ problem }) => problem);
  try {
    absentLegs.push(...(await findAbsentLegs(step, legs.find(({ file }) => file.search)?.file.search, keys)));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const problem = `A leg that only the base had would not be noticed. ${error.message}`;
    warn(problem);
    notes.push(problem);
  }
  return verdictOf(
    step.run,
    legs.map(({ leg }) => leg),
    { absentLegs: absentLegs.sort(byText), notes },
  );
}

/** Throws if a report could not be read, since what it holds may be a failure. */
export function requireAllRead({ unreadable }: Collected): void {
  if (unreadable.length > 0)
    throw new UserError(
      unreadable
        .slice(0, 5)
        .map(({ problem }) => problem)
        .join('\n'),
    );
}

/** The link is made from GitHub's listing, never from what an artifact holds. */
function mapUrlOf({ run }: Step, own: OwnArtifact[], report: OwnArtifact): string | undefined {
  const map = own.find(({ kind, key, attempt }) => kind === 'map' && key === report.key && attempt === report.attempt);
  return map && artifactUrl(run.id, map.id);
}
