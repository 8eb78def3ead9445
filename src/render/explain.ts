// Renders the output of `fatcheck explain`. The advice comes last, so that it stays in view in a terminal.
import { countsKernelsOnly, isSharedOut, rollup, type SizeRow } from '../analysis/size-rows.js';
import { demangle } from '../demangle/demangle.js';
import type { Range } from '../explain/estimates.js';
import type { Explanation } from '../explain/explain.js';
import type { KernelGroup } from '../explain/kernels.js';
import type { Saving } from '../explain/savings.js';
import type { Outcome } from '../judge/outcome.js';
import { withProduct } from '../targets/products.js';
import { isOlder } from '../targets/releases.js';
import { processorOf } from '../targets/target.js';
import { byText, sum } from '../util/collections.js';
import { formatCount, formatSize, listOf, plural, shorten } from '../util/words.js';
import { logText } from './escape.js';
import { storiesOf } from './stories.js';
import { shortPaths } from './short-paths.js';
import { BYTE_KINDS } from './byte-kinds.js';
import { ESTIMATED } from './causes.js';
import { withoutParameters } from './tables/kernels.js';
import { type Table, withoutColumn } from './tables/table.js';
import { COLOURED, type Paint, paragraphs, PLAIN, renderTable } from './text-table.js';
import { renderFirstFindings } from './text.js';

const MAX_ROWS = 8;
const MAX_TARGETS = 40;
const NAME_LENGTH = 64;
const SIGNATURE_LENGTH = 120;
const INSTANCE_LENGTH = 1000;
/** A tip for saving space is shown only if it saves at least this share of the installed size. */
const LEAST_SHARE = 0.001;
/** An estimated range of sizes is shown as one figure, its middle, if both ends are within this share of it. */
const TOLERANCE = 0.1;

export function renderExplanation(explanation: Explanation, outcome: Outcome, color = false): string {
  const paint = color ? COLOURED : PLAIN;
  const { kernel, rows } = explanation;
  const blocks = kernel
    ? [...kernelBlocks(explanation, paint), ...matchBlocks(explanation, paint)]
    : [
        ...sizeBlocks(explanation, outcome, paint),
        ...kernelBlocks(explanation, paint),
        savingsBlock(explanation, outcome, paint),
      ];
  return paragraphs([...(rows.length > 0 ? blocks : []), ...caveats(explanation, outcome, paint)]);
}

/** Shows the installed size by component, by kind and by target. Each table adds up to the heading. */
function sizeBlocks({ rows, targets, savings }: Explanation, outcome: Outcome, paint: Paint): string[][] {
  const { build } = outcome;
  const installed = installedIn(rows);
  const shipped = build.shipped === build.installed ? '' : `, ${formatSize(build.shipped)} as shipped`;
  const heading = targets
    ? `${formatSize(installed)} of the ${formatSize(build.installed)} installed is for ${listOf(targets)}`
    : `${formatSize(installed)} installed${shipped}`;

  const isCounted = countsKernelsOnly(build);
  const byKind = sizeTable('Kind', rows, ({ label }) =>
    label === 'shared' && isCounted ? 'GPU code and data' : BYTE_KINDS[label],
  );
  const shortPath = shortPaths(outcome);
  const owners = new Map(
    build.components.flatMap(({ path, rows: own }) => {
      const name = shorten(shortPath(path), 100);
      return own.map((row) => [row, name]);
    }),
  );
  const byComponent = sizeTable('Component', rows, (row) => owners.get(row) ?? 'Other files', MAX_ROWS);
  const byTarget = sizeTable(
    'Target',
    rows,
    ({ target }) => (target ? processorOf(target) : 'Common to all'),
    MAX_TARGETS,
  );
  // The "Dropping it saves" column is shown only if dropping some target would save other than its own size.
  const taken = rollup(rows, ({ target }) => target && processorOf(target));
  const hasDropping = [...savings.dropping].some(([processor, { least, most }]) => {
    const { installed: own } = taken.get(processor)!;
    return isWide({ least: Math.min(least, own), most: Math.max(most, own) });
  });
  const withDropping: Table = {
    ...byTarget,
    header: [...byTarget.header, 'Dropping it saves'],
    rows: byTarget.rows.map(([name, ...cells]) => {
      const saves = savings.dropping.get(name!);
      return [withProduct(name!), ...cells, saves ? formatRange(saves) : ''];
    }),
  };
  const isCompressed = rows.some(({ origin }) => origin && isSharedOut(origin.bundle));
  return [
    [paint('bold', logText(heading)), ...(isCompressed ? [paint('dim', ESTIMATED)] : [])],
    ...[byComponent, byKind, hasDropping ? withDropping : withoutColumn(withDropping, 3)]
      .filter((table) => table === byKind || table.rows.length > 1)
      .map((table) => renderTable(table, paint)),
  ];
}

