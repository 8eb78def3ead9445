// What 1.0.0 could not see must not look like growth, a loss or a new finding. So its scan is given the benefit of
// the doubt: whatever it is silent on is taken to have been as it is in the head.
import type { FileRecord, Inventory } from '../../inventory/inventory.js';
import { byText } from '../../util/collections.js';
import { containerOf, containersOf } from '../../util/paths.js';
import { pairFiles } from '../pair-files.js';
import { withNewFacts, withTargetOfFolder } from './facts.js';
import { withImagesFlattened } from './images.js';

export function completeOlderBase(base: Inventory, head: Inventory): Inventory {
  const files = withImagesFlattened(base.files, head.files);
  const pairs = pairFiles(files, head.files);
  const predecessors = new Map([...pairs].map(([from, to]) => [to.path, from]));

  const unopened = head.files.filter((file) => wasUnopened(file, predecessors.get(file.path)));
  const isBorrowed = within(unopened);
  const isSuperseded = within(unopened.flatMap(({ path }) => predecessors.get(path) ?? []));
  // It took rocFFT's cache for a file of no interest: on disk it has no record, and in a package it is one of the rest.
  const caches = head.files
    .filter((file) => file.database === 'rocfft' && !isBorrowed(file))
    .map((file) => {
      const container = containerOf(file.path) ?? '';
      return { ...file, path: (predecessors.get(container)?.path ?? container) + file.path.slice(container.length) };
    });
  const isCache = (path: string): boolean => caches.some((cache) => cache.path === path);

  const completed = files
    .filter((file) => !isSuperseded(file))
    .map((file) => (pairs.has(file) ? withNewFacts(file, pairs.get(file)!) : withTargetOfFolder(file)))
    .map((file) => ({
      ...file,
      otherMembers: file.otherMembers?.filter(([name]) => !isCache(`${file.path}!/${name}`)),
    }));
  const all = [...completed, ...caches, ...head.files.filter(isBorrowed)];
  return { links: head.links, files: all.sort((a, b) => byText(a.path, b.path)) };
}

/** A package of a form that 1.0.0 passed over, refused, or took for damaged although it is unchanged. */
function wasUnopened(file: FileRecord, old: FileRecord | undefined): boolean {
  if (file.form === 'prefixed-zip') return true;
  if (file.kind !== 'package' || file.faults || !old?.faults) return false;
  return old.size === file.size || old.faults.some(({ rule }) => rule === 'unsupported-format');
}

/** Tests for these files and all that is in them. */
function within(files: FileRecord[]): (file: FileRecord) => boolean {
  const paths = new Set(files.map(({ path }) => path));
  return ({ path }) => [path, ...containersOf(path)].some((each) => paths.has(each));
}
