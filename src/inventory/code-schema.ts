import * as z from 'zod';
import { count, flag, text } from '../util/schema.js';
import { BUNDLE_FORMATS, FILE_TYPES } from './code.js';

const column = z.array(count.nullable()).optional();

const image = z.object({
  target: text,
  size: count,
  fileType: z.enum(FILE_TYPES),
  id: text.optional(),
  triple: text.optional(),
  offloadKind: text.optional(),
  compiledFor: text.optional(),
  narrowedTo: text.optional(),
  unmatched: text.optional(),
  unlisted: flag,
  codeObjectVersion: count.optional(),
  stripped: flag,
  kernelCount: count.optional(),
  variableCount: count.optional(),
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

export const bundleSchema = z
  .object({
    format: z.enum(BUNDLE_FORMATS),
    offset: count,
    storedSize: count,
    version: count.optional(),
    compression: z.enum(['zstd', 'zlib', 'lz4']).optional(),
    magicInStream: flag,
    unreadable: flag,
    owner: z.object({ library: text, index: count }).optional(),
    sources: z.array(text).optional(),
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

export const hostFields = {
  sectionSize: count.optional(),
  kpack: z.object({ library: text, searchPaths: z.array(text), indexes: z.array(count) }).optional(),
  hostDebug: count.optional(),
  compilesAtRunTime: flag,
  unlinkedKernels: z.array(text).optional(),
};
