import * as z from 'zod/mini';
import { count, text } from '../util/schema.js';

const solutions = z.optional(z.object({ count, kernels: z.optional(z.array(count)) }));

const tensile = z
  .object({
    damage: z.optional(text),
    unfollowed: z.optional(text),
    routes: z.optional(
      z.array(z.object({ processor: z.optional(text), shards: z.array(text), assembly: solutions, source: solutions })),
    ),
    kernelNames: z.optional(z.array(text)),
    mapping: z.optional(z.array(text)),
    operations: z.optional(z.array(z.object({ processor: text, file: text, kernels: z.array(text) }))),
  })
  .check(
    z.refine(
      ({ routes = [], kernelNames = [] }) =>
        routes.every(({ assembly, source }) =>
          [assembly, source].every((each) => each?.kernels?.every((index) => index < kernelNames.length) ?? true),
        ),
      'a route does not fit its kernel names',
    ),
  );

export const storeFields = {
  tensile: z.optional(tensile),
  pack: z.optional(z.array(z.object({ target: text, images: count, size: count }))),
  digest: z.optional(count),
  database: z.optional(z.enum(['miopen', 'rocfft'])),
};
