// Takes the baseline from the reports that earlier runs stored, with notes on which was used or how to get one.
import { existsSync } from 'node:fs';
import { isDamaged, mend } from '../../compare/mend.js';
import type { Inventory } from '../../inventory/inventory.js';
import { UserError } from '../../util/errors.js';
import { listOf, plural, quote, shortCommit } from '../../util/words.js';
import { readStoredLeg, type StoredLeg } from '../artifacts/read.js';
import { canBeBaseline } from '../artifacts/store.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { Step } from '../run.js';
import type { Baseline } from './baseline.js';
import type { BaseCommit } from './commit.js';
import { Problems, warned } from './problems.js';
import { BaselineSearch, type Candidate, type Search } from './search.js';

/** The most reports that one step downloads. Each takes three calls. */
const MAX_DOWNLOADS = 6;

type StoredBuild = StoredLeg & Candidate;

export async function storedBaseline(step: Step, base: BaseCommit, head: Inventory): Promise<Baseline> {
  const { name, baseWorkflow } = step.inputs;
  const search = { commit: base.commit, workflow: baseWorkflow ?? step.run.workflow, branch: base.ref };
  const problems = new Problems();
  const passedOver: string[] = [];
  let downloads = 0;

  /** Yields the builds that a search finds and that can be a baseline, nearest first. */
  async function* usable(from: BaselineSearch): AsyncGenerator<StoredBuild, undefined> {
    for await (const candidate of from.candidates()) {
      const subject = `The report of ${shortCommit(candidate.commit)}`;
      for (const artifact of candidate.reports.filter(({ key }) => key === from.key)) {
        if (downloads++ >= MAX_DOWNLOADS) return;
        try {
          const leg = await readStoredLeg(step, artifact);
          if (canBeBaseline(leg.report)) yield { ...leg, ...candidate };
          else passedOver.push(`${subject} is not used, because that build had no GPU code.`);
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          const advice = `If a re-run does not help, a new baseline is needed. ${howToStore(search)}`;
          problems.messages.push(`${subject} could not be read. ${error.message} ${advice}`);
        }
      }
    }
  }

  const first = new BaselineSearch(step, search, name, problems);
  const builds = usable(first);
  const { value: nearest } = await builds.next();
  const buildsFrom = (commit?: string): typeof builds =>
    commit ? usable(new BaselineSearch(step, { ...search, commit }, name, problems)) : builds;
  const standIns = nearest ? await standInsFor(nearest, buildsFrom) : [];

  // Failed API calls are not reported if the base commit's own, undamaged report was found anyway.
  const isBest = nearest && first.isBest(nearest) && !nearest.report.files.some(isDamaged);
  const doubts = [base.caveat, isBest ? undefined : problems.messages[0]].filter((doubt) => doubt !== undefined);
  // An unknown `base-workflow` is reported as a mistake, unless the PR adds that file and it has yet to run.
  if (!nearest && first.runs.isWorkflowUnknown && baseWorkflow && !existsSync(`.github/workflows/${baseWorkflow}`))
    doubts.push(
      `GitHub knows no workflow ${quote(baseWorkflow)}. Set \`base-workflow\` to the file that checks pushes.`,
    );
  const isOutOfReach = doubts.length > 0;
  const notes = warned([...doubts, ...passedOver]);
  if (!nearest && !isOutOfReach) notes.push(...notesOnAbsence(step, search));
  if (!nearest) return { search, isOutOfReach, notes };

  notes.push(...notesOnFound(step, search, nearest), ...standIns.map(({ note }) => note));
  if (nearest.trimmed) notes.push('The baseline was too large to store with its kernels, so kernels are not compared.');
  const wholeAt = [nearest, ...standIns].filter(({ report }) => mend(head, report).paths.length > 0);
  return {
    build: nearest.report,
    standIns: standIns.map(({ report }) => report),
    base: { commit: nearest.commit, ref: nearest.branch },
    search,
    history: nearest.history,
    wholeAt: head.files.some(isDamaged) && !isOutOfReach ? wholeAt.map(({ commit }) => commit) : undefined,
    isOutOfReach,
    notes,
  };
}

/**
 * Returns the nearest earlier builds with intact copies of the baseline's damaged files, each with a note for the
 * comment. The baseline normally records those builds' commits, so they are found at once however old the damage is. If
 * it does not, `buildsFrom` is called with no commit, and yields the earlier builds one by one.
 */
async function standInsFor(
  nearest: StoredBuild,
  buildsFrom: (commit?: string) => AsyncGenerator<StoredBuild, undefined>,
): Promise<(StoredBuild & { note: string })[]> {
  const standIns = [];
  const recorded = nearest.wholeAt && [...nearest.wholeAt];
  let inventory: Inventory = nearest.report;
  while (inventory.files.some(isDamaged) && recorded?.length !== 0) {
    const { value: build } = await buildsFrom(recorded?.shift()).next();
    if (!build) break;
    const { mended, paths } = mend(inventory, build.report);
    inventory = mended;
    const note = `The baseline has damage in ${listOf(paths.map(quote), 3)}, so a loss there is judged against ${shortCommit(build.commit)}.`;
    if (paths.length > 0) standIns.push({ ...build, note });
    // The search stops at the first undamaged build. A file that it lacks was added later, and was never intact.
    if (!build.report.files.some(isDamaged)) break;
  }
  return standIns;
}

function notesOnFound(step: Step, search: Search, found: Candidate): string[] {
  const notes = [];
  if (found.commit !== search.commit) {
    notes.push(
      `The base ${shortCommit(search.commit)} has no usable report, so this compares with ${shortCommit(found.commit)}, ` +
        `${plural(found.distance, 'commit')} earlier. Growth, or any other change, may come from the commits between.`,
    );
    if (found.branch !== search.branch) notes.push(...adviceOnBranch(step, search));
  }
  if (found.trigger === 'occasional') {
    notes.push(
      'The baseline is from a scheduled or manual run, since no push has one. That run may have built other targets.',
    );
  }
  return notes;
}

/** Returns the notes for a missing baseline. They name both first use and expiry, which look the same on GitHub. */
function notesOnAbsence(step: Step, search: Search): string[] {
  const { name, retentionDays } = step.inputs;
  const named = name === DEFAULT_NAME ? '' : ` named ${quote(name)}`;
  const sentences = [
    `There is no baseline${named} for ${shortCommit(search.commit)} or a commit before it.`,
    `None was stored yet, or the last one has expired${retentionDays ? ' after `retention-days`' : ''}.`,
    howToStore(search),
    'If another workflow builds pushes, set `base-workflow`.',
  ];
  return [sentences.join(' '), ...adviceOnBranch(step, search)];
}

function howToStore({ workflow, branch }: Search): string {
  return (
    `To store one, push${branch ? ` to ${quote(branch)}` : ''} or start ${quote(workflow)} there by hand ` +
    '(`workflow_dispatch`), and then update the PR from that branch. A re-run keeps its old base.'
  );
}

/** Returns the advice for a PR whose base branch is not the default one, and has stored nothing. */
function adviceOnBranch({ run }: Step, { branch, workflow }: Search): string[] {
  if (!branch || branch !== run.pull?.base.ref || branch === run.defaultBranch) return [];
  return [
    `The branch ${quote(branch)} has no baselines of its own. To store them, add it to \`on.push.branches\` in ` +
      `${quote(workflow)} on that branch. If this PR is stacked on another, that PR's changes count as this one's until it is merged.`,
  ];
}
