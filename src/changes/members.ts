import type { Build } from '../analysis/build.js';
import type { SizeRow } from '../analysis/size-rows.js';
import type { Diff } from '../compare/types.js';
import { pairByPath } from '../compare/pair-paths.js';

/** A file without GPU code in a package that has some. Either side may lack it. */
export interface MemberSides {
  base?: SizeRow;
  head?: SizeRow;
}

export function pairMembers({ base, head, components, pathNow }: Diff): MemberSides[] {
  // A file that gained or lost all its GPU code is shown as a component.
  const inComponents = new Set(components.flatMap((each) => [...(each.base?.rows ?? []), ...(each.head?.rows ?? [])]));
  const membersOf = ({ rows }: Build): SizeRow[] =>
    rows.filter((row) => row.label === 'member' && !inComponents.has(row));
  const before = membersOf(base);
  const after = membersOf(head);
  // A package may have another name now, so its members are compared under that name.
  const renamed = new Map(before.map((row) => [row, row.path.replace(/^.*(?=!\/)/s, pathNow)]));
  const paired = pairByPath(before, after, { pathOf: (row) => renamed.get(row) ?? row.path });
  return [
    ...before.map((row) => ({ base: row, head: paired.next(row) })),
    ...after.filter((row) => !paired.previous(row)).map((row) => ({ head: row })),
  ];
}
