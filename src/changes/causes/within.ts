// What changed inside the targets and units that both sides have.
import type { Component } from '../../analysis/component.js';
import { countsKernelsOnly, type SizeLabel, type SizeRow } from '../../analysis/size-rows.js';
import type { Unit } from '../../analysis/unit.js';
import { familyOf } from '../../demangle/demangle.js';
import { type Bundle, TRAITS } from '../../inventory/code.js';
import { stableNames } from '../../inventory/kernel-names.js';
import { processorOf } from '../../targets/target.js';
import { entryOf, sum } from '../../util/collections.js';
import { hasTrait } from '../../compare/traits.js';
import { describeFamily, describeStoreCode } from './details.js';
import type { CauseKind, Rows, Side, SizeChange, SizedPair } from './size-change.js';

/** A part of a row's bytes, from 0 to 1, and what it is put down to. */
type Share = [kind: CauseKind, name: string | undefined, share: number];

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

/** About what a kernel's symbols and metadata take besides its name, which they hold several times. */
const TABLE_WEIGHT = 150;

/** A change of unpacked size is valued at the head's compression, and what that leaves over is put down to compression. */
export function changesWithin(pair: SizedPair, rows: Rows, where: string): SizeChange[] {
  const isRepacked = isCompressed(pair.base) !== isCompressed(pair.head);
  const [before, after] = [rows.base, rows.head].map((side) => new Set(side.map(({ target }) => target)));
  // A mode that took the place of another goes by its processor.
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
    if (kind === 'family') return { kind, where, bytes, name, detail: () => describeFamily(pair, name!) };
    if (kind !== 'store') return { kind, where, bytes };
    const code = pair.head.traits.codeName ?? 'GPU code';
    return {
      kind,
      where,
      bytes,
      name: code,
      target: name,
      detail: () => describeStoreCode(storeCode('base', name), storeCode('head', name)),
    };
  });
  const [was, is] = [ratioOf(pair.base), ratioOf(pair.head)];
  return [
    ...entries,
    {
      kind: was === is && Math.abs(byCompression) < pair.head.sizes.stored / 100 ? 'padding' : 'compression',
      where,
      bytes: byCompression,
      detail: () => (was === is ? '' : `${was} → ${is}`),
    },
  ];
}

function accountsOf(pair: SizedPair, rows: Rows, targetOf: (row: SizeRow) => string | undefined): Account[] {
  const accounts = new Map<CauseKind, Map<string | undefined, Account>>();
  const { codeName } = pair.head.traits;
  const isSplit = !countsKernelsOnly(pair.base) && !countsKernelsOnly(pair.head);
  // A renamed kernel is booked under its new name on both sides, which nets it out.
  const { newNames } = pair;

  const isRebuilt = rebuiltUnits(pair);

  for (const side of ['base', 'head'] as const) {
    const byFamily = familySplitter(side === 'base' ? newNames : new Map());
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

/** The units of both sides that are optimised on only one. That explains their change better than their kernels do. */
function rebuiltUnits({ units }: SizedPair): Map<Unit, CauseKind> {
  return new Map(
    units.flatMap(([from, to]) => {
      const [was, is] = [hasTrait(from, TRAITS.unoptimised), hasTrait(to, TRAITS.unoptimised)];
      return was === is ? [] : [from, to].map((unit) => [unit, is ? 'unoptimised' : 'optimised'] as const);
    }),
  );
}

/** Shares an image's code out among its kernels by their size, and its symbols and metadata by their names. */
function familySplitter(newNames: Map<string, string>): (row: SizeRow) => Share[] {
  // A bundle's rows follow each other.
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
