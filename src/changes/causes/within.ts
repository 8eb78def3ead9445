// Explains the change in size inside the targets and source files that both base and head have.
import type { Component } from '../../analysis/component.js';
import { countsKernelsOnly, type SizeLabel, type SizeRow } from '../../analysis/size-rows.js';
import type { Unit } from '../../analysis/unit.js';
import { hasOldCodeObjects, hasTrait } from '../../compare/traits.js';
import { familyOf } from '../../demangle/demangle.js';
import { type Bundle, TRAITS } from '../../inventory/code.js';
import { stableNames } from '../../inventory/kernel-names.js';
import { processorOf } from '../../targets/target.js';
import { distinct, entryOf, maxBy, sum } from '../../util/collections.js';
import { formatCount, formatDelta, plural, quote, shorten } from '../../util/words.js';
import type { CauseKind } from './labels.js';
import type { Rows, Side, SizeChange, SizedPair } from './size-change.js';

/** A cause of a change in size, and the fraction of some bytes that is assigned to it, from 0 to 1. */
type Share = [kind: CauseKind, name: string | undefined, share: number];

/** The bytes of base and of head that are assigned to one cause, such as one kernel family. */
interface Account {
  kind: CauseKind;
  name?: string;
  unpacked: Record<Side, number>;
  installed: Record<Side, number>;
}

const KINDS: Record<SizeLabel, CauseKind> = {
  kernels: 'family',
  metadata: 'family',
  symbols: 'family',
  shared: 'shared',
  debug: 'debug',
  other: 'padding',
  padding: 'padding',
  index: 'index',
  packed: 'store',
  leftover: 'leftover',
  host: 'host',
  member: 'host',
  'host-debug': 'host-debug',
};

/** The bytes of symbols and metadata that a kernel is taken to need besides its name, when those are shared out. */
const TABLE_WEIGHT = 150;

/** Splits a component's change in size by cause, at the head's compression ratio. The rest is due to compression. */
export function changesWithin(pair: SizedPair, rows: Rows): SizeChange[] {
  const { path, traits, sizes } = pair.head;
  const isRepacked = isCompressed(pair.base) !== isCompressed(pair.head);
  const [before, after] = [rows.base, rows.head].map((side) => new Set(side.map(({ target }) => target)));
  // A target that only changed mode, as `gfx90a` to `gfx90a:xnack-`, is compared under its plain name.
  const targetOf = ({ target }: SizeRow): string | undefined =>
    before!.has(target) && after!.has(target) ? target : target && processorOf(target);
  const storeCode = (side: Side, target?: string): SizeRow[] =>
    rows[side].filter((row) => row.label !== 'index' && row.label !== 'debug' && targetOf(row) === target);

  let byCompression = 0;
  const entries = accountsOf(pair, rows, targetOf).map(({ kind, name, unpacked, installed }): SizeChange => {
    const change = installed.head - installed.base;
    const isOnBothSides = unpacked.base > 0 && unpacked.head > 0;
    let bytes = isOnBothSides ? ((unpacked.head - unpacked.base) * installed.head) / unpacked.head : change;
    if (kind === 'padding') bytes = isRepacked ? 0 : change;
    byCompression += change - bytes;
    if (kind === 'family') return { kind, path, bytes, name, detail: () => describeFamily(pair, name!) };
    if (kind !== 'store') return { kind, path, bytes };
    const detail = (): string => describeStoreCode(storeCode('base', name), storeCode('head', name));
    return { kind, path, bytes, name, target: name, codeName: traits.codeName ?? 'GPU code', detail };
  });
  const was = ratioOf(pair.base);
  const is = ratioOf(pair.head);
  if (was !== is) entries.push({ kind: 'compression', path, bytes: byCompression, detail: () => `${was} → ${is}` });
  else
    entries.push({
      kind: Math.abs(byCompression) < sizes.stored / 100 ? 'padding' : 'compression',
      path,
      bytes: byCompression,
    });
  return entries;
}

