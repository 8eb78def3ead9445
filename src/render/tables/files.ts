import { distinct } from '../../util/collections.js';
import { componentsOf } from '../../build/components.js';
import { containerOf } from '../../util/paths.js';
import type { FileChange, FileSizes, Report } from '../../report/report.js';
import { componentSizes, folderShares, isNotable, packageSizes } from '../../build/sizes.js';
import { byTarget } from '../../targets/target.js';
import { formatCount, formatSize, quote, shorten } from '../../util/words.js';
import { changeCells, type Dialect, sizeCell, type Table } from './table.js';

/** With a base, `changed` chooses between the rows that are news and the rest. */
export function fileTable({ files, comparison }: Report, { head }: Dialect, changed = true): Table {
  if (!comparison) {
    const packages = [...packageSizes(files)].map(([{ path }, sizes]) => ({ path, sizes, units: '' }));
    const components = componentsOf(files).map((each) => ({
      path: each.path,
      sizes: componentSizes(each),
      units: formatCount(each.units.length),
    }));
    const rows = [...packages, ...components]
      .sort((a, b) => b.sizes.size - a.sizes.size)
      .map(({ path, sizes, units }) => [pathCell(path), units, formatSize(sizes.size), ratio(sizes)]);
    return { header: ['File', 'Units', 'Shipped', 'Compression'], wordColumns: 1, rows: changed ? rows : [] };
  }
  const rows = comparison.files
    .filter((file) => isChanged(file) === changed)
    .map(({ path, base, head }) => {
      const ratios = distinct([base, head].map((sizes) => (sizes ? ratio(sizes) : '')).filter(Boolean));
      const cells = changeCells({ base: base?.size ?? 0, head: head?.size ?? 0 });
      return [`${pathCell(path)}${!base ? ' (new)' : !head ? ' (removed)' : ''}`, ...cells, ratios.join(' → ')];
    });
  return { header: ['File', 'Base', head, 'Change', 'Compression'], wordColumns: 1, rows };
}

/** Only here is there a shipped size per target, since each file is for one. */
export function folderTable({ files }: Report): Table {
  const rows = componentsOf(files)
    .filter(({ kind }) => kind === 'folder')
    .flatMap((component) =>
      [...folderShares(component)]
        .sort(([a], [b]) => byTarget(a, b))
        .map(([target, { code, indexes, compressible }]) => [
          pathCell(component.path),
          target || 'all',
          ...[code, indexes, code + indexes].map(sizeCell),
          compressible > 0 ? `about ${formatSize(compressible)}` : '–',
        ]),
    );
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

/** A long package name would push out the member's own. */
function pathCell(path: string): string {
  const container = path.length > 100 ? (containerOf(path) ?? '') : '';
  return quote(shorten(shorten(container, 30) + path.slice(container.length), 100));
}
