import type { Build } from '../analysis/build.js';
import type { SizeRow } from '../analysis/size-rows.js';
import type { Diff } from '../compare/types.js';
import { pairByPath } from '../compare/pair-paths.js';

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
