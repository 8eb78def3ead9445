import type { CommentOptions, Leg } from '../../model/comment.js';
import type { Report } from '../../model/report.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { Run } from '../run.js';

/** All that a comment, a summary and the outputs are made from. */
export interface Verdict {
  legs: Leg[];
  options: CommentOptions;
}

/** The step that scans and the jobs that report both come through here, so they write the same comment. */
export function legOf({ name, base, notes }: LegFile, report: Report, mapUrl: string | undefined): Leg {
  return { name: name === DEFAULT_NAME ? undefined : name, report, base, notes, mapUrl };
}

/** On a PR it names the head, since nobody recognises the hash of a test merge. */
export function verdictOf(run: Run, legs: Leg[], options: CommentOptions = {}): Verdict {
  return { legs, options: { ...options, commit: run.pull?.head ?? run.sha, headColumn: run.pull ? undefined : 'Now' } };
}
