import * as z from 'zod/mini';
import { count, flag, text } from '../util/schema.js';
import { BUNDLE_FORMATS, FILE_TYPES } from './code.js';

const column = z.optional(z.array(z.nullable(count)));

const image = z.object({
  target: text,
  size: count,
  fileType: z.enum(FILE_TYPES),
  id: z.optional(text),
  triple: z.optional(text),
  offloadKind: z.optional(text),
  compiledFor: z.optional(text),
  narrowedTo: z.optional(text),
  unmatched: z.optional(text),
  matchedBy: z.optional(z.object({ from: z.optional(text), before: z.optional(text) })),
  unlisted: flag,
  relocatable: flag,
  unresolved: z.optional(z.array(text)),
  storedSize: z.optional(count),
  isZstd: flag,
  ptxVersion: z.optional(text),
  toolkit: z.optional(text),
  digests: z.optional(z.array(count)),
  codeObjectVersion: z.optional(count),
  stripped: flag,
  kernelCount: z.optional(count),
  variableCount: z.optional(count),
  parts: z.object({ kernels: count, shared: count, debug: count, metadata: count, symbols: count, other: count }),
  kernels: z.optional(
    z.object({
      name: z.array(count),
      size: z.array(count),
      digest: z.optional(z.array(count)),
      traits: z.optional(z.array(count)),
      sgprs: column,
      vgprs: column,
      sgprSpills: column,
      vgprSpills: column,
      scratch: column,
      lds: column,
      occupancy: column,
    }),
  ),
});

export const bundleSchema = z
  .object({
    format: z.enum(BUNDLE_FORMATS),
    offset: count,
    storedSize: count,
    version: z.optional(count),
    compression: z.optional(z.enum(['zstd', 'zlib', 'lz4'])),
    magicInStream: flag,
    unreadable: flag,
    owner: z.optional(z.object({ library: text, index: count })),
    sources: z.optional(z.array(text)),
    images: z.array(image),
    kernelNames: z.optional(z.array(text)),
    unregistered: z.optional(z.array(count)),
  })
  .check(
    z.refine(
      ({ images, kernelNames = [] }) =>
        images.every(
          ({ kernels }) =>
            !kernels ||
            (kernels.name.every((index) => index < kernelNames.length) &&
              Object.values(kernels).every((values) => values?.length === kernels.name.length)),
        ),
      'a kernel table does not fit its names',
    ),
  );

export const hostFields = {
  sectionSize: z.optional(count),
  kpack: z.optional(z.object({ library: text, searchPaths: z.array(text), indexes: z.array(count) })),
  leftover: z.optional(z.array(z.object({ target: text, size: count }))),
  foreignCode: z.optional(text),
  hostDebug: z.optional(count),
  compilesAtRunTime: flag,
  loadsTensile: z.optional(text),
  isProgram: flag,
  unlinkedKernels: z.optional(z.array(text)),
  unheldNames: z.optional(text),
  linking: z.optional(
    z.object({
      needed: z.array(text),
      soname: z.optional(text),
      runPath: z.optional(z.array(text)),
      isRpath: flag,
      imports: z.optional(z.array(text)),
      exports: z.optional(text),
      weakExports: z.optional(text),
      versions: z.optional(z.array(z.object({ name: text, exports: z.optional(text) }))),
      versionsNeeded: z.optional(z.array(z.object({ library: text, versions: z.array(text) }))),
      executableStack: flag,
    }),
  ),
};