function sizeTable(title: string, rows: SizeRow[], keyOf: (row: SizeRow) => string, maxRows = Infinity): Table {
  const all = [...rollup(rows, keyOf)]
    .map(([name, { installed }]) => ({ name, installed }))
    .filter(({ installed }) => installed >= 0.5)
    .sort((a, b) => b.installed - a.installed || byText(a.name, b.name));
  const rest = all.length > maxRows + 1 ? all.splice(maxRows) : [];
  if (rest.length > 0) all.push({ name: `${formatCount(rest.length)} more`, installed: installedIn(rest) });
  const whole = installedIn(all);
  return {
    header: [title, 'Installed', 'Share'],
    wordColumns: 1,
    rows: all.map(({ name, installed }) => [name, formatSize(installed), formatShare(installed, whole)]),
  };
}

function kernelBlocks({ kernels, kernel: pattern }: Explanation, paint: Paint): string[][] {
  const { count, families, spilling } = kernels;
  if (count === 0) return pattern ? [[logText(`No kernel matches ${String(pattern)}.`)]] : [];
  const size = sum(families, (family) => family.size);
  const largest = {
    header: ['Family', 'Kernels', 'Code', 'Share'],
    wordColumns: 1,
    rows: families.map((each) => [
      shorten(each.name, NAME_LENGTH),
      formatCount(each.count),
      formatSize(each.size),
      formatShare(each.size, size),
    ]),
  };
  const worst = {
    header: ['Family', 'Worst on', 'Kernels', 'VGPR spills', 'SGPR spills', 'Scratch'],
    wordColumns: 2,
    rows: spilling.map(({ name, spillCount, worst: { target, vgprSpills = 0, sgprSpills = 0, scratch = 0 } }) => [
      shorten(name, NAME_LENGTH),
      target,
      ...[spillCount, vgprSpills, sgprSpills].map(formatCount),
      formatSize(scratch),
    ]),
  };

  const subject = `${plural(count, 'kernel')}${pattern ? ` that ${count === 1 ? 'matches' : 'match'} ${String(pattern)}` : ''}`;
  return [
    [
      paint('bold', logText(`${subject}, with ${formatSize(size)} of unpacked code over all targets`)),
      ...renderTable(largest, paint, MAX_ROWS),
    ],
    [paint('bold', spillHeading(kernels)), ...renderTable(worst, paint, MAX_ROWS)],
  ];
}

function spillHeading({ families, spilling }: Explanation['kernels']): string {
  const [count, costly] = [sum(spilling, (each) => each.spillCount), sum(spilling, (each) => each.vgprSpillCount)];
  const cost =
    costly > 0 ? `${formatCount(costly)} of them VGPRs, which go to slow memory` : 'but only SGPRs, which costs little';
  if (count > 0) return `${plural(count, 'kernel spills', 'kernels spill')} registers, ${cost}`;
  return families.some(({ worst }) => worst.vgprSpills !== undefined)
    ? 'No kernel reports a register spill'
    : 'This code does not say whether its kernels spill registers';
}

/** Lists the kernels that match `--kernel`. Each name gets a whole line, since instances differ deep in a long name. */
function matchBlocks({ kernels }: Explanation, paint: Paint): string[][] {
  const block = (title: string, matches: KernelGroup[]): string[] =>
    matches.length > 0 ? [paint('bold', title), ...matches.flatMap((match) => describeMatch(match, paint))] : [];
  const further = kernels.spillingMatches.filter((match) => !kernels.matches.includes(match));
  return [block('The largest kernels', kernels.matches), block('Other kernels that spill most', further)];
}

