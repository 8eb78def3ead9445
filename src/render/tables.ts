// The tables that the text output and the comment share. In a cell, backticks mark a name.
import { distinct, sum } from '../model/collections.js';
import { componentsOf } from '../model/components.js';
import { coverageOf } from '../model/coverage.js';
import { PART_NAMES, type PartName, type Resource, RESOURCES } from '../model/inventory.js';
import { baseName, containerOf } from '../model/paths.js';
import type { Change, FileChange, FileSizes, KernelChange, Report } from '../model/report.js';
import { componentSizes, folderShares, isNotable, packageSizes, targetSizes } from '../model/sizes.js';
import { productOf } from '../model/targets/products.js';
import { byTarget, processorOf } from '../model/targets/target.js';
import { formatChange, formatCount, formatSize, plural, quote, shorten } from '../model/words.js';
import { isUnchecked } from './verdict.js';

export interface Table {
  header: string[];
  /** How many columns, from the left, hold words. The others hold numbers. */
  wordColumns: number;
  rows: string[][];
}

/** What differs between a terminal and a comment. */
export interface Dialect {
  head: string;
  marks: { passed: string; warning: string; failed: string };
}

export function targetTable(report: Report, { head, marks }: Dialect): Table {
  const { files, settings, comparison, findings } = report;
  const sizes = targetSizes(files);
  const before = new Map(comparison?.targets.map(({ target, base }) => [target, base]));
  const components = componentsOf(files);
  const flagged = findings.filter(
    ({ rule, waived }) => waived === undefined && /^(missing|lost|uneven)-target/.test(rule),
  );
  const names = distinct([
    ...sizes.keys(),
    ...before.keys(),
    ...(settings.targets ?? []),
    ...flagged.flatMap(({ target }) => target ?? []),
  ]);

  const rows = names.sort(byTarget).map((target) => {
    const coverage = components.map((component) => coverageOf(component, target));
    const [served, total] = [sum(coverage, (each) => each.served), sum(coverage, (each) => each.total)];
    const severity = flagged.find((finding) => finding.target === target)?.severity;
    const mark =
      severity === 'error'
        ? marks.failed
        : severity
          ? marks.warning
          : served === total && total > 0 && !isUnchecked(report)
            ? marks.passed
            : '';
    const isLeftOut = !severity && served === 0 && !sizes.has(target) && before.has(target);
    const cell = isLeftOut
      ? 'not built'
      : total === 0 && !severity
        ? '–'
        : `${mark} ${formatCount(served)}/${formatCount(total)}`.trim();
    const name = [shorten(target, 60), productOf(target)].filter(Boolean).join(' · ');
    const size = sizes.get(target) ?? 0;
    return [
      name,
      cell,
      ...(comparison ? changeCells({ base: before.get(target) ?? 0, head: size }) : [sizeCell(size)]),
    ];
  });
  return {
    header: ['Target', 'Coverage', ...(comparison ? ['Base', head, 'Change'] : ['Unpacked'])],
    wordColumns: 2,
    rows,
  };
}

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

export function kernelTable({ comparison }: Report): Table {
  const changes = comparison?.kernels ?? [];
  const hasSeveralFiles =
    comparison !== undefined && comparison.files.filter(({ deviceCode }) => deviceCode).length > 1;
  const rows = changes.map((change) => [
    quote(shorten(change.name, 160)),
    ...(hasSeveralFiles ? [quote(baseName(change.path) || change.path)] : []),
    whatHappened(change),
    formatChange(change.base, change.head),
  ]);
  return {
    header: ['Kernel', ...(hasSeveralFiles ? ['In'] : []), 'What', 'Code size'],
    wordColumns: hasSeveralFiles ? 3 : 2,
    rows,
  };
}

const RESOURCE_LABELS: Record<Resource, string> = {
  sgprs: 'SGPRs',
  vgprs: 'VGPRs',
  sgprSpills: 'SGPR spills',
  vgprSpills: 'VGPR spills',
  scratch: 'Scratch bytes',
  lds: 'LDS bytes',
};

