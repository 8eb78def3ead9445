import { ccobTask } from './bundles/ccob.js';
import { fatbinTask } from './bundles/fatbin.js';
import { kpack, kpackTask } from './bundles/kpack.js';
import { codeObjectTask, looseBundles, looseCodeObject } from './bundles/loose.js';
import { offloadBinaryTask } from './bundles/offload-binary.js';
import { plainTask } from './bundles/plain.js';
import type { Format, Task } from './format.js';
import { coff, pe } from './hosts/coff.js';
import { elfHost } from './hosts/elf-host.js';
import { ar } from './packages/ar.js';
import { compressed } from './packages/compressed.js';
import { cpio } from './packages/cpio.js';
import { rpm } from './packages/rpm.js';
import { tar } from './packages/tar.js';
import { unopened } from './packages/unopened.js';
import { xzBlockTask } from './packages/xz.js';
import { zip } from './packages/zip.js';
import { misnamed, passedOver } from './passed-over.js';
import { tensileIndex } from './tensile-index.js';

/** The first match wins. A tar starts with a member's name, which can look like a magic, so it comes early. */
const FORMATS: Format[] = [
  looseCodeObject,
  elfHost,
  looseBundles,
  zip,
  ar,
  tar,
  pe,
  coff,
  kpack,
  tensileIndex,
  ...passedOver,
  compressed,
  rpm,
  cpio,
  unopened,
  misnamed,
];

export const TASKS: Task<never, unknown>[] = [
  plainTask,
  ccobTask,
  codeObjectTask,
  offloadBinaryTask,
  fatbinTask,
  kpackTask,
  xzBlockTask,
];

export function identify(head: Buffer, path: string): Format | undefined {
  return FORMATS.find((format) => format.matches(head, path));
}
