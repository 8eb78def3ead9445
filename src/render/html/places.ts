// Sorts the size rows of both sides into places, and splits the code in each by kernel.
import type { Component } from '../../build/component.js';
import type { SizeLabel, SizeRow } from '../../build/size-rows.js';
import type { Unit } from '../../build/unit.js';
import type { ComponentPair, Sides } from '../../compare/diff.js';
import type { Bundle } from '../../inventory/code.js';
import { stableNames } from '../../inventory/kernel-names.js';
import type { Change } from '../../report/report.js';
import type { Outcome } from '../../rules/outcome.js';
import { entryOf, groupBy, memoised, sum } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import type { Labels } from './labels.js';
import type { Place } from './page-data.js';
import { kernelPairsIn } from './ranking.js';

type Side = keyof Change;
type Rows = Record<Side, SizeRow[]>;
type Address = Pick<Place, 'target' | 'group' | 'file'>;
type Split = (row: SizeRow, side: Side) => Iterable<[label: number, bytes: number]>;

const SIDES = ['base', 'head'] as const;

export function placesOf({ build, diff }: Outcome, sides: Sides[], rest: number, labels: Labels): Place[] {
  // A file that is left of one component may be part of another, and is counted once.
  const counted = new Set(diff?.unread.flatMap(({ rows }) => rows));
  const take = (rows: SizeRow[] = []): SizeRow[] => rows.filter((row) => !counted.has(row) && counted.add(row));
  const newPaths = new Map([...(diff?.files ?? [])].map(([from, to]) => [from.path, to.path]));

  const places = (component: number, pair: Sides, rows: Rows): Place[] => {
    const split = splitter(pair, rows, labels);
    const fileOf = fileNamer(pair, newPaths);
    const found = new Map<string, { address: Address; own: Rows }>();
    for (const side of SIDES) {
      for (const row of rows[side]) {
        const address = { target: row.target ?? '', group: row.group ?? '', file: fileOf(row, side) };
        const key = Object.values(address).join('\0');
        entryOf(found, key, () => ({ address, own: { base: [], head: [] } })).own[side].push(row);
      }
    }
    return [...found.values()].map(({ address, own }) => ({ component, ...address, ...sizesOf(own, split) }));
  };
  return [
    ...sides.flatMap((pair, index) =>
      places(index, pair, { base: take(pair.base?.rows), head: take(pair.head?.rows) }),
    ),
    ...places(rest, {}, { base: take(diff?.base.rows), head: take(build.rows) }),
  ];
}

function sizesOf(rows: Rows, split: Split): Pick<Place, 'scale' | 'label' | 'base' | 'head'> {
  const sizes = new Map<number, Change>();
  const scale = { base: 1, head: 1 };
  for (const side of SIDES) {
    for (const row of rows[side])
      for (const [label, bytes] of split(row, side)) entryOf(sizes, label, () => ({ base: 0, head: 0 }))[side] += bytes;
    const images = rows[side].filter(({ origin }) => origin);
    scale[side] = sum(images, ({ installed }) => installed) / sum(images, ({ unpacked }) => unpacked) || 1;
  }
  const label = [...sizes.keys()].sort((a, b) => a - b);
  const column = (side: Side): number[] => label.map((each) => Math.round(sizes.get(each)![side]));
  return { scale, label, base: column('base'), head: column('head') };
}

/** What base has goes by the name of what it became, so that a new version number is no change. */
function fileNamer(pair: Sides | ComponentPair, newPaths: Map<string, string>): (row: SizeRow, side: Side) => string {
  const component = pair.head ?? pair.base;
  const successors = new Map('paired' in pair ? pair.paired : []);
  const sourceOf = (unit: Unit): string | undefined => {
    const { sources } = successors.get(unit) ?? unit;
    return sources.length === 1 && !component?.traits.isFolder ? sources[0] : undefined;
  };
  return ({ path, origin }, side) =>
    (origin && sourceOf(origin.unit)) ?? pathWithin(component, (side === 'base' && newPaths.get(path)) || path);
}

function pathWithin(component: Component | undefined, path: string): string {
  if (!component) return path.replace(/^.*?!\//, '');
  return path.startsWith(`${component.path}/`) ? path.slice(component.path.length + 1) : baseName(path);
}

/** A renamed kernel goes by its new name on both sides, which nets it out. */
function splitter(pair: Sides, rows: Rows, labels: Labels): Split {
  const newNames = kernelPairsIn(pair)?.newNames;
  const kernelLabels = (renames?: Map<string, string>): ((bundle: Bundle) => number[]) =>
    memoised((bundle) => stableNames(bundle).map((name) => labels.ofKernel(renames?.get(name) ?? name)));
  const labelsIn = { base: kernelLabels(newNames), head: kernelLabels() };
  const mergedFor = mergedParts(rows);

  return function* ({ label, target, origin, unpacked, installed }, side) {
    if (!origin) return yield [labels.ofPart(label), installed];
    if (mergedFor(target).includes(label)) return yield [labels.ofPart('kernels'), unpacked];
    let left = unpacked;
    const { kernels, parts } = origin.image;
    // Kernels of no size have no row of their own, and must still be found.
    if (kernels && label === (parts.kernels > 0 ? 'kernels' : 'metadata') && mergedFor(target).length === 0) {
      const own = labelsIn[side](origin.bundle);
      for (const [row, size] of kernels.size.entries()) {
        const bytes = Math.min(size, left);
        left -= bytes;
        yield [own[kernels.name[row]!]!, bytes];
      }
    }
    if (left > 0) yield [labels.ofPart(label), left];
  };
}

/** A scan without kernels labels its bytes differently, and against it every kernel would seem to have come or gone. */
function mergedParts(rows: Rows): (target: string | undefined) => SizeLabel[] {
  const sides = SIDES.map((side) => groupBy(rows[side], ({ origin }) => origin?.image.target));
  return memoised((target) => {
    const hides = sides.flatMap((side) => (side.get(target)?.length ? [hidesKernels(side.get(target)!)] : []));
    if (!hides.includes(true)) return [];
    return hides.includes(false) ? ['kernels', 'shared', 'metadata', 'other'] : ['kernels', 'shared'];
  });
}

function hidesKernels(rows: SizeRow[]): boolean {
  const images = rows.map(({ origin }) => origin!.image);
  return images.some(({ kernelCount }) => kernelCount !== 0) && images.every(({ kernels }) => !kernels);
}
