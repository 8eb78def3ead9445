// Adds up the bytes of base and head by component, target and file for the size map, and splits each sum by kernel.
import type { Component } from '../../analysis/component.js';
import type { SizeLabel, SizeRow } from '../../analysis/size-rows.js';
import type { Unit } from '../../analysis/unit.js';
import type { Rows, Side } from '../../changes/causes/size-change.js';
import { differencesIn } from '../../changes/code-differences.js';
import type { ComponentSides, Diff } from '../../compare/types.js';
import type { Bundle } from '../../inventory/code.js';
import { stableNames } from '../../inventory/kernel-names.js';
import type { Outcome } from '../../judge/outcome.js';
import type { Change } from '../../report/report.js';
import { entryOf, groupBy, memoised } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import type { Labels } from './labels.js';
import type { MapPlace } from './page-data.js';

type Split = (row: SizeRow, side: Side) => Iterable<[label: number, bytes: number]>;

/** The running totals for one file and target, from which a `Place` is made. */
interface Filling extends Pick<MapPlace, 'component' | 'target' | 'group' | 'file'> {
  sizes: Map<number, Change>;
  /** The size of the file's images for this target, unpacked and as installed. */
  unpacked: Change;
  installed: Change;
}

const SIDES = ['base', 'head'] as const;

export function placesOf({ build, diff }: Outcome, sides: ComponentSides[], labels: Labels): MapPlace[] {
  // Two components can share a file, whose bytes must count once. A component that cannot be read is left out.
  const counted = new Set(diff?.components.flatMap(({ state, base }) => (state === 'unreadable' ? base.rows : [])));
  const take = (rows: SizeRow[] = []): SizeRow[] => rows.filter((row) => !counted.has(row) && counted.add(row));
  const places = new Map<string, Filling>();
  const placeAt = (component: number, file: string, { target = '', group = '' }: SizeRow): Filling =>
    entryOf(places, [component, target, group, file].join('\0'), () => ({
      component,
      target,
      group,
      file,
      sizes: new Map(),
      unpacked: { base: 0, head: 0 },
      installed: { base: 0, head: 0 },
    }));

  const fill = (component: number, pair: ComponentSides, rows: Rows): void => {
    const [split, fileOf] = [splitter(pair.kernels?.().newNames, rows, labels), fileNamer(pair, diff)];
    for (const side of SIDES) {
      for (const row of rows[side]) {
        const place = placeAt(component, fileOf(row, side), row);
        for (const [label, bytes] of split(row, side)) {
          entryOf(place.sizes, label, () => ({ base: 0, head: 0 }))[side] += bytes;
          if (!row.origin || bytes === 0) continue;
          place.unpacked[side] += bytes;
          place.installed[side] += (bytes * row.installed) / row.unpacked;
        }
      }
    }
  };
  sides.forEach((pair, index) => fill(index, pair, { base: take(pair.base?.rows), head: take(pair.head?.rows) }));
  fill(sides.length, {}, { base: take(diff?.base.rows), head: take(build.rows) });

  const changed = changedLabels(diff, labels);
  const paths = sides.map(({ base, head }) => (head ?? base)!.path);
  return [...places.values()]
    .filter(({ sizes }) => sizes.size > 0)
    .map((place) => finished(place, changed.get(`${paths[place.component]}\0${place.target}`)));
}

function finished({ sizes, unpacked, installed, ...address }: Filling, changed?: Map<number, boolean>): MapPlace {
  const label = [...sizes.keys()].sort((a, b) => a - b);
  const column = (side: Side): number[] => label.map((each) => Math.round(sizes.get(each)![side]));
  const scale = { base: installed.base / unpacked.base || 1, head: installed.head / unpacked.head || 1 };
  return {
    ...address,
    scale,
    label,
    base: column('base'),
    head: column('head'),
    changed: changed && label.filter((each) => changed.has(each)),
    // A kernel is marked as edited only in the files that still hold it in the head.
    edited: changed && label.filter((each) => changed.get(each) && sizes.get(each)!.head > 0),
  };
}

/** Returns the changed kernels of each component and target, as a map from label index to whether it was edited. */
function changedLabels(diff: Diff | undefined, labels: Labels): Map<string, Map<number, boolean>> {
  const changed = new Map<string, Map<number, boolean>>();
  for (const { path, target, kernels = [] } of diff ? differencesIn(diff) : [])
    for (const { name, isEdited } of kernels)
      entryOf(changed, `${path}\0${target}`, () => new Map()).set(labels.ofKernel(name), isEdited);
  return changed;
}

/** Returns a function that names the file that some bytes are in. It uses the head's names, so renames cancel out. */
function fileNamer(pair: ComponentSides, diff: Diff | undefined): (row: SizeRow, side: Side) => string {
  const component = pair.head ?? pair.base;
  const successors = new Map(pair.units);
  const sourceOf = (unit: Unit): string | undefined => {
    const { sources } = successors.get(unit) ?? unit;
    return sources.length === 1 && !component?.traits.isFolder ? sources[0] : undefined;
  };
  return ({ path, origin }, side) =>
    (origin && sourceOf(origin.unit)) ?? pathWithin(component, side === 'base' ? diff!.pathNow(path) : path);
}

function pathWithin(component: Component | undefined, path: string): string {
  if (!component) return path.replace(/^.*?!\//, '');
  return path.startsWith(`${component.path}/`) ? path.slice(component.path.length + 1) : baseName(path);
}

/** Returns a function that divides an image's bytes among its kernels. Renamed kernels go by their new names. */
function splitter(newNames: Map<string, string> | undefined, rows: Rows, labels: Labels): Split {
  const kernelLabels = (renames?: Map<string, string>): ((bundle: Bundle) => number[]) =>
    memoised((bundle) => stableNames(bundle).map((name) => labels.ofKernel(renames?.get(name) ?? name)));
  const labelsIn = { base: kernelLabels(newNames), head: kernelLabels() };
  const mergedFor = mergedParts(rows);

  return function* ({ label, target, origin, unpacked, installed }, side) {
    if (!origin) return yield [labels.ofPart(label), installed];
    if (mergedFor(target).includes(label)) return yield [labels.ofPart('kernels'), unpacked];
    let left = unpacked;
    const { kernels, parts } = origin.image;
    // If all of an image's kernels have size 0, they are listed with its metadata, so that search finds them.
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

/** Returns, by target, the categories of bytes to merge if base or head lists no kernels, so that the two compare. */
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
