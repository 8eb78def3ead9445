import { rollup } from '../../analysis/size-rows.js';
import type { FileSizes } from '../../inventory/inventory.js';
import { type FileChange, isNotable } from '../../report/report.js';
import type { Outcome } from '../../judge/outcome.js';
import { byTarget, processorOf } from '../../targets/target.js';
import { distinct, groupBy, sum } from '../../util/collections.js';
import { formatCount, formatSize } from '../../util/words.js';
import { changeCells, type Dialect, pathCell, sizeCell, type Table } from './table.js';

/** With a base, the files that changed. */
export function fileTable({ report: { comparison }, build }: Outcome, dialect: Dialect): Table {
  if (!comparison) {
    const packages = [...build.packages].map(([{ path }, sizes]) => ({ path, sizes, units: '' }));
    const components = build.components.map(({ path, sizes, units, traits }) => ({
      path,
      sizes,
      units: traits.isFolder ? '' : formatCount(units.length),
    }));
    const rows = [...packages, ...components]
      .sort((a, b) => b.sizes.size - a.sizes.size)
      .map(({ path, sizes, units }) => [pathCell(path, dialect), units, formatSize(sizes.size), ratio(sizes)]);
    return { header: ['File', 'Units', 'Shipped', 'Compression'], wordColumns: 1, rows };
  }
  const rows = comparison.files.filter(isChanged).map(({ path, base, head }) => {
    const ratios = distinct([base, head].map((sizes) => (sizes ? ratio(sizes) : '')).filter(Boolean));
    const cells = changeCells({ base: base?.size ?? 0, head: head?.size ?? 0 });
    return [`${pathCell(path, dialect)}${!base ? ' (new)' : !head ? ' (removed)' : ''}`, ...cells, ratios.join(' → ')];
  });
  return {
    header: ['File', 'Base', dialect.head, 'Change', 'Compression'],
    wordColumns: 1,
    rows,
    omitted: comparison.unlisted?.files,
  };
}

/** Only here is there a shipped size per target, since each file is for one. */
export function folderTable({ build }: Outcome, dialect: Dialect): Table {
  const rows = build.components
    .filter(({ traits }) => traits.isFolder)
    .flatMap(({ path, rows: sizes, files }) => {
      // A file with code for several targets counts for the first.
      const targetOf = new Map(sizes.toReversed().map((row) => [row.path, processorOf(row.target ?? '')]));
      return [...groupBy(sizes, ({ target = '' }) => processorOf(target))]
        .sort(([a], [b]) => byTarget(a, b))
        .map(([target, own]) => {
          const shares = rollup(own, ({ label }) => label === 'index');
          const [code, indexes] = [false, true].map((isIndex) => Math.round(shares.get(isIndex)?.installed ?? 0)) as [
            number,
            number,
          ];
          const saving = sum(files, (file) => (targetOf.get(file.path) === target ? (file.compressible ?? 0) : 0));
          return [
            pathCell(path, dialect),
            target || 'all',
            ...[code, indexes, code + indexes].map(sizeCell),
            saving > 0 ? `about ${formatSize(saving)}` : '–',
          ];
        });
    });
  return {
    header: ['Folder', 'Target', 'Code objects', 'Indexes', 'Shipped', 'Compressing could save'],
    wordColumns: 2,
    rows,
  };
}

function isChanged({ base, head }: FileChange): boolean {
  return (
    !base ||
    !head ||
    isNotable({ base: base.size, head: head.size }) ||
    isNotable({ base: base.unpacked, head: head.unpacked })
  );
}

function ratio({ stored, unpacked }: FileSizes): string {
  return stored > 0 && unpacked > 0 ? `${Math.max(1, unpacked / stored).toFixed(1)}×` : '';
}
