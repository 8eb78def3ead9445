import * as z from 'zod';
import { UserError } from '../../util/errors.js';
import { COMMENT_POLICIES } from '../inputs.js';

export const REPORT_FILE = 'report.json';
export const LEG_FILE = 'leg.json';

const commit = z.string().regex(/^[\da-f]{40,64}$/);
const size = z.int().nonnegative();
const text = z.string().max(4096);

/** What a later job needs besides the report to write the same comment. A fork can put anything here. */
const legFile = z.object({
  name: text.min(1),
  /** How the leg itself comments: `never` in scan mode. */
  comment: z.enum(COMMENT_POLICIES),
  threshold: z.union([z.object({ bytes: size }), z.object({ percent: z.number().nonnegative() })]).optional(),
  pull: z.int().optional(),
  /** Where the search for a baseline began. */
  search: z.object({ commit, workflow: text, branch: text.optional() }).optional(),
  base: z.object({ commit: commit.optional(), ref: text.optional(), file: text.optional() }).optional(),
  notes: z.array(text).max(20),
  /** `require-baseline` failed the leg. */
  lacksBaseline: z.boolean().optional(),
  /** The report was too large, and is stored without its kernels. */
  trimmed: z.boolean().optional(),
  /** The sizes of the baselines that led to this build, and last its own. */
  history: z.array(z.object({ commit, size })).optional(),
});

export type LegFile = z.infer<typeof legFile>;

export function parseLegFile(json: string): LegFile {
  try {
    return legFile.parse(JSON.parse(json));
  } catch {
    throw new UserError(`Its ${LEG_FILE} is damaged, or from a newer fatcheck.`);
  }
}