function accountsOf(pair: SizedPair, rows: Rows, targetOf: (row: SizeRow) => string | undefined): Account[] {
  const accounts = new Map<CauseKind, Map<string | undefined, Account>>();
  const { codeName } = pair.head.traits;
  const isSplit = !countsKernelsOnly(pair.base) && !countsKernelsOnly(pair.head);
  const isRebuilt = rebuiltUnits(pair);

  for (const side of ['base', 'head'] as const) {
    // A renamed kernel has its new name on both sides, so the renaming is no change.
    const byFamily = familySplitter(side === 'base' ? pair.newNames : new Map());
    const sharesOf = (row: SizeRow): Share[] => {
      const kind = KINDS[row.label];
      if (kind === 'debug' || kind === 'index') return [[kind, undefined, 1]];
      const rebuilt = row.origin && isRebuilt.get(row.origin.unit);
      if (rebuilt && kind !== 'padding') return [[rebuilt, undefined, 1]];
      if (codeName) return [['store', targetOf(row), 1]];
      if (row.origin && (!isSplit || row.origin.image.kernelCount === undefined)) return [['code', undefined, 1]];
      return kind === 'family' ? byFamily(row) : [[kind, undefined, 1]];
    };
    for (const row of rows[side]) {
      for (const [kind, name, share] of sharesOf(row)) {
        const blank = (): Account => ({ kind, name, unpacked: { base: 0, head: 0 }, installed: { base: 0, head: 0 } });
        const account = entryOf(
          entryOf(accounts, kind, () => new Map()),
          name,
          blank,
        );
        account.unpacked[side] += share * row.unpacked;
        account.installed[side] += share * row.installed;
      }
    }
  }
  return [...accounts.values()].flatMap((byName) => [...byName.values()]);
}

/** Finds the source files that are optimised in only one build, which explains their change in size best. */
function rebuiltUnits({ base, units }: SizedPair): Map<Unit, CauseKind> {
  // None is reported if base has old code objects, which may not show whether they were optimised.
  if (hasOldCodeObjects(base)) return new Map();
  return new Map(
    units.flatMap(([from, to]) => {
      const [was, is] = [hasTrait(from, TRAITS.unoptimised), hasTrait(to, TRAITS.unoptimised)];
      return was === is ? [] : [from, to].map((unit) => [unit, is ? 'unoptimised' : 'optimised'] as const);
    }),
  );
}

/** Returns a function that shares out an image's bytes by kernel family: code by size, and metadata by name length. */
function familySplitter(newNames: Map<string, string>): (row: SizeRow) => Share[] {
  // Only the latest bundle's family names are cached, because a bundle's sizes arrive one after another.
  let known: { bundle: Bundle; families: string[] } | undefined;
  return ({ label, origin }) => {
    const { bundle, image } = origin!;
    if (!image.kernels) return [['tables', undefined, 1]];
    if (known?.bundle !== bundle)
      known = { bundle, families: stableNames(bundle).map((name) => familyOf(newNames.get(name) ?? name)) };

    const weights = new Map<string, number>();
    for (const [row, name] of image.kernels.name.entries()) {
      const weight = label === 'kernels' ? image.kernels.size[row]! : TABLE_WEIGHT + bundle.kernelNames![name]!.length;
      weights.set(known.families[name]!, (weights.get(known.families[name]!) ?? 0) + weight);
    }
    const total = sum(weights.values(), (weight) => weight);
    return total === 0
      ? [['code', undefined, 1]]
      : [...weights].map(([family, weight]) => ['family', family, weight / total]);
  };
}

function ratioOf(component: Component): string {
  return isCompressed(component) ? `${(component.sizes.unpacked / component.sizes.stored).toFixed(1)}×` : 'none';
}

function isCompressed({ bundles }: Component): boolean {
  return bundles.some(({ compression }) => compression);
}

