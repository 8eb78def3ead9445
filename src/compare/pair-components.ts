import type { Component } from '../analysis/component.js';
import type { FileRecord } from '../inventory/inventory.js';
import { withoutTags } from '../targets/tags.js';
import { groupBy, maxBy } from '../util/collections.js';
import { pairByPath } from './pair-paths.js';

/** Base to head. Each step works on what the steps before it have left. */
export function pairComponents(
  base: Component[],
  head: Component[],
  files: Map<FileRecord, FileRecord>,
): Map<Component, Component> {
  const pairs = new Map<Component, Component>();
  const taken = new Set<Component>();
  const pair = (from: Component, to: Component | undefined): void => {
    if (!to || taken.has(to)) return;
    pairs.set(from, to);
    taken.add(to);
  };
  const left = (): [Component[], Component[]] => [
    base.filter((each) => !pairs.has(each)),
    head.filter((each) => !taken.has(each)),
  ];

  // A library is the one that its file has become.
  const byFile = new Map(
    head.flatMap((each) => (each.members ?? [each]).flatMap(({ own }) => (own ? [[own, each] as const] : []))),
  );
  for (const each of base) if (each.own) pair(each, byFile.get(files.get(each.own)!));

  // What is no single file goes by its path. Archives that are left without their library do not stand in for it.
  for (const [kind, group] of groupBy(
    left()[0].filter(({ own }) => !own),
    kindOf,
  )) {
    const others = left()[1].filter((each) => kindOf(each) === kind);
    for (const [from, to] of pairByPath(group, others)) pair(from, to);
  }

  // Under a new path, it is the component that most of its files went to.
  const holders = new Map(left()[1].flatMap((each) => each.files.map((file) => [file, each])));
  for (const each of left()[0].filter(({ own, sharedFiles }) => !own && !sharedFiles)) {
    const votes = groupBy(each.files, (file) => holders.get(files.get(file)!));
    const candidates = [...votes].filter(([other]) => other && !taken.has(other) && kindOf(other) === kindOf(each));
    pair(each, maxBy(candidates, ([, voters]) => voters.length)?.[0]);
  }

  // Libraries for one GPU each may be replaced by one for other GPUs, or for all.
  const untagged = ({ path }: Component): string => withoutTags(path.replaceAll('*', 'gfx900'));
  const [before, after] = left().map((side) => side.filter(({ traits }) => !traits.isFolder)) as [
    Component[],
    Component[],
  ];
  for (const [from, to] of pairByPath(before, after, { pathOf: untagged, isSame: () => false })) {
    if (untagged(from) !== from.path || untagged(to) !== to.path) pair(from, to);
  }
  return pairs;
}

function kindOf({ traits }: Component): string {
  return `${traits.isFolder} ${traits.demand}`;
}
