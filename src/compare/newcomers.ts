// Last week's wheel may still lie beside the new one. It pairs with base's, and the new one would be compared with nothing.
import type { Build } from '../build/build.js';
import type { Component } from '../build/component.js';
import type { FileRecord } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
import { withoutNumbers, withoutVersions } from '../util/versions.js';
import type { Diff } from './diff.js';
import { pairByLikeness } from './likeness.js';

const MAX_NAMESAKES = 100;

/** Parts of the two builds that are worth a comparison of their own: new versions of files whose old one is still there. */
export function newcomersOf({ base, head, files, added }: Diff): { base: Build; head: Build }[] {
  const paired = new Set(files.values());
  const keyOf = ({ path }: FileRecord): string => withoutNumbers(withoutVersions(path));
  const fresh = added.length > 0 ? head.outermost.filter((file) => !paired.has(file) && file.kind !== 'device') : [];
  if (fresh.length === 0) return [];
  const [before, after] = [partsOf(base), partsOf(head)];
  const namesakes = groupBy(
    base.outermost.filter((file) => files.has(file)),
    keyOf,
  );

  const successions = fresh.flatMap((to) => {
    const candidates = (namesakes.get(keyOf(to)) ?? [])
      .slice(-MAX_NAMESAKES)
      .map((item) => ({ item, path: item.path }));
    const from = pairByLikeness(candidates, [{ item: to, path: to.path }])[0]?.[0].item;
    return from && soVersion(to) >= soVersion(from) && isCopy(after([to]).components, before([from]).components)
      ? { from, to }
      : [];
  });
  // Two newcomers of one file are alternatives, so each gets a round of its own.
  const turns = [...groupBy(successions, ({ from }) => from).values()].flatMap((own) =>
    own.map((each, turn) => ({ ...each, turn })),
  );
  return [...groupBy(turns, ({ turn }) => turn).values()].map((round) => ({
    base: before(round.map(({ from }) => from)),
    head: after(round.map(({ to }) => to)),
  }));
}

/** Gives the part of a build that is in some of its outermost files. */
function partsOf(build: Build): (outermost: FileRecord[]) => Build {
  const outer = ({ path }: { path: string }): string => containersOf(path).at(-1) ?? path;
  const [components, files] = [groupBy(build.components, outer), groupBy(build.inventory.files, outer)];
  return (outermost) => {
    const own = outermost.flatMap((each) => files.get(outer(each)) ?? []);
    const inventory = { files: own };
    return {
      ...build,
      inventory,
      counted: own,
      outermost,
      components: outermost.flatMap((each) => components.get(outer(each)) ?? []),
    };
  };
}

/** An older version of a library is kept for old programs, and replaces nothing. */
function soVersion({ path }: FileRecord): number {
  return Number(/\.so\.(\d+)[.\d]*$/.exec(path)?.[1] ?? 0);
}

/** Whether most of their kernels are the others' too, and for the same vendor. */
function isCopy(components: Component[], others: Component[]): boolean {
  const known = new Set(others.flatMap((each) => [...each.kernels().names()]));
  const names = components.flatMap((each) => [...each.kernels().names()]);
  const vendors = new Set(others.flatMap((each) => each.vendors));
  return (
    components.some((each) => each.vendors.some((vendor) => vendors.has(vendor))) &&
    2 * names.filter((name) => known.has(name)).length >= names.length
  );
}
