// The notes in the comment that say which baseline was used, or how to get one.
import { plural, quote, shortCommit } from '../../util/words.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { Step } from '../run.js';
import type { Candidate, Search } from './search.js';

export function notesOnFound(step: Step, search: Search, found: Candidate): string[] {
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

/** The note names both first use and expiry, because GitHub does not list artifacts that have expired. */
export function notesOnAbsence(step: Step, search: Search): string[] {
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

export function howToStore({ workflow, branch }: Search): string {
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
