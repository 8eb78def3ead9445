// The coverage grid: a column for each target, and a row for each component.
import type { Component } from '../../analysis/component.js';
import { rollup } from '../../analysis/size-rows.js';
import type { ComponentSides } from '../../compare/types.js';
import { type JudgedFinding, WHOLE_SCAN } from '../../report/finding.js';
import type { Outcome } from '../../judge/outcome.js';
import { productOf } from '../../targets/products.js';
import { distinct, entryOf } from '../../util/collections.js';
import { containersOf, TOP_FOLDER } from '../../util/paths.js';
import type { Cell, TargetData } from './page-data.js';

/** Those that decide the verdict come first. */
export function targetsOf({ report, build, diff, coverage }: Outcome): TargetData[] {
  const rank = ({ level }: TargetData): number => (level === 'failed' ? 0 : level === 'warning' ? 1 : 2);
  return coverage
    .map((each) => ({
      ...each,
      product: productOf(each.target),
      required: report.settings.targets?.includes(each.target) ?? false,
      base: diff?.base.targets.get(each.target) ?? 0,
      head: build.targets.get(each.target) ?? 0,
    }))
    .sort((a, b) => rank(a) - rank(b));
}

/** A row is the coverage of the whole build, narrowed to one component and the findings about it. */
export function cellsOf(outcome: Outcome, rows: ComponentSides[], targets: TargetData[]): (Cell | null)[][] {
  const findings = findingsByRow(outcome.findings, rows);
  return rows.map((row) => {
    const coverage = outcome.coverageOf(row.head, findings.get(row) ?? []);
    const isPacked = [row.base, row.head].every((side) => !side?.sizes.unpacked) || undefined;
    const [before, after] = [sizesOf(row.base, isPacked), sizesOf(row.head, isPacked)];
    return targets.map(({ target }) => {
      const { level, remark = '' } = coverage.find((each) => each.target === target) ?? {};
      const [base, head] = [before.get(target) ?? 0, after.get(target) ?? 0];
      return level || base + head > 0 ? { level, remark: level ? remark : '', base, head, isPacked } : null;
    });
  });
}

function sizesOf(component: Component | undefined, isPacked = false): Map<string, number> {
  const totals = rollup(component?.rows ?? [], ({ target }) => target);
  return new Map([...totals].map(([target, each]) => [target, isPacked ? Math.round(each.installed) : each.unpacked]));
}

/** A finding may name a component, one of its files, a package around it, or a file that its folder lacks. */
function findingsByRow(findings: JudgedFinding[], rows: ComponentSides[]): Map<ComponentSides, JudgedFinding[]> {
  const rowsAt = new Map<string, ComponentSides[]>();
  for (const row of rows) {
    const { path, files } = (row.head ?? row.base)!;
    const paths = distinct([path, ...files.map((file) => file.path), ...containersOf(path), WHOLE_SCAN]);
    for (const each of paths) entryOf(rowsAt, each, () => []).push(row);
  }
  const byRow = new Map<ComponentSides, JudgedFinding[]>();
  for (const finding of findings) {
    const nearest = [finding.path, ...foldersOf(finding.path)].find((path) => rowsAt.has(path));
    for (const row of rowsAt.get(nearest ?? '') ?? []) entryOf(byRow, row, () => []).push(finding);
  }
  return byRow;
}

/** Innermost first, as components name them: the top of a package keeps its slash. */
function foldersOf(path: string): string[] {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index).replace(/!$/, '!/'));
  return [...folders.reverse(), TOP_FOLDER];
}
