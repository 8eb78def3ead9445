import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { PART_NAMES, RESOURCES } from '../inventory/code.js';
import { inventoryFields, placeFields } from '../inventory/inventory-schema.js';
import { SEVERITIES } from '../names/rules.js';
import { storedSettingsSchema } from '../settings/schema.js';
import { count, flag, id, schemaOf, text } from '../util/schema.js';
import { type Report, SCHEMA_VERSION } from './report.js';

z.config(english());

const change = { base: count, head: count };

const finding = z.object({
  rule: id,
  severity: z.enum(SEVERITIES),
  path: text,
  message: text,
  help: text,
  target: z.optional(text),
  targets: z.optional(z.array(text)),
  subject: z.optional(text),
  cause: z.optional(text),
  units: z.optional(count),
  ...placeFields,
  waived: z.optional(text),
  story: z.optional(count),
  onBase: flag,
});

const fileSizes = z.optional(z.object({ size: count, stored: count, unpacked: count }));

const comparison = z.object({
  size: z.object(change),
  installed: z.optional(z.object(change)),
  isRepackaged: flag,
  causes: z.optional(z.array(z.object({ label: text, bytes: z.int(), count: z.optional(count) }))),
  targets: z.array(z.object({ target: text, ...change })),
  changedTargets: z.optional(z.array(text)),
  changedCode: z.optional(z.object({ kernels: z.array(z.object({ target: text, count })), largest: z.array(text) })),
  parts: z.array(z.object({ part: z.enum(PART_NAMES), ...change })),
  files: z.array(z.object({ path: text, deviceCode: z.boolean(), base: fileSizes, head: fileSizes })),
  kernels: z.array(
    z.object({
      path: text,
      name: text,
      added: count,
      removed: count,
      resized: count,
      renamed: z.optional(count),
      edited: z.optional(count),
      ...change,
    }),
  ),
  resources: z.array(
    z.object({ path: text, name: text, target: text, changes: z.partialRecord(z.enum(RESOURCES), z.object(change)) }),
  ),
  unlisted: z.optional(z.object({ files: count, kernels: count, resources: count, minor: count, renamed: count })),
  uncompared: z.optional(z.array(text)),
  loosened: z.array(text),
});

export const reportSchema = schemaOf<Report>()(
  z.object({
    schemaVersion: z.literal(SCHEMA_VERSION),
    tool: z.optional(z.object({ name: text, version: text, scannedBy: z.optional(text) })),
    commit: z.optional(text),
    passed: z.boolean(),
    settings: storedSettingsSchema(),
    findings: z.array(finding),
    stories: z.optional(z.array(z.object({ message: text, help: text, path: z.optional(text) }))),
    needs: z.optional(z.object({ rocm: z.optional(text), cuda: z.optional(text) })),
    needsSummary: z.optional(text),
    notes: z.array(text),
    comparison: z.optional(comparison),
    edit: z.optional(z.object({ file: text, text, settings: storedSettingsSchema(), advice: z.array(text) })),
    ...inventoryFields,
  }),
);
