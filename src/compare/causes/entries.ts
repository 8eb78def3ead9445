// Puts each byte by which a component changed down to one thing. The coarsest explanation goes first: a target that
// came or went, then a unit that is built for other targets, and only then what changed inside the images.
import type { Component } from '../../build/component.js';
import { stableNames } from '../../build/kernel-names.js';
import { countsKernelsOnly, rollup, type SizeLabel, type SizeRow } from '../../build/size-rows.js';
import { nameOfUnit } from '../../build/unit-name.js';
import { familyOf } from '../../demangle/demangle.js';
import type { Bundle } from '../../inventory/code.js';
import { byTarget, processorOf } from '../../targets/target.js';
import { distinct, entryOf, groupBy, sum } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { listOf } from '../../util/words.js';
import type { ComponentPair } from '../diff.js';
import { describeCompression, describeFamily, describeStoreCode } from './details.js';
import type { Entry, Kind } from './entry.js';

type Side = 'base' | 'head';
type Rows = Record<Side, SizeRow[]>;

const SIDES = ['base', 'head'] as const;
const KINDS: Record<SizeLabel, Kind> = {
  kernels: 'family',
  shared: 'shared',
  debug: 'debug',
  metadata: 'tables',
  symbols: 'tables',
  other: 'padding',
  index: 'index',
  packed: 'store',
  padding: 'padding',
  host: 'host',
  'host-debug': 'host-debug',
  member: 'host',
};

export function entriesOf(pair: ComponentPair, rows: Rows): Entry[] {
  const where = nameOf(pair.head.path);
  const entries: Entry[] = [];
  const left = { ...rows };
  /** Books the rows of one side that `keyOf` has a key for, and leaves the others to the next step. */
  const book = <Key>(
    side: Side,
    keyOf: (row: SizeRow) => Key | undefined,
    describe: (key: Key) => Omit<Entry, 'bytes' | 'where'>,
  ): void => {
    for (const [key, { installed }] of rollup(left[side], keyOf))
      entries.push({ ...describe(key), where, bytes: side === 'head' ? installed : -installed });
    left[side] = left[side].filter((row) => keyOf(row) === undefined);
  };

  const held = { base: targetsIn(rows.base), head: targetsIn(rows.head) };
  for (const [side, other, kind] of [
    ['head', 'base', 'target-added'],
    ['base', 'head', 'target-dropped'],
  ] as const) {
    // What could not be read may hold any target.
    const only = pair[other].state === 'read' ? onlyIn(held[side], held[other]) : [];
    // An index goes with its processor, and not with one mode of it.
    const isOwn = ({ target = '', origin }: SizeRow): boolean =>
      origin
        ? only.includes(target)
        : only.some((each) => processorOf(each) === processorOf(target)) &&
          !held[other].some((each) => processorOf(each) === processorOf(target));
    book(
      side,
      (row) => (isOwn(row) ? row.target : undefined),
      (name) => ({ kind, name }),
    );
  }

  for (const [side, kind] of pair.head.traits.isFolder
    ? []
    : ([
        ['head', 'unit-widened'],
        ['base', 'unit-narrowed'],
      ] as const)) {
    const changed = new Map(
      pair.paired.map(([from, to]) =>
        side === 'head' ? [to, onlyIn(to.targets, from.targets)] : [from, onlyIn(from.targets, to.targets)],
      ),
    );
    const isChanged = ({ origin, target }: SizeRow): boolean =>
      changed.get(origin?.unit as never)?.includes(target!) === true;
    const targets = groupBy(left[side].filter(isChanged), ({ origin }) => origin!.unit);
    book(
      side,
      (row) => (isChanged(row) ? row.origin!.unit : undefined),
      (unit) => ({
        kind,
        name: nameOfUnit(unit),
        detail: () => listOf(targetsIn(targets.get(unit)!).sort(byTarget), 4),
      }),
    );
  }
  return [...entries, ...changesWithin(pair, left, where)];
}

interface Account {
  kind: Kind;
  name?: string;
  unpacked: Record<Side, number>;
  installed: Record<Side, number>;
}

