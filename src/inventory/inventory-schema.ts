import * as z from 'zod/mini';
import { FAULT_RULES } from '../names/rules.js';
import { count, flag, text } from '../util/schema.js';
import { BUNDLE_FORMATS, FILE_TYPES, type Resource, RESOURCES } from './code.js';
import { FILE_KINDS, SKIP_REASONS } from './inventory.js';

export const placeFields = { offset: z.optional(count), declared: z.optional(text), measured: z.optional(text) };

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
      ...(Object.fromEntries(RESOURCES.map((resource) => [resource, column])) as Record<Resource, typeof column>),
    }),
  ),
});

const bundle = z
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

const namesAndSizes = z.optional(z.array(z.tuple([text, count])));

export const fileSchema = z.object({
  path: text,
  size: count,
  kind: z.enum(FILE_KINDS),
  bundles: z.array(bundle),
  faults: z.optional(
    z.array(z.object({ rule: z.enum(FAULT_RULES), message: text, target: z.optional(text), ...placeFields })),
  ),
  skipped: z.optional(z.enum(SKIP_REASONS)),
  placeholder: z.optional(z.enum(['empty', 'lfs'])),
  filler: z.optional(text),
  folderTarget: z.optional(text),
  unread: z.optional(text),
  form: z.optional(z.enum(['image', 'prefixed-zip'])),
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
  tensile: z.optional(tensile),
  pack: z.optional(z.array(z.object({ target: text, images: count, size: count }))),
  digest: z.optional(count),
  database: z.optional(z.enum(['miopen', 'rocfft'])),
  compressible: z.optional(count),
  otherMembers: namesAndSizes,
});

export const inventoryFields = {
  links: z.optional(z.array(z.object({ path: text, to: z.optional(text) }))),
  otherFiles: namesAndSizes,
  files: z.array(fileSchema),
};
