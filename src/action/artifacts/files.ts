// The two files of a stored report, and the limits within which the step that reads them needs them to stay.
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { finished, pipeline } from 'node:stream/promises';
import { createDeflateRaw } from 'node:zlib';
import * as z from 'zod/mini';
import { renderJson } from '../../report/json.js';
import type { Report } from '../../report/report.js';
import { readable, withoutKernels } from '../../report/without-kernels.js';
import { UserError } from '../../util/errors.js';
import { COMMENT_POLICIES } from '../inputs.js';
import { jobFolder } from '../temp.js';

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

const MiB = 2 ** 20;
export const MAX_REPORT_BYTES = 512 * MiB;
export const MAX_ZIPPED_BYTES = 32 * MiB;

/** Writes a report as JSON into a new temporary folder, and resolves to the file's path. */
export async function writeReport(report: Report): Promise<string> {
  const path = join(await jobFolder(), REPORT_FILE);
  await pipeline(renderJson(report), createWriteStream(path, { highWaterMark: MiB }));
  return path;
}

/** Returns the path of a report small enough to store: `path`, a copy without kernels, or else undefined. */
export async function fitReport(report: Report, path: string): Promise<string | undefined> {
  if (readable(report) === report && (await fits(path))) return path;
  const trimmed = await writeReport(withoutKernels(report));
  return (await fits(trimmed)) ? trimmed : undefined;
}

async function fits(path: string): Promise<boolean> {
  const { size } = await stat(path);
  return size <= MAX_ZIPPED_BYTES || (size <= MAX_REPORT_BYTES && (await zippedSize(path)) <= MAX_ZIPPED_BYTES);
}

async function zippedSize(path: string): Promise<number> {
  let size = 0;
  const deflate = createDeflateRaw({ chunkSize: MiB }).on('data', ({ length }: Buffer) => (size += length));
  await pipeline(createReadStream(path, { highWaterMark: MiB }), deflate);
  await finished(deflate);
  return size;
}
