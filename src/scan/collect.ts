import {
  containerImagesIn,
  type FileRecord,
  hasGpuCode,
  type Inventory,
  isInImage,
  type Link,
} from '../inventory/inventory.js';
import type { FaultRule } from '../names/rules.js';
import { byText, groupBy } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { baseName } from '../util/paths.js';
import { uniqueNamer } from '../util/unique-names.js';
import { type FileEntry, someRecord, type TreeEntry } from './entries.js';

/** The names that a kernel store's loader may ask for. A link from or to one matters even if its file is no binary. */
const STORE_FILE_NAME =
  /(\.(co|hsaco|dat|kpack|aks2|kdb)|Library[^/]*\.yaml|kernel_cache\.db)(\.(zlib|zstd?|gz|bz2|xz))?$/;

/** They are few and fixed, so that the archives of a whole distribution make few notices. */
const UNREAD_ARCHIVES: Partial<Record<FaultRule, string>> = {
  'corrupt-file': 'a damaged archive in a container image',
  'unsupported-format': 'an archive of an unsupported form in a container image',
  'limit-exceeded': 'an archive past a limit in a container image',
};

const TEST_DATA = /\/(test[-_]?data|fixtures|tests?\/(data|Inputs))\//;

/** Gives each entry its report path. `others` are the files on disk that have no record. */
export function collect(
  entries: TreeEntry[],
  isExcluded: (path: string) => boolean,
): Inventory & { others: [string, number][] } {
  const files: FileRecord[] = [];
  const links: Link[] = [];

  /** Gives the name and size of each file that has no record. `image` is the path of a container image around them. */
  const visit = (members: TreeEntry[], prefix: string, image?: string): [string, number][] => {
    const claim = uniqueNamer();
    const others: [string, number][] = [];
    for (const entry of members) {
      if (entry.type !== 'file') continue;
      const name = claim(entry.name);
      const path = prefix + name;
      if (isExcluded(path)) continue;
      if (entry.stop) throw new UserError(`${path}: ${entry.stop.message}`);
      if (!entry.record) {
        others.push([name, entry.size]);
        continue;
      }
      const record = { ...(image ? excused(entry, entry.record, path.slice(image.length)) : entry.record), path };
      const otherMembers = visit(
        entry.members ?? [],
        `${path}!/`,
        image ?? (record.form === 'image' ? path : undefined),
      );
      files.push(otherMembers.length > 0 ? { ...record, otherMembers } : record);
    }
    for (const link of linksAmong(members, prefix)) if (!isExcluded(link.path)) links.push(link);
    return others.sort(([a], [b]) => byText(a, b));
  };

  const others = visit(entries, '');
  forgetUnusedLibraries(files, links);
  const byPath = (a: { path: string }, b: { path: string }): number => byText(a.path, b.path);
  return { files: files.sort(byPath), ...(links.length > 0 && { links: links.sort(byPath) }), others };
}

/** A container image has thousands of libraries. Only those that its files with GPU code load can matter later. */
function forgetUnusedLibraries(files: FileRecord[], links: Link[]): void {
  const images = containerImagesIn(files);
  if (images.size === 0) return;
  const byPath = new Map(files.map((file) => [file.path, file]));
  const byName = groupBy([...files.map(({ path }) => ({ path, to: path })), ...links], ({ path }) => baseName(path));
  const used = new Set(files.filter(hasGpuCode));
  for (const { linking } of used)
    for (const { to = '' } of linking?.needed.flatMap((name) => byName.get(name) ?? []) ?? [])
      if (byPath.has(to)) used.add(byPath.get(to)!);
  for (const file of files) if (!used.has(file) && isInImage(file.path, images)) delete file.linking;
}

function* linksAmong(members: TreeEntry[], prefix: string): Generator<Link> {
  const plain = new Set(members.flatMap((entry) => (entry.type === 'file' && !entry.record ? [entry.name] : [])));
  for (const entry of members) {
    if (entry.type !== 'link' || entry.to === entry.name) continue;
    const { name, to } = entry;
    if (to === undefined) yield { path: prefix + name };
    else if (!plain.has(to) || STORE_FILE_NAME.test(name) || STORE_FILE_NAME.test(to))
      yield { path: prefix + name, to: to === '' ? prefix.slice(0, -1) || '.' : prefix + to };
  }
}

/**
 * An image holds a whole distribution, with files that are broken on purpose. So a fault in an archive or in test
 * data counts only if the file shows device code.
 */
function excused(entry: FileEntry, record: FileRecord, path: string): FileRecord {
  const { faults, ...rest } = record;
  if (!faults || someRecord(entry, hasGpuCode)) return record;
  const isArchive = entry.unopened || record.kind === 'package' || record.kind === 'archive';
  const isTestProgram = (record.kind === 'linked' || record.kind === 'object') && TEST_DATA.test(path);
  const unread = isArchive
    ? UNREAD_ARCHIVES[faults[0]!.rule]
    : isTestProgram && 'damaged test data in a container image';
  return unread ? { ...rest, unread } : record;
}
