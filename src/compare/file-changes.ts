import { byText } from '../util/collections.js';
import { componentsOf, hidesCode } from '../build/components.js';
import type { FileRecord } from '../inventory/inventory.js';
import { containersOf } from '../util/paths.js';
import type { FileChange, FileSizes } from '../report/report.js';
import { componentSizes, isNotable, packageSizes } from '../build/sizes.js';
import { MAX_ROWS } from './kernel-changes.js';
import { pairByPath } from './pair-paths.js';
import { type Pairing, sidesOf } from './pairing.js';

interface Member {
  path: string;
  size: number;
}

export function fileChanges(pairing: Pairing): FileChange[] {
  const rows: FileChange[] = [
    ...packageChanges(pairing),
    ...sidesOf(pairing).map(({ base, head }) => ({
      path: (head ?? base)!.path,
      deviceCode: true,
      base: base && componentSizes(base),
      head: head && componentSizes(head),
    })),
    ...memberChanges(pairing).sort(byChange).slice(0, MAX_ROWS),
  ];
  return rows.sort(byChange);
}

function byChange(a: FileChange, b: FileChange): number {
  const change = ({ base, head }: FileChange): number => Math.abs((head?.size ?? 0) - (base?.size ?? 0));
  return change(b) - change(a) || byText(a.path, b.path);
}

function packageChanges({ base, head, files }: Pairing): FileChange[] {
  const [before, after] = [packageSizes(base), packageSizes(head)];
  const rows = new Map(
    [...after].map(([file, sizes]): [FileRecord, FileChange] => [
      file,
      { path: file.path, deviceCode: true, head: sizes },
    ]),
  );
  for (const [from, to] of files) if (rows.has(to)) rows.get(to)!.base = before.get(from) ?? sizesOf(from);
  for (const [from, sizes] of before) {
    const to = files.get(from);
    if (!to || !rows.has(to))
      rows.set(from, { path: (to ?? from).path, deviceCode: true, base: sizes, head: to && sizesOf(to) });
  }
  return [...rows.values()];
}

/** Members without device code that came, went or changed notably, in packages that both sides have and could read. */
function memberChanges({ base, head, files, pairs }: Pairing): FileChange[] {
  const packages = [...files].filter(([from, to]) => from.kind === 'package' && !hidesCode(from) && !hidesCode(to));
  const emptied = pairs.flatMap((pair) => pair.head.files);
  const gained = new Set(componentsOf(head).flatMap((component) => component.files));
  const before = plainMembers(
    base,
    new Set(packages.map(([from]) => from.path)),
    [...files].filter(([, to]) => gained.has(to)).map(([from]) => from),
  );
  const after = plainMembers(head, new Set(packages.map(([, to]) => to.path)), emptied);

  const paired = pairByPath(before, after);
  const kept = new Set(paired.values());
  const row = (from?: Member, to?: Member): FileChange => ({
    path: (to ?? from)!.path,
    deviceCode: false,
    base: from && sizesOf(from),
    head: to && sizesOf(to),
  });
  return [
    ...[...paired]
      .filter(([from, to]) => isNotable({ base: from.size, head: to.size }))
      .map(([from, to]) => row(from, to)),
    ...before.filter((member) => !paired.has(member)).map((member) => row(member)),
    ...after.filter((member) => !kept.has(member)).map((member) => row(undefined, member)),
  ];
}

function plainMembers(files: FileRecord[], packages: Set<string>, shownElsewhere: FileRecord[]): Member[] {
  const withCode = new Set([...componentsOf(files).flatMap((component) => component.files), ...shownElsewhere]);
  const holders = new Set([...withCode].flatMap(({ path }) => containersOf(path)));
  return files.flatMap((file): Member[] => {
    if (packages.has(file.path))
      return (file.otherMembers ?? []).map(([name, size]) => ({ path: `${file.path}!/${name}`, size }));
    const isPlain = packages.has(containersOf(file.path)[0] ?? '') && !withCode.has(file) && !holders.has(file.path);
    return isPlain ? [file] : [];
  });
}

function sizesOf({ size }: Member): FileSizes {
  return { size, stored: 0, unpacked: 0 };
}
