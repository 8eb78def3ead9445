import { hidesCode } from '../analysis/damage.js';
import type { SizeRow } from '../analysis/size-rows.js';
import { containersOf } from '../util/paths.js';
import type { Diff } from '../compare/types.js';
import { pairByPath } from '../compare/pair-paths.js';

/** A file without GPU code in a package that has some, on either side or on both. */
export interface MemberSides {
  base?: SizeRow;
  head?: SizeRow;
  /** Its package is on both sides and could be read, so the member's coming or going is news by itself. */
  isInKeptPackage: boolean;
}

export function pairMembers({ base, head, files, components }: Diff): MemberSides[] {
  const kept = [...files].filter(([from, to]) => from.kind === 'package' && !hidesCode(from) && !hidesCode(to));
  // A file that gained or lost all its GPU code is shown as a component.
  const shownElsewhere = new Set(
    components.flatMap((each) => [...(each.base?.rows ?? []), ...(each.head?.rows ?? [])]),
  );
  const [before, after] = [base, head].map(({ rows }) =>
    rows.filter((row) => row.label === 'member' && !shownElsewhere.has(row)),
  ) as [SizeRow[], SizeRow[]];

  const [basePackages, headPackages] = [0, 1].map((side) => new Set(kept.map((pair) => pair[side]!.path)));
  const isIn = (packages: Set<string>, { path }: SizeRow): boolean => packages.has(containersOf(path)[0] ?? '');
  const paired = pairByPath(before, after);
  return [
    ...before.map((row) => ({ base: row, head: paired.next(row), isInKeptPackage: isIn(basePackages!, row) })),
    ...after
      .filter((row) => !paired.previous(row))
      .map((row) => ({ head: row, isInKeptPackage: isIn(headPackages!, row) })),
  ];
}
