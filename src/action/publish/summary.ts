import { summary } from '@actions/core';
import { causeOf } from '../../util/errors.js';
import { renderSummary } from '../../render/markdown/comment.js';
import { warn } from '../log.js';
import type { Verdict } from './verdict.js';

/** `problems` are for whoever runs the workflow, and are not part of the comment. */
export async function writeSummary({ legs, options }: Verdict, problems: string[]): Promise<void> {
  const notes = [...(options.notes ?? []), ...problems];
  summary.addRaw(renderSummary(legs, { ...options, notes }), true);
  await summary.write().catch((error: unknown) => warn(`The job summary could not be written: ${causeOf(error)}`));
}
