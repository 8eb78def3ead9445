import { summary } from '@actions/core';
import { causeOf } from '../../util/errors.js';
import { renderComment } from '../../render/markdown/comment.js';
import { warn } from '../log.js';
import type { Verdict } from './verdict.js';

/** One byte more than 1 MiB and the runner drops the whole summary. */
const MAX_SUMMARY_BYTES = 2 ** 20 - 1024;

/** `problems` are for whoever runs the workflow, and are not part of the comment. */
export async function writeSummary({ legs, options }: Verdict, problems: string[]): Promise<void> {
  const notes = [...(options.notes ?? []), ...problems];
  summary.addRaw(renderComment(legs, { ...options, notes, maxBytes: MAX_SUMMARY_BYTES }), true);
  await summary.write().catch((error: unknown) => warn(`The job summary could not be written: ${causeOf(error)}`));
}
