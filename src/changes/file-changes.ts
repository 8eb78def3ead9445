import type { Build } from '../analysis/build.js';
import { hidesCode } from '../analysis/damage.js';
import type { SizeRow } from '../analysis/size-rows.js';
import { pairByPath } from '../compare/pair-paths.js';
import type { Diff } from '../compare/types.js';
import type { FileRecord, FileSizes } from '../inventory/inventory.js';
import { type FileChange, isNotable } from '../report/report.js';
import { byText } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import { firstRows, type Ranked } from './ranking.js';

/** The size on base and on head of a packaged file that has no GPU code. Either build may lack the file. */
export interface MemberSides {
  base?: SizeRow;
  head?: SizeRow;
}

export function pairMembers({ base, head, components, pathNow }: Diff): MemberSides[] {
  // A file that gained or lost all its GPU code is left out here, because it is shown as a component.
  const inComponents = new Set(components.flatMap((each) => [...(each.base?.rows ?? []), ...(each.head?.rows ?? [])]));
  const membersOf = ({ rows }: Build): SizeRow[] =>
    rows.filter((row) => row.label === 'member' && !inComponents.has(row));
  const before = membersOf(base);
  const after = membersOf(head);
  // Base's files are matched under their package's name in the head, which may have a new version number.
  const renamed = new Map(before.map((row) => [row, row.path.replace(/^.*(?=!\/)/s, pathNow)]));
  const paired = pairByPath(before, after, { pathOf: (row) => renamed.get(row) ?? row.path });
  return [
    ...before.map((row) => ({ base: row, head: paired.next(row) })),
    ...after.filter((row) => !paired.previous(row)).map((row) => ({ head: row })),
  ];
}

/** Lists size changes, largest first: every package and component, and other files that came, went or changed much. */
export function fileChanges(diff: Diff, members: MemberSides[]): Ranked<FileChange> & { minor: number } {
  const components = diff.components.flatMap(({ state, base, head }): FileChange[] => {
    if (state !== 'unreadable')
      return [{ path: (head ?? base).path, deviceCode: true, base: base?.sizes, head: head?.sizes }];
    const file = base.own && diff.files.next(base.own);
    return file ? [{ path: file.path, deviceCode: true, base: base.sizes, head: plain(file.size) }] : [];
  });
  // Files inside a new, removed or unreadable package are not listed, since the package's own row covers them.
  const kept = [...diff.files].filter((pair) => !pair.some(hidesCode)).flat();
  const keptPaths = new Set(kept.map(({ path }) => path));
  const changed = members.filter(
    ({ base, head }) => base?.installed !== head?.installed && keptPaths.has(containerOf((base ?? head)!.path) ?? ''),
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
    rows: [...packageChanges(diff), ...components, ...rows].sort(byChange),
    omitted,
    minor: changed.length - notable.length,
  };
}

function packageChanges({ base, head, files }: Diff): FileChange[] {
  const rows = new Map<FileRecord, FileChange>();
  for (const [file, sizes] of head.packages) rows.set(file, { path: file.path, deviceCode: true, head: sizes });
  for (const [from, to] of files) if (rows.has(to)) rows.get(to)!.base = base.packages.get(from) ?? plain(from.size);
  for (const [from, sizes] of base.packages) {
    const to = files.next(from);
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
