import * as z from 'zod';
import { PART_NAMES, RESOURCES } from '../inventory/code.js';
import { inventoryFields, placeFields } from '../inventory/inventory-schema.js';
import { COVERAGE_MODES } from '../settings/settings.js';
import { count, flag, schemaOf, text } from '../util/schema.js';
import { FAIL_ON, SEVERITIES } from './finding.js';
import { type Report, SCHEMA_VERSION } from './report.js';

// Any id, so that a report still opens where a later release has added a rule.
const rule = z.string().regex(/^[a-z][a-z\d-]{0,39}$/);
const change = { base: count, head: count };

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
  ...placeFields,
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

export const reportSchema = schemaOf<Report>()(
  z.object({
    schemaVersion: z.literal(SCHEMA_VERSION),
    tool: z.object({ name: text, version: text }).optional(),
    commit: text.optional(),
    passed: z.boolean(),
    settings,
    findings: z.array(finding),
    notes: z.array(text),
    comparison: comparison.optional(),
    ...inventoryFields,
  }),
);