export function resourceTable({ comparison }: Report): Table {
  const changes = comparison?.resources ?? [];
  const columns = RESOURCES.filter((resource) => changes.some((change) => change.changes[resource]));
  const rows = changes.map(({ name, target, changes }) => [
    quote(shorten(name, 160)),
    target,
    ...columns.map((resource) => (changes[resource] ? `${changes[resource].base} → ${changes[resource].head}` : '')),
  ]);
  return {
    header: ['Kernel', 'Target', ...columns.map((resource) => RESOURCE_LABELS[resource])],
    wordColumns: 2,
    rows,
  };
}

const PART_LABELS: Record<PartName, string> = {
  kernels: "Kernels' own code",
  shared: 'Shared functions and data',
  debug: 'Debug info',
  metadata: 'Metadata',
  symbols: 'Symbols',
  other: 'Padding and the rest',
};

export function partTable({ files, comparison }: Report, { head }: Dialect): Table {
  const images = files.flatMap(({ bundles }) => bundles.flatMap((bundle) => bundle.images));
  const isListed = images.every(({ kernels, kernelCount }) => kernels || !kernelCount);
  const label = (part: PartName): string => (part === 'shared' && !isListed ? 'Code and data' : PART_LABELS[part]);
  if (comparison) {
    const rows = comparison.parts
      .filter((row) => row.base + row.head > 0)
      .map((row) => [label(row.part), ...changeCells(row)]);
    return { header: ['Unpacked bytes', 'Base', head, 'Change'], wordColumns: 1, rows };
  }
  const total = sum(images, ({ size }) => size);
  const rows = PART_NAMES.map((part) => ({ part, size: sum(images, ({ parts }) => parts[part]) }))
    .filter(({ size }) => size > 0)
    .map(({ part, size }) => [label(part), formatSize(size), `${Math.round((100 * size) / total)}%`]);
  return { header: ['Unpacked bytes', 'Size', 'Share'], wordColumns: 1, rows };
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
          processorOf(target) || 'all',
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

/** `64 bundles verified.` */
export function tally({ files }: Report): string {
  const bundles = files.flatMap((file) => {
    const faulty = new Set(file.faults?.map(({ offset }) => offset));
    return file.bundles.map(({ offset }) => !faulty.has(offset));
  });
  const sound = bundles.filter(Boolean).length;
  return `${sound < bundles.length ? `${formatCount(sound)} of ` : ''}${plural(bundles.length, 'bundle')} verified.`;
}

function isChanged({ base, head }: FileChange): boolean {
  return (
    !base ||
    !head ||
    isNotable({ base: base.size, head: head.size }) ||
    isNotable({ base: base.unpacked, head: head.unpacked })
  );
}

function whatHappened({ added, removed, resized, base, head }: KernelChange): string {
  if (added + removed + resized === 1) return added ? 'added' : removed ? 'removed' : head > base ? 'grew' : 'shrank';
  const parts = [
    added && `+${plural(added, 'instance')}`,
    removed && `−${plural(removed, 'instance')}`,
    resized && `${plural(resized, 'instance')} resized`,
  ];
  return parts.filter(Boolean).join(', ');
}

function changeCells({ base, head }: Change): string[] {
  return [sizeCell(base), sizeCell(head), base === head ? '–' : formatChange(base, head)];
}

function sizeCell(size: number): string {
  return size === 0 ? '–' : formatSize(size);
}

function ratio({ stored, unpacked }: FileSizes): string {
  return stored > 0 && unpacked > 0 ? `${Math.max(1, unpacked / stored).toFixed(1)}×` : '';
}

/** A long package name would push out the member's own. */
function pathCell(path: string): string {
  const container = path.length > 100 ? (containerOf(path) ?? '') : '';
  return quote(shorten(shorten(container, 30) + path.slice(container.length), 100));
}
