import * as z from 'zod';
import { FAIL_ON, SEVERITIES } from './finding.js';
import {
  BUNDLE_FORMATS,
  FAULT_RULES,
  FILE_KINDS,
  FILE_TYPES,
  PART_NAMES,
  RESOURCES,
  SKIP_REASONS,
} from './inventory.js';
import { type Report, SCHEMA_VERSION } from './report.js';
import { COVERAGE_MODES } from './settings.js';

const count = z.int().nonnegative();
const text = z.string();
// Any id, so that a report still opens where a later release has added a rule.
const rule = z.string().regex(/^[a-z][a-z\d-]{0,39}$/);
const flag = z.boolean().optional();
const change = { base: count, head: count };
const place = { offset: count.optional(), declared: text.optional(), measured: text.optional() };
const column = z.array(count.nullable()).optional();

const image = z.object({
  target: text,
  size: count,
  fileType: z.enum(FILE_TYPES),
  id: text.optional(),
  triple: text.optional(),
  offloadKind: text.optional(),
  compiledFor: text.optional(),
  codeObjectVersion: count.optional(),
  stripped: flag,
  kernelCount: count.optional(),
  parts: z.object({ kernels: count, shared: count, debug: count, metadata: count, symbols: count, other: count }),
  kernels: z
    .object({
      name: z.array(count),
      size: z.array(count),
      sgprs: column,
      vgprs: column,
      sgprSpills: column,
      vgprSpills: column,
      scratch: column,
      lds: column,
    })
    .optional(),
});

const bundle = z
  .object({
    format: z.enum(BUNDLE_FORMATS),
    offset: count,
    storedSize: count,
    version: count.optional(),
    compression: z.enum(['zstd', 'zlib', 'lz4']).optional(),
    magicInStream: flag,
    unreadable: flag,
    owner: z.object({ library: text, index: count }).optional(),
    images: z.array(image),
    kernelNames: z.array(text).optional(),
  })
  .refine(
    ({ images, kernelNames = [] }) =>
      images.every(
        ({ kernels }) =>
          !kernels ||
          (kernels.name.every((index) => index < kernelNames.length) &&
            Object.values(kernels).every((values) => values?.length === kernels.name.length)),
      ),
    'a kernel table does not fit its names',
  );

const file = z.object({
  path: text,
  size: count,
  kind: z.enum(FILE_KINDS),
  bundles: z.array(bundle),
  faults: z.array(z.object({ rule: z.enum(FAULT_RULES), message: text, ...place })).optional(),
  skipped: z.enum(SKIP_REASONS).optional(),
  sectionSize: count.optional(),
  kpack: z.object({ library: text, searchPaths: z.array(text), indexes: z.array(count) }).optional(),
  compressible: count.optional(),
  otherMembers: z.array(z.tuple([text, count])).optional(),
});

const budget = {
  maxSize: count.optional(),
  maxGrowth: z.union([z.object({ bytes: count }), z.object({ percent: z.number().nonnegative() })]).optional(),
};

const settings = z.object({
  targets: z.array(text).optional(),
  exclude: z.array(text),
  failOn: z.enum(FAIL_ON),
  kernels: z.boolean(),
  ...budget,
  overrides: z.array(
    z.object({ path: text, coverage: z.enum(COVERAGE_MODES).optional(), targets: z.array(text).optional(), ...budget }),
  ),
  waivers: z.array(z.object({ rule, path: text.optional(), target: text.optional(), reason: text })),
});

const finding = z.object({
  rule,
  severity: z.enum(SEVERITIES),
  path: text,
  message: text,
  help: text,
  target: text.optional(),
  units: count.optional(),
  ...place,
  waived: text.optional(),
  onBase: flag,
});

const fileSizes = z.object({ size: count, stored: count, unpacked: count }).optional();

const comparison = z.object({
  size: z.object(change),
  targets: z.array(z.object({ target: text, ...change })),
  parts: z.array(z.object({ part: z.enum(PART_NAMES), ...change })),
  files: z.array(z.object({ path: text, deviceCode: z.boolean(), base: fileSizes, head: fileSizes })),
  kernels: z.array(z.object({ path: text, name: text, added: count, removed: count, resized: count, ...change })),
  resources: z.array(
    z.object({ path: text, name: text, target: text, changes: z.partialRecord(z.enum(RESOURCES), z.object(change)) }),
  ),
  loosened: z.array(text),
});

export const reportSchema: z.ZodType<Report> = z.object({
  schemaVersion: z.literal(SCHEMA_VERSION),
  commit: text.optional(),
  passed: z.boolean(),
  settings,
  findings: z.array(finding),
  notes: z.array(text),
  comparison: comparison.optional(),
  files: z.array(file),
});
