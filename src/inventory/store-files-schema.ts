import * as z from 'zod';
import { count, text } from '../util/schema.js';

const solutions = z.object({ count, kernels: z.array(count).optional() }).optional();

const tensile = z
  .object({
    damage: text.optional(),
    unfollowed: text.optional(),
    routes: z
      .array(z.object({ processor: text.optional(), shards: z.array(text), assembly: solutions, source: solutions }))
      .optional(),
    kernelNames: z.array(text).optional(),
    mapping: z.array(text).optional(),
    operations: z.array(z.object({ processor: text, file: text, kernels: z.array(text) })).optional(),
  })
  .refine(
    ({ routes = [], kernelNames = [] }) =>
      routes.every(({ assembly, source }) =>
        [assembly, source].every((each) => each?.kernels?.every((index) => index < kernelNames.length) ?? true),
      ),
    'a route does not fit its kernel names',
  );

export const storeFields = {
  tensile: tensile.optional(),
  pack: z.array(z.object({ target: text, images: count, size: count })).optional(),
  database: z.enum(['miopen', 'rocfft']).optional(),
};
