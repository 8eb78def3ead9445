// Ties each cause to the bytes of the map that it is made of, so that its view adds up to it.
import type { SizeLabel } from '../../analysis/size-rows.js';
import type { CauseKind, SizeChange } from '../../changes/causes/size-change.js';
import type { Sides } from '../../compare/diff.js';
import { processorOf } from '../../targets/target.js';
import { distinct, memoised, sum } from '../../util/collections.js';
import { Labels } from './labels.js';
import type { CausePart } from './page-data.js';

/** The rest of a cause's entries are one. */
const MAX_PARTS = 2000;

/** The kinds of bytes that make up each kind of cause. The map has no bytes of its own for the others. */
const PARTS: Partial<Record<CauseKind, SizeLabel[]>> = {
  family: ['kernels'],
  store: ['kernels', 'shared', 'metadata', 'symbols', 'other', 'packed', 'padding'],
  shared: ['shared'],
  debug: ['debug'],
  index: ['index'],
  host: ['host'],
  'host-debug': ['host-debug'],
  leftover: ['leftover'],
};
const WHOLE: CauseKind[] = ['target-added', 'target-dropped', 'file-added', 'file-removed'];

/** `rest` is the index for files that are in no component. */
export function causePartsOf(causes: SizeChange[][], sides: Sides[], rest: number, labels: Labels): CausePart[][] {
  const indexes = new Map(sides.map(({ base, head }, index) => [(head ?? base)!.path, index]));
  const sharedTargets = memoised((index: number): string[] => {
    const [before, after] = [sides[index]?.base, sides[index]?.head].map((side) =>
      distinct(side?.rows.map(({ target = '' }) => target) ?? []),
    );
    const isOnBoth = (target: string): boolean =>
      [before!, after!].every((all) => all.some((each) => processorOf(each) === processorOf(target)));
    return distinct([...before!, ...after!]).filter(isOnBoth);
  });
  const partOf = ({ kind, bytes, path, where, name = '', target: own = '' }: SizeChange): CausePart => {
    const component = indexes.get(path ?? '') ?? rest;
    const label = labels.ofRemainder(
      kind === 'family' ? 'Symbols and metadata of these kernels' : 'Bytes that are shared out',
    );
    const common = { bytes, component, file: where, label };
    if (component === rest) return { ...common, parts: [] };
    if (WHOLE.includes(kind)) return { ...common, targets: kind.startsWith('target') ? [name] : undefined };
    const targets = sharedTargets(component).filter(
      (target) =>
        kind !== 'store' || target === own || (!sharedTargets(component).includes(own) && processorOf(target) === own),
    );
    return {
      ...common,
      targets,
      parts: PARTS[kind] ?? [],
      families: kind === 'family' ? labels.familiesOf(name) : undefined,
    };
  };
  return causes.map((entries) => {
    const bytes = sum(entries.slice(MAX_PARTS), (each) => each.bytes);
    return [...entries.slice(0, MAX_PARTS), ...(bytes ? [{ kind: 'member', where: '', bytes } as const] : [])].map(
      partOf,
    );
  });
}