function describeMatch({ name, size, worst }: KernelGroup, paint: Paint): string[] {
  const { target, vgprs, sgprs, vgprSpills, sgprSpills, scratch, lds } = worst;
  const whole = demangle(name);
  const short = whole.length > SIGNATURE_LENGTH ? withoutParameters(whole) : whole;
  const facts = [
    vgprs && plural(vgprs, 'VGPR'),
    sgprs && plural(sgprs, 'SGPR'),
    vgprSpills && plural(vgprSpills, 'VGPR spill'),
    sgprSpills && plural(sgprSpills, 'SGPR spill'),
    scratch && `${formatSize(scratch)} of scratch`,
    lds && `${formatSize(lds)} of LDS`,
  ].filter(Boolean);
  return [
    logText(shorten(short, INSTANCE_LENGTH) + (short === whole ? '' : '(…)')),
    paint(
      'dim',
      logText(`  ${formatSize(size)}${facts.length > 0 ? `; at worst, on ${target}: ${facts.join(', ')}` : ''}`),
    ),
  ];
}

function savingsBlock({ savings, rows }: Explanation, outcome: Outcome, paint: Paint): string[] {
  const { report, build } = outcome;
  const shortPath = shortPaths(outcome);
  const titleOf = ({ what, where }: Saving): string =>
    where && build.components.length > 1 ? `${what} in ${listOf(where.map(shortPath), 2)}` : what;
  const least = LEAST_SHARE * installedIn(rows);
  const worthwhile = savings.steps.filter(({ saves }) => saves.most >= least);
  const { minRocm } = report.settings;
  const ruledOut = worthwhile.filter(({ needsRocm }) => minRocm && needsRocm && isOlder(minRocm, needsRocm));
  const open = worthwhile.filter((step) => !ruledOut.includes(step));
  const amountOf = ({ saves, isExact }: Saving): string => formatRange(saves, isExact);
  const width = Math.max(0, ...open.map((step) => amountOf(step).length));
  const ranges = [...open.map(({ saves }) => saves), ...savings.dropping.values()];
  const remarks = [
    ...(open.length > 1 ? ['The steps overlap, so their savings do not add up.'] : []),
    ...(open.some(({ isExact }) => !isExact) ? ['A figure with "about" is an estimate.'] : []),
    ...(ranges.some(isWide)
      ? ['A range means that compressed targets share bytes, so only a rebuild gives the real saving.']
      : []),
  ];
  return [
    paint('bold', open.length > 0 ? 'What would save space' : 'No step was found that would save space'),
    ...open.flatMap((step) => [
      logText(`${amountOf(step).padStart(width)}  ${titleOf(step)}`),
      ...[`→ ${step.how}`, ...(step.remark ? [`  ${step.remark}`] : [])].map((line) =>
        paint('dim', logText(`${' '.repeat(width)}  ${line}`)),
      ),
    ]),
    ...ruledOut.map((step) =>
      logText(`Not with min-rocm ${minRocm}: ${titleOf(step)} (${amountOf(step)}, needs ${step.needsRocm}).`),
    ),
    ...remarks.map((remark) => paint('dim', remark)),
  ];
}

function caveats({ unread, kernels }: Explanation, outcome: Outcome, paint: Paint): string[][] {
  const shortPath = shortPaths(outcome);
  const unlisted = kernels.unlisted.map(({ path }) => shortPath(path));
  const advice =
    '  → Explain the build itself, without `--no-kernels`. Bitcode, SPIR-V and LTO-IR never list their kernels.';
  const isPartial = unread.length > 0 && outcome.build.rows.length > 0;
  return [
    unlisted.length > 0 ? [logText(`There is no kernel detail for ${listOf(unlisted, 3)}.`), paint('dim', advice)] : [],
    isPartial ? [paint('bold', 'Not everything was read, so the figures may be too low')] : [],
    ...renderFirstFindings(storiesOf({ ...outcome, findings: unread }), paint),
  ];
}

function formatRange(range: Range, isExact = false): string {
  const { least, most } = range;
  if (!isWide(range)) return `${isExact ? '' : 'about '}${formatSize((least + most) / 2)}`;
  return least === 0 ? `up to ${formatSize(most)}` : `${formatSize(least)} to ${formatSize(most)}`;
}

function isWide({ least, most }: Range): boolean {
  return most - least > TOLERANCE * (most + least);
}

function formatShare(part: number, whole: number): string {
  return part > 0 && part < whole / 200 ? '<1%' : `${Math.round((100 * part) / (whole || 1))}%`;
}

function installedIn(rows: { installed: number }[]): number {
  return sum(rows, ({ installed }) => installed);
}
