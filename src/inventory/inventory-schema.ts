import * as z from 'zod';
import { count, text } from '../util/schema.js';
import { bundleSchema, hostFields } from './code-schema.js';
import { FAULT_RULES, FILE_KINDS, SKIP_REASONS } from './inventory.js';
import { storeFields } from './store-files-schema.js';

export const placeFields = { offset: count.optional(), declared: text.optional(), measured: text.optional() };

const namesAndSizes = z.array(z.tuple([text, count])).optional();

export const fileSchema = z.object({
  path: text,
  size: count,
  kind: z.enum(FILE_KINDS),
  bundles: z.array(bundleSchema),
  faults: z.array(z.object({ rule: z.enum(FAULT_RULES), message: text, ...placeFields })).optional(),
  skipped: z.enum(SKIP_REASONS).optional(),
  placeholder: z.enum(['empty', 'lfs']).optional(),
  unread: text.optional(),
  form: z.enum(['image', 'prefixed-zip']).optional(),
  ...hostFields,
  ...storeFields,
  compressible: count.optional(),
  otherMembers: namesAndSizes,
});

export const inventoryFields = {
  links: z.array(z.object({ path: text, to: text.optional() })).optional(),
  otherFiles: namesAndSizes,
  files: z.array(fileSchema),
};
