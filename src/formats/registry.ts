import type { ByteSource } from '../bytes/source.js';
import { ccobTask } from './bundles/ccob.js';
import { codeObjectTask } from './bundles/code-object.js';
import { fatbinTask } from './bundles/fatbin.js';
import { kpack, kpackTask } from './bundles/kpack.js';
import { looseBundles, looseCodeObject } from './bundles/loose.js';
import { offloadBinaryTask } from './bundles/offload-binary.js';
import { plainTask } from './bundles/plain.js';
import type { Format, Task } from './format.js';
import { coff, pe } from './hosts/coff.js';
import { elfHost } from './hosts/elf-host.js';
import { ar } from './packages/ar.js';
import { compressed } from './packages/compressed.js';
import { cpio } from './packages/cpio.js';
import { digestTask } from './packages/image-parts.js';
import { rpm } from './packages/rpm.js';
import { tar } from './packages/tar.js';
import { xzBlockTask } from './packages/xz.js';
import { prefixedZip, withAppendedZip, zip } from './packages/zip.js';
import { databases, misnamed, oldLzma, passedOver, unopened, unread } from './passed-over.js';
import { aotritonPack, aotritonPackTask } from './store-files/aotriton.js';
import { tensileIndex, tensileIndexTask } from './store-files/tensile/index-file.js';

/** The first match wins. A tar starts with a member's name, which can look like a magic, so it comes early. */
const FORMATS: Format[] = [
  looseCodeObject,
  withAppendedZip(elfHost),
  looseBundles,
  zip,
  ar,
  tar,
  withAppendedZip(pe),
  coff,
  kpack,
  tensileIndex,
  aotritonPack,
  ...databases,
  ...passedOver,
  compressed,
  rpm,
  cpio,
  unopened,
  oldLzma,
  ...unread,
  prefixedZip,
  misnamed,
];

export const TASKS: Task<never, unknown>[] = [
  plainTask,
  ccobTask,
  codeObjectTask,
  offloadBinaryTask,
  fatbinTask,
  kpackTask,
  tensileIndexTask,
  aotritonPackTask,
  xzBlockTask,
  digestTask,
];

export function identify(head: Buffer, path: string, whole?: ByteSource): Format | undefined {
  return FORMATS.find((format) => format.matches(head, path, whole));
}

/** Picks the name by which a file with several names is identified, since some formats are known by name alone. */
export function mostTellingName(head: Buffer, paths: readonly string[], whole: ByteSource): string {
  for (const format of paths.length > 1 ? FORMATS : []) {
    const path = paths.find((each) => format.matches(head, each, whole));
    if (path !== undefined) return path;
  }
  return paths[0]!;
}
