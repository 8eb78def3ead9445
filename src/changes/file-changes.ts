import type { SizeRow } from '../analysis/size-rows.js';
import type { FileRecord, FileSizes } from '../inventory/inventory.js';
import { type FileChange, isNotable } from '../report/report.js';
import { byText } from '../util/collections.js';
import { type Diff, sidesOf } from '../compare/diff.js';
import type { MemberSides } from './members.js';
import { firstRows, type Ranked } from './ranking.js';

/** Every package and component, and the other members that came, went or changed notably. Largest change first. */
export function fileChanges(diff: Diff, members: MemberSides[]): Ranked<FileChange> & { minor: number } {
  const components = sidesOf(diff).map(({ base, head }) => ({
    path: (head ?? base)!.path,
    deviceCode: true,
    base: base?.sizes,
    head: head?.sizes,
  }));
  const replaced = diff.replaced
    .filter(({ from }) => diff.unread.some(({ own }) => own === from))
    .map(({ to, components: [before] }) => ({
      path: to.path,
      deviceCode: true,
      base: before!.sizes,
      head: plain(to.size),
    }));
  const changed = members.filter(
    ({ base, head, isInKeptPackage }) => isInKeptPackage && base?.installed !== head?.installed,
  );
  const notable = changed.filter(
    ({ base, head }) => !base || !head || isNotable({ base: base.installed, head: head.installed }),
  );
  const sizesOf = (row?: SizeRow): FileSizes | undefined => row && plain(row.installed);
  const { rows, omitted } = firstRows(
    notable.map(({ base, head }) => ({
      path: (head ?? base)!.path,
      deviceCode: false,
      base: sizesOf(base),
      head: sizesOf(head),
    })),
    byChange,
  );
  return {
    rows: [...packageChanges(diff), ...components, ...replaced, ...rows].sort(byChange),
    omitted,
    minor: changed.length - notable.length,
  };
}

function packageChanges({ base, head, files, replaced }: Diff): FileChange[] {
  const successors = new Map([...files, ...replaced.map(({ from, to }) => [from, to] as const)]);
  const rows = new Map<FileRecord, FileChange>();
  for (const [file, sizes] of head.packages) rows.set(file, { path: file.path, deviceCode: true, head: sizes });
  for (const [from, to] of files) if (rows.has(to)) rows.get(to)!.base = base.packages.get(from) ?? plain(from.size);
  for (const [from, sizes] of base.packages) {
    const to = successors.get(from);
    if (!to || !rows.has(to))
      rows.set(from, { path: (to ?? from).path, deviceCode: true, base: sizes, head: to && plain(to.size) });
  }
  return [...rows.values()];
}

function byChange(a: FileChange, b: FileChange): number {
  const change = ({ base, head }: FileChange): number => Math.abs((head?.size ?? 0) - (base?.size ?? 0));
  return change(b) - change(a) || byText(a.path, b.path);
}

function plain(size: number): FileSizes {
  return { size, stored: 0, unpacked: 0 };
}
