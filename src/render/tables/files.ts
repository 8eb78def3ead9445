import type { Build } from '../../analysis/build.js';
import { rollup } from '../../analysis/size-rows.js';
import type { FileSizes } from '../../inventory/inventory.js';
import { type FileChange, isNotable } from '../../report/report.js';
import type { Outcome } from '../../judge/outcome.js';
import { byTarget, processorOf } from '../../targets/target.js';
import { distinct, groupBy, sum } from '../../util/collections.js';
import { baseName, containersOf } from '../../util/paths.js';
import { formatSize } from '../../util/words.js';
import { nameFiles } from '../short-paths.js';
import { changeCells, changeHeadings, type Dialect, sizeCell, type Table } from './table.js';

/** The files in which a wheel, a conda package, a deb or an rpm describes itself. They change with every version. */
const BOOKKEEPING =
  /[^/]\.(dist|egg)-info\/|(^|\/)(conda-meta|\.build-id|share\/doc)\/|!\/(info\/|(\.\/)?(control|md5sums|shlibs|symbols|triggers)$)|\/PKG-INFO$/;

/** The files that changed, or with no base the largest. Copies of a file share a row, which has their total size. */
export function fileTable({ report: { comparison }, build }: Outcome, dialect: Dialect): Table {
  const all = comparison?.files.filter(isWorthARow) ?? largestFiles(build);
  const rows = [...groupBy(all, copyKeyOf).values()].map((copies) => {
    const { base, head } = copies[0]!;
    const name = nameFiles(
      copies.map(({ path }) => path),
      dialect.shortPath,
    );
    const total = {
      base: sum(copies, (each) => each.base?.size ?? 0),
      head: sum(copies, (each) => each.head?.size ?? 0),
    };
    const compression = distinct([ratioOf(base), ratioOf(head)].filter(Boolean)).join(' → ');
    if (!comparison) return [name, formatSize(total.head), compression];
    return [`${name}${!base ? ' (new)' : !head ? ' (removed)' : ''}`, ...changeCells(total), compression];
  });
  const header = ['File', ...(comparison ? changeHeadings('on disk', dialect) : ['On disk']), 'Compression'];
  const columns = rows.some((row) => !['', '1.0×'].includes(row.at(-1)!)) ? header.length : -1;
  return {
    header: header.slice(0, columns),
    wordColumns: 1,
    rows: rows.map((row) => row.slice(0, columns)),
    omitted: comparison?.unlisted?.files,
  };
}

function largestFiles({ packages, components }: Build): FileChange[] {
  return [...[...packages].map(([{ path }, sizes]) => ({ path, sizes })), ...components]
    .sort((a, b) => b.sizes.size - a.sizes.size)
    .map(({ path, sizes }) => ({ path, deviceCode: true, head: sizes }));
}

function isWorthARow({ path, deviceCode, base, head }: FileChange): boolean {
  return isNotable({ base: base?.size ?? 0, head: head?.size ?? 0 }) && (deviceCode || !BOOKKEEPING.test(path));
}

/** Copies have the same size of GPU code, but for a few bytes of paths. The depth tells a package from its library. */
function copyKeyOf({ path, deviceCode, base, head }: FileChange): string {
  const sizes = [base, head].map((side) => side && (side.unpacked > 0 ? side.unpacked.toPrecision(5) : side.size));
  return JSON.stringify([containersOf(path).length, deviceCode || baseName(path), sizes]);
}

/** The size on disk of each target in a Tensile folder. Only a folder has that, since each of its files is for one target. */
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
            nameFiles([path], dialect.shortPath),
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

function ratioOf(sizes: FileSizes | undefined): string {
  return sizes?.stored && sizes.unpacked ? `${Math.max(1, sizes.unpacked / sizes.stored).toFixed(1)}×` : '';
}
