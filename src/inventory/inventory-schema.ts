import * as z from 'zod/mini';
import { FAULT_RULES } from '../names/rules.js';
import { count, text } from '../util/schema.js';
import { bundleSchema, hostFields } from './code-schema.js';
import { FILE_KINDS, SKIP_REASONS } from './inventory.js';
import { storeFields } from './store-files-schema.js';

export const placeFields = { offset: z.optional(count), declared: z.optional(text), measured: z.optional(text) };

const namesAndSizes = z.optional(z.array(z.tuple([text, count])));

export const fileSchema = z.object({
  path: text,
  size: count,
  kind: z.enum(FILE_KINDS),
  bundles: z.array(bundleSchema),
  faults: z.optional(
    z.array(z.object({ rule: z.enum(FAULT_RULES), message: text, target: z.optional(text), ...placeFields })),
  ),
  skipped: z.optional(z.enum(SKIP_REASONS)),
  placeholder: z.optional(z.enum(['empty', 'lfs'])),
  filler: z.optional(text),
  folderTarget: z.optional(text),
  unread: z.optional(text),
  form: z.optional(z.enum(['image', 'prefixed-zip'])),
  ...hostFields,
  ...storeFields,
  compressible: z.optional(count),
  otherMembers: namesAndSizes,
});

export const inventoryFields = {
  links: z.optional(z.array(z.object({ path: text, to: z.optional(text) }))),
  otherFiles: namesAndSizes,
  files: z.array(fileSchema),
};