/** A change of unpacked size is valued at the head's compression, and what that leaves over is put down to compression. */
function changesWithin(pair: ComponentPair, rows: Rows, where: string): Entry[] {
  const accounts = new Map<string, Account>();
  const post = (side: Side, kind: Kind, name: string | undefined, unpacked: number, installed: number): void => {
    const account = entryOf(accounts, `${kind} ${name}`, () => ({
      kind,
      name,
      unpacked: { base: 0, head: 0 },
      installed: { base: 0, head: 0 },
    }));
    account.unpacked[side] += unpacked;
    account.installed[side] += installed;
  };

  const { codeName } = pair.head.traits;
  const isSplit = !countsKernelsOnly(pair.base) && !countsKernelsOnly(pair.head);
  // A renamed kernel is booked under its new name on both sides, which nets it out.
  const newNames = new Map(codeName ? [] : [...pair.kernels().renamed].map(([name, old]) => [old, name]));
  for (const side of SIDES) {
    let known: { bundle: Bundle; families: string[] } | undefined;
    for (const { label, target, origin, unpacked, installed } of rows[side]) {
      const kind = KINDS[label];
      if (codeName && kind !== 'debug' && kind !== 'index')
        post(side, 'store', target && processorOf(target), unpacked, installed);
      else if (origin && kind !== 'debug' && !(isSplit && origin.image.kernelCount !== undefined))
        post(side, 'code', undefined, unpacked, installed);
      else if (kind !== 'family' || !origin?.image.kernels) post(side, kind, undefined, unpacked, installed);
      else {
        const { bundle, image } = origin;
        if (known?.bundle !== bundle)
          known = {
            bundle,
            families: stableNames(bundle).map((name) => familyOf((side === 'base' && newNames.get(name)) || name)),
          };
        const { name: names, size: sizes } = image.kernels!;
        const total = sum(sizes, (size) => size);
        for (const [row, size] of sizes.entries())
          if (size > 0)
            post(side, kind, known.families[names[row]!], (size * unpacked) / total, (size * installed) / total);
      }
    }
  }

  const isRepacked = isCompressed(pair.base) !== isCompressed(pair.head);
  const compression: Entry = { kind: 'compression', where, bytes: 0, detail: () => describeCompression(pair) };
  const entries = [...accounts.values()].map(({ kind, name, unpacked, installed }): Entry => {
    const change = installed.head - installed.base;
    const scale = installed.head / unpacked.head || installed.base / unpacked.base;
    let bytes = unpacked.base > 0 && unpacked.head > 0 ? (unpacked.head - unpacked.base) * scale : change;
    if (kind === 'padding') bytes = isRepacked ? 0 : change;
    compression.bytes += change - bytes;
    if (kind === 'store')
      return {
        kind,
        where,
        bytes,
        name: `${codeName}${name ? ` for ${name}` : ''}`,
        detail: () => describeStoreCode(rows, name),
      };
    return { kind, where, bytes, name, detail: kind === 'family' ? () => describeFamily(pair, name!) : undefined };
  });
  if (isRepacked || isCompressed(pair.head)) return [...entries, compression];
  return [...entries, { ...compression, kind: 'padding', detail: undefined }];
}

function isCompressed({ bundles }: Component): boolean {
  return bundles.some(({ compression }) => compression);
}

function targetsIn(rows: SizeRow[]): string[] {
  return distinct(
    rows.flatMap(({ target, label }) =>
      target === undefined || label === 'index' || label === 'padding' ? [] : target,
    ),
  );
}

/** The targets that `others` have no counterpart for. A mode that took the place of another is none of them. */
function onlyIn(targets: string[], others: string[]): string[] {
  if (targets === others) return [];
  const spare = others.filter((target) => !targets.includes(target)).map(processorOf);
  // Of two modes that replace a bare processor, it is `xnack+` that is new.
  return targets
    .filter((target) => !others.includes(target))
    .sort((a, b) => Number(a.includes('xnack+')) - Number(b.includes('xnack+')))
    .filter((target) => {
      const index = spare.indexOf(processorOf(target));
      if (index >= 0) spare.splice(index, 1);
      return index < 0;
    });
}
