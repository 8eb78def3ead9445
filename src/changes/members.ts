import type { Build } from '../analysis/build.js';
import { hidesCode } from '../analysis/damage.js';
import type { SizeRow } from '../analysis/size-rows.js';
import { containersOf } from '../util/paths.js';
import type { Diff } from '../compare/diff.js';
import { pairByPath } from '../compare/pair-paths.js';

/** A file without GPU code in a package that has some, on either side or on both. */
export interface MemberSides {
  base?: SizeRow;
  head?: SizeRow;
  /** Its package is on both sides and could be read, so the member's coming or going is news by itself. */
  isInKeptPackage: boolean;
}

export function pairMembers({ base, head, files, pairs }: Diff): MemberSides[] {
  const kept = [...files].filter(([from, to]) => from.kind === 'package' && !hidesCode(from) && !hidesCode(to));
  // A file that gained or lost all its GPU code is shown as a component.
  const withCode = new Set(head.counted);
  const shownElsewhere = new Set([
    ...pairs.flatMap((pair) => pair.head.rows),
    ...rowsAt(
      base,
      [...files].filter(([, to]) => withCode.has(to)).map(([from]) => from.path),
    ),
  ]);
  const [before, after] = [base, head].map(({ rows }) =>
    rows.filter((row) => row.label === 'member' && !shownElsewhere.has(row)),
  ) as [SizeRow[], SizeRow[]];

  const [basePackages, headPackages] = [0, 1].map((side) => new Set(kept.map((pair) => pair[side]!.path)));
  const isIn = (packages: Set<string>, { path }: SizeRow): boolean => packages.has(containersOf(path)[0] ?? '');
  const paired = pairByPath(before, after);
  const taken = new Set(paired.values());
  return [
    ...before.map((row) => ({ base: row, head: paired.get(row), isInKeptPackage: isIn(basePackages!, row) })),
    ...after.filter((row) => !taken.has(row)).map((row) => ({ head: row, isInKeptPackage: isIn(headPackages!, row) })),
  ];
}

function rowsAt({ rows }: Build, paths: string[]): SizeRow[] {
  const wanted = new Set(paths);
  return rows.filter(({ path }) => wanted.has(path));
}
