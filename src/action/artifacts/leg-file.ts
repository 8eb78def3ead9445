import * as z from 'zod/mini';
import { UserError } from '../../util/errors.js';
import { COMMENT_POLICIES } from '../inputs.js';

export const REPORT_FILE = 'report.json';
export const LEG_FILE = 'leg.json';

const commit = z.string().check(z.regex(/^[\da-f]{40,64}$/));
const size = z.int().check(z.nonnegative());
const text = z.string().check(z.maxLength(4096));

/** The schema of leg.json: what a later job needs, besides the report, to write the comment. A fork can forge it. */
const legFile = z.object({
  name: text.check(z.minLength(1)),
  /** The leg's own `comment` input, or `never` in `mode: scan`. */
  comment: z.enum(COMMENT_POLICIES),
  threshold: z.optional(z.union([z.object({ bytes: size }), z.object({ percent: z.number().check(z.nonnegative()) })])),
  pull: z.optional(z.int()),
  /** The id of the job that stored the report. */
  job: z.optional(z.int()),
  /** When the step began to store the report, in milliseconds by the runner's clock. */
  storedAt: z.optional(z.int()),
  /** The commit at which the search for a baseline began, the workflow searched, and the preferred branch. */
  search: z.optional(z.object({ commit, workflow: text, branch: z.optional(text) })),
  base: z.optional(z.object({ commit: z.optional(commit), ref: z.optional(text), file: z.optional(text) })),
  notes: z.array(text).check(z.maxLength(20)),
  /** Whether an error kept the right baseline from being found or read. An older one may have been used. */
  isOutOfReach: z.optional(z.boolean()),
  /** Whether the leg failed because the `require-baseline` input was not met. */
  lacksBaseline: z.optional(z.boolean()),
  /** The nearest earlier commits whose builds had intact copies of the files that are damaged in this build. */
  wholeAt: z.optional(z.array(commit).check(z.maxLength(20))),
  /** Whether the report is stored without its lists of kernels, because it was too large. */
  trimmed: z.optional(z.boolean()),
  /** The shipped size of each earlier baseline, oldest first, and then of this build. */
  history: z.optional(z.array(z.object({ commit, size }))),
});

export type LegFile = z.infer<typeof legFile>;

export function parseLegFile(json: string): LegFile {
  try {
    return legFile.parse(JSON.parse(json));
  } catch {
    throw new UserError(`The artifact's ${LEG_FILE} is damaged, or from a newer fatcheck.`);
  }
}