/** Describes how a kernel family changed, in words such as `2 → 6 instances` or `removed`. */
function describeFamily(pair: SizedPair, family: string): string {
  const countIn = (side: Component): { instances: number; copies: number } => {
    const kernels = side.kernels();
    const names = [...kernels.names()].filter((name) => familyOf(pair.newNames.get(name) ?? name) === family);
    const copiesOf = (name: string): number => Math.max(...kernels.get(name).map(({ copies }) => copies));
    return { instances: names.length, copies: sum(names, copiesOf) };
  };
  const base = countIn(pair.base);
  const head = countIn(pair.head);
  const more = head.instances - base.instances;

  const other = more !== 0 && pair.otherHomeOf(family);
  if (other) return `moved ${more > 0 ? 'from' : 'to'} ${quote(other)}`;
  if (base.instances === 0) return more === 1 ? 'a new kernel' : `new, with ${plural(more, 'instance')}`;
  if (head.instances === 0) return 'removed';
  if (Math.abs(head.copies - base.copies - more) > Math.abs(more))
    return `${formatCount(base.copies)} → ${plural(head.copies, 'copy', 'copies')}, one for each source file that compiles it`;
  if (more === 0) return head.instances === 1 ? '' : `still ${plural(head.instances, 'instance')}`;
  return `${formatCount(base.instances)} → ${plural(head.instances, 'instance')}`;
}

/** Describes a kernel folder's change, as in ``from 9,100 to 31,400, mostly in 40 new `Experimental` files``. */
function describeStoreCode(base: SizeRow[], head: SizeRow[]): string {
  const before = countKernels(base);
  const after = countKernels(head);
  const counts = before !== after && `from ${formatCount(before)} to ${formatCount(after)}`;
  return [counts, largestPart(base, head)].filter(Boolean).join(', ');
}

function countKernels(rows: SizeRow[]): number {
  return sum(distinct(rows.map(({ origin }) => origin?.image)), (image) => image?.kernelCount ?? 0);
}

/** Says which group of files, such as Tensile's `Type_HH`, or else which kernel family, changed most in size. */
function largestPart(base: SizeRow[], head: SizeRow[]): string {
  const total = sum(head, ({ installed }) => installed) - sum(base, ({ installed }) => installed);
  const hasGroups = (total > 0 ? head : base).some(({ group }) => group);
  const changes = new Map<string, number>();
  const add = (rows: SizeRow[], sign: number): void => {
    for (const [name, bytes] of rows.flatMap(hasGroups ? bytesByGroup : bytesByFamily))
      changes.set(name, (changes.get(name) ?? 0) + sign * bytes);
  };
  add(head, 1);
  add(base, -1);
  const [name, change = 0] = maxBy(changes, ([, bytes]) => bytes * Math.sign(total)) ?? [];
  if (name === undefined) return '';
  const share = change / total >= 0.5 ? 'mostly' : `${formatDelta(change)} of it`;
  if (!hasGroups) return `${share} in ${quote(shorten(name, 80))}`;

  // No group but `Experimental` is named if base had ungrouped code objects, since its kernels may just have moved.
  if (name !== 'Experimental' && base.some(({ group, path }) => !group && path.endsWith('.co'))) return '';
  const filesIn = (rows: SizeRow[]): number =>
    distinct(rows.flatMap((row) => (row.group === name ? row.path : []))).length;
  const state = filesIn(base) === 0 ? 'new ' : filesIn(head) === 0 ? 'removed ' : '';
  return `${share} in ${plural(filesIn(head) || filesIn(base), `${state}${quote(shorten(name, 80))} file`)}`;
}

function bytesByGroup({ group, installed }: SizeRow): [string, number][] {
  return group ? [[group, installed]] : [];
}

function bytesByFamily({ label, origin, installed, unpacked }: SizeRow): [string, number][] {
  const kernels = label === 'kernels' ? origin?.image.kernels : undefined;
  return Array.from(kernels?.name ?? [], (name, row) => [
    familyOf(origin!.bundle.kernelNames![name]!),
    (kernels!.size[row]! * installed) / unpacked,
  ]);
}
