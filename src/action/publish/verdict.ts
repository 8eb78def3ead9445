import type { CommentOptions, Leg } from '../../render/leg.js';
import type { Outcome } from '../../report/outcome.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { Run } from '../run.js';

/** All that a comment, a summary and the outputs are made from. */
export interface Verdict {
  legs: Leg[];
  options: CommentOptions;
}

/** The step that scans and the jobs that report both come through here, so they write the same comment. */
export function legOf({ name, base, notes }: LegFile, outcome: Outcome, mapUrl: string | undefined): Leg {
  return { ...outcome, name: name === DEFAULT_NAME ? undefined : name, base, notes, mapUrl };
}

/** On a PR it names the head, since nobody recognises the hash of a test merge. */
export function verdictOf(run: Run, legs: Leg[], options: CommentOptions = {}): Verdict {
  return { legs, options: { ...options, commit: run.pull?.head ?? run.sha, headColumn: run.pull ? undefined : 'Now' } };
}
