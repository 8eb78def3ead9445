import * as z from 'zod';
import { PART_NAMES, RESOURCES } from '../inventory/code.js';
import { inventoryFields, placeFields } from '../inventory/inventory-schema.js';
import { settingsType } from '../settings/schema.js';
import { count, flag, schemaOf, text } from '../util/schema.js';
import { SEVERITIES } from './finding.js';
import { type Report, SCHEMA_VERSION } from './report.js';

// Any id, so that a report still opens where a later release has added a rule.
const rule = z.string().regex(/^[a-z][a-z\d-]{0,39}$/);
const change = { base: count, head: count };

// Handing over all of zod would keep the bundler from leaving most of it out.
const settings = settingsType.stored({
  string: z.string,
  number: z.number,
  int: z.int,
  boolean: z.boolean,
  enum: z.enum,
  array: z.array,
  union: z.union,
  object: z.object,
  strictObject: z.strictObject,
  record: z.record,
});

const finding = z.object({
  rule,
  severity: z.enum(SEVERITIES),
  path: text,
  message: text,
  help: text,
  target: text.optional(),
  targets: z.array(text).optional(),
  subject: text.optional(),
  cause: text.optional(),
  units: count.optional(),
  ...placeFields,
  waived: text.optional(),
  onBase: flag,
});

const fileSizes = z.object({ size: count, stored: count, unpacked: count }).optional();

const comparison = z.object({
  size: z.object(change),
  installed: z.object(change).optional(),
  isRepackaged: flag,
  causes: z.array(z.object({ label: text, bytes: z.int(), count: count.optional() })).optional(),
  targets: z.array(z.object({ target: text, ...change })),
  parts: z.array(z.object({ part: z.enum(PART_NAMES), ...change })),
  files: z.array(z.object({ path: text, deviceCode: z.boolean(), base: fileSizes, head: fileSizes })),
  kernels: z.array(
    z.object({
      path: text,
      name: text,
      added: count,
      removed: count,
      resized: count,
      renamed: count.optional(),
      ...change,
    }),
  ),
  resources: z.array(
    z.object({ path: text, name: text, target: text, changes: z.partialRecord(z.enum(RESOURCES), z.object(change)) }),
  ),
  unlisted: z.object({ files: count, kernels: count, resources: count, minor: count, renamed: count }).optional(),
  loosened: z.array(text),
});

export const reportSchema = schemaOf<Report>()(
  z.object({
    schemaVersion: z.literal(SCHEMA_VERSION),
    tool: z.object({ name: text, version: text, scannedBy: text.optional() }).optional(),
    commit: text.optional(),
    passed: z.boolean(),
    settings,
    findings: z.array(finding),
    notes: z.array(text),
    comparison: comparison.optional(),
    ...inventoryFields,
  }),
);
