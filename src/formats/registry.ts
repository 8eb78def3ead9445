import type { ByteSource } from '../bytes/source.js';
import { kpack } from './bundles/kpack.js';
import { looseBundles, looseCodeObject } from './bundles/loose.js';
import { BUNDLE_TASKS } from './bundles/tasks.js';
import type { Format, Task } from './format.js';
import { coff, pe } from './hosts/coff.js';
import { elfHost } from './hosts/elf-host.js';
import { ar } from './packages/ar.js';
import { compressed } from './packages/compressed.js';
import { cpio } from './packages/cpio.js';
import { digestTask } from './packages/image-parts.js';
import { rpm } from './packages/rpm.js';
import { tar } from './packages/tar.js';
import { oldLzma, unopened } from './packages/unopened.js';
import { xzBlockTask } from './packages/xz.js';
import { prefixedZip, withAppendedZip, zip } from './packages/zip.js';
import { misnamed, passedOver, unread } from './passed-over.js';
import { STORE_FORMATS, STORE_TASKS } from './store-files/registry.js';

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
  ...STORE_FORMATS,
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

export const TASKS: Task<never, unknown>[] = [...BUNDLE_TASKS, ...STORE_TASKS, xzBlockTask, digestTask];

export function identify(head: Buffer, path: string, whole?: ByteSource): Format | undefined {
  return FORMATS.find((format) => format.matches(head, path, whole));
}

/** Some formats are known by name. Of a file's several names, this is the first that says the most. */
export function mostTellingName(head: Buffer, paths: readonly string[], whole: ByteSource): string {
  for (const format of paths.length > 1 ? FORMATS : []) {
    const path = paths.find((each) => format.matches(head, each, whole));
    if (path !== undefined) return path;
  }
  return paths[0]!;
}
