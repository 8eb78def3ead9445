// Components between which code has moved are compared as one, so that the move is neither a removal nor an addition.
import { type Component, isOrphan, joined } from '../analysis/component.js';
import { TRAITS } from '../inventory/code.js';
import { entryOf, groupBy, once } from '../util/collections.js';
import type { ComponentPair, Sides } from './diff.js';
import { pairKernels } from './pair-kernels.js';
import { plainNameOf } from './renames.js';

export interface Group extends Sides {
  /** The components that it joins. Most groups have just one pair, or one component that came or went. */
  parts: (Sides | ComponentPair)[];
  /** Absent unless both sides have something. */
  pair?: ComponentPair;
}

export function groupsOf(sides: (Sides | ComponentPair)[]): Group[] {
  const leaders = new Map<Sides, Sides>();
  const leaderOf = (part: Sides): Sides => {
    let leader = part;
    while (leaders.has(leader)) leader = leaders.get(leader)!;
    if (leader !== part) leaders.set(part, leader);
    return leader;
  };
  const departures = new Map<string, Sides[]>();
  for (const part of sides.length > 1 ? sides : []) {
    if (part.base?.traits.isFolder !== false) continue;
    for (const mark of marksOnlyIn(part.base, part.head)) entryOf(departures, mark, () => []).push(part);
  }
  for (const part of departures.size > 0 ? sides : []) {
    for (const mark of part.head && !isOrphan(part.head) ? marksOnlyIn(part.head, part.base) : []) {
      const sources = departures.get(mark) ?? [];
      for (const source of sources)
        if (leaderOf(source) !== leaderOf(part)) leaders.set(leaderOf(source), leaderOf(part));
      // They are one group now, so one of them stands for all.
      sources.splice(1);
    }
  }
  return [...groupBy(sides, leaderOf).values()].map(groupOf);
}

/** The name, with and without parameters, and the code of each kernel that only this side has. Each shows where it went. */
function* marksOnlyIn(component: Component, other: Component | undefined): Generator<string> {
  const kernels = component.kernels();
  for (const name of kernels.names()) {
    if (other?.kernels().has(name)) continue;
    yield name;
    const plain = plainNameOf(name);
    if (plain) yield `${plain}(…)`;
    for (const { target, digest, traits } of kernels.get(name))
      if (digest !== undefined && !(traits & TRAITS.hollow)) yield `${target} ${digest}`;
  }
}

function groupOf(parts: Group['parts']): Group {
  const [first] = parts as [Sides | ComponentPair];
  if (parts.length === 1)
    return { base: first.base, head: first.head, parts, pair: 'paired' in first ? first : undefined };
  const [base, head] = (['base', 'head'] as const).map((side) => joined(parts.flatMap((part) => part[side] ?? []))) as [
    Component,
    Component,
  ];
  const paired = parts.flatMap((part) => ('paired' in part ? part.paired : []));
  return {
    base,
    head,
    parts,
    pair: { base, head, paired, baseOnly: [], headOnly: [], kernels: once(() => pairKernels(base, head)) },
  };
}
