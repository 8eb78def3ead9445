// Last week's wheel may still lie beside the new one. It pairs with base's, and the new one would be compared with nothing.
import { type Build, outermostOf } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
import type { FileRecord } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { baseName, containersOf } from '../util/paths.js';
import { withoutNumbers, withoutVersions } from '../util/versions.js';
import type { Diff } from './diff.js';
import { pairByLikeness } from './likeness.js';

const MAX_NAMESAKES = 100;

/** Parts of the two builds that are worth a comparison of their own: new versions of files whose old one is still there. */
export function newcomersOf({ base, head, files, formerFiles }: Diff): { base: Build; head: Build }[] {
  const keyOf = ({ path }: { path: string }): string => withoutNumbers(withoutVersions(path));
  const withCode = new Set(head.outermost);
  const fresh = outermostOf(head.inventory.files).filter(
    (file) => !formerFiles.has(file) && (withCode.has(file) ? file.kind !== 'device' : file.kind === 'package'),
  );
  if (fresh.length === 0) return [];
  const [before, after] = [partsOf(base), partsOf(head)];
  // By where the old one lies now, since base's report may be of a folder with another name.
  const namesakes = groupBy(
    base.outermost.flatMap((item) => (files.has(item) ? { item, path: files.get(item)!.path } : [])),
    keyOf,
  );

  const successions = fresh.flatMap((to) => {
    const candidates = (namesakes.get(keyOf(to)) ?? []).slice(-MAX_NAMESAKES);
    const [old] = pairByLikeness(candidates, [{ item: to, path: to.path }])[0] ?? [];
    if (!old || soVersion(to) < soVersion(old.item)) return [];
    const [was, is] = [before([old.item]), after([to])];
    const isNext = withCode.has(to)
      ? isCopy(is.components, was.components)
      : shapeOf(old.path) === shapeOf(to.path) && hasNamesake(is, was);
    return isNext ? { from: old.item, to } : [];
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

/** The same for two versions, and not for `p-1.0+rocm6.2.whl` and the CPU's `p-1.0.whl`. */
function shapeOf(path: string): string {
  return path.replace(/[\da-f]{6,}|\d+(\.\d+)*/g, '0');
}

/** Whether a package with no GPU code has a file that had some in the other, as a build that fell back to the CPU does. */
function hasNamesake({ inventory }: Build, { components }: Build): boolean {
  const nameOf = ({ path }: FileRecord): string => withoutVersions(baseName(path));
  const names = new Set(components.flatMap(({ files }) => files.map(nameOf)));
  return inventory.files.some((file) => names.has(nameOf(file)));
}

/** Whether they share most of one side's kernels, for the same vendor. */
function isCopy(components: Component[], others: Component[]): boolean {
  const known = new Set(others.flatMap((each) => [...each.kernels().names()]));
  const names = components.flatMap((each) => [...each.kernels().names()]);
  const vendors = new Set(others.flatMap((each) => each.vendors));
  return (
    components.some((each) => each.vendors.some((vendor) => vendors.has(vendor))) &&
    2 * names.filter((name) => known.has(name)).length >= Math.min(names.length, Math.max(1, known.size))
  );
}
