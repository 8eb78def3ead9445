import type { Build } from '../../analysis/build.js';
import type { FileSizes } from '../../inventory/inventory.js';
import { type Change, type FileChange, isNotable } from '../../report/report.js';
import type { Outcome } from '../../judge/outcome.js';
import { byTarget, processorOf } from '../../targets/target.js';
import { distinct, groupBy, sum } from '../../util/collections.js';
import { baseName, containersOf } from '../../util/paths.js';
import { formatSize } from '../../util/words.js';
import { nameFiles } from '../short-paths.js';
import { changeCells, changeHeadings, type Dialect, sizeCell, type Table, withoutColumn } from './table.js';

/** Matches the metadata files of wheels, conda packages, debs and rpms, which change with every version. */
const BOOKKEEPING =
  /[^/]\.(dist|egg)-info\/|(^|\/)(conda-meta|\.build-id|share\/doc)\/|!\/(info\/|(\.\/)?(control|md5sums|shlibs|symbols|triggers)$)|\/PKG-INFO$/;

/** The files that changed, or with no base the largest. Copies of a file share a row, which has their total size. */
export function fileTable({ report: { comparison }, build }: Outcome, dialect: Dialect): Table {
  const all = comparison?.files.filter(isWorthARow) ?? allFiles(build);
  const groups = [...groupBy(all, copyKeyOf).values()].map((copies) => {
    const totalOf = (side: keyof Change): number => sum(copies, (each) => each[side]?.size ?? 0);
    return {
      ...copies[0]!,
      paths: copies.map(({ path }) => path),
      total: { base: totalOf('base'), head: totalOf('head') },
    };
  });
  groups.sort((a, b) => Math.abs(b.total.head - b.total.base) - Math.abs(a.total.head - a.total.base));
  const rows = groups.map(({ base, head, paths, total }) => {
    const name = nameFiles(paths, dialect.shortPath);
    const compression = distinct([ratioOf(base), ratioOf(head)].filter(Boolean)).join(' → ');
    if (!comparison) return [name, formatSize(total.head), compression];
    return [`${name}${!base ? ' (new)' : !head ? ' (removed)' : ''}`, ...changeCells(total), compression];
  });
  const header = ['File', ...(comparison ? changeHeadings('on disk', dialect) : ['On disk']), 'Compression'];
  const table = { header, wordColumns: 1, rows, omitted: comparison?.unlisted?.files };
  return rows.some((row) => !['', '1.0×'].includes(row.at(-1)!)) ? table : withoutColumn(table, header.length - 1);
}

function allFiles({ packages, components }: Build): FileChange[] {
  const all = [...[...packages].map(([{ path }, sizes]) => ({ path, sizes })), ...components];
  return all.map(({ path, sizes }) => ({ path, deviceCode: true, head: sizes }));
}

function isWorthARow({ path, deviceCode, base, head }: FileChange): boolean {
  return isNotable({ base: base?.size ?? 0, head: head?.size ?? 0 }) && (deviceCode || !BOOKKEEPING.test(path));
}

/** Returns a key that copies of a library share: about the same size of GPU code, at the same depth of packaging. */
function copyKeyOf({ path, deviceCode, base, head }: FileChange): string {
  const sizes = [base, head].map((side) => side && (side.unpacked > 0 ? side.unpacked.toPrecision(5) : side.size));
  return JSON.stringify([containersOf(path).length, deviceCode || baseName(path), sizes]);
}

/** Returns the table of each target's size on disk in each folder of kernels, such as Tensile's. */
export function folderTable({ build }: Outcome, dialect: Dialect): Table {
  const rows = build.components
    .filter(({ traits }) => traits.isFolder)
    .flatMap(({ path, rows: sizes, files }) => {
      // What compressing a file could save is credited to the file's first target, if it has several.
      const targetOf = new Map(sizes.toReversed().map((row) => [row.path, processorOf(row.target ?? '')]));
      return [...groupBy(sizes, ({ target = '' }) => processorOf(target))]
        .sort(([a], [b]) => byTarget(a, b))
        .map(([target, own]) => {
          const total = sum(own, ({ installed }) => installed);
          const indexes = sum(own, ({ label, installed }) => (label === 'index' ? installed : 0));
          const saving = sum(files, (file) => (targetOf.get(file.path) === target ? (file.compressible ?? 0) : 0));
          return [
            nameFiles([path], dialect.shortPath),
            target || 'all',
            ...[total - indexes, indexes, total].map(Math.round).map(sizeCell),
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

function ratioOf(sizes: FileSizes | undefined): string {
  return sizes?.stored && sizes.unpacked ? `${Math.max(1, sizes.unpacked / sizes.stored).toFixed(1)}×` : '';
}
