// The coverage grid: a column for each target, and a row for each component.
import type { Component } from '../../analysis/component.js';
import { rollup } from '../../analysis/size-rows.js';
import type { ComponentSides } from '../../compare/types.js';
import { WHOLE_SCAN } from '../../report/finding.js';
import type { Outcome } from '../../judge/outcome.js';
import { productOf } from '../../targets/products.js';
import { distinct, groupBy } from '../../util/collections.js';
import { containersOf } from '../../util/paths.js';
import { homeFinder } from '../homes.js';
import type { Cell, TargetData } from './page-data.js';

/** Returns the grid's columns. Targets with a finding come first. */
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
  // Base's components are homes too, for the findings about removed files.
  const components = [...rows.flatMap(({ base }) => base ?? []), ...outcome.build.components];
  const byHome = groupBy(outcome.findings, homeFinder(components));
  return rows.map((row) => {
    const { path, sharedFiles = [] } = (row.head ?? row.base)!;
    const homes = [
      path,
      row.base?.path ?? path,
      ...sharedFiles.map((file) => file.path),
      ...containersOf(path),
      WHOLE_SCAN,
    ];
    const findings = distinct(homes).flatMap((home) => byHome.get(home) ?? []);
    const coverage = outcome.coverageOf(row.head, findings);
    const isPacked = [row.base, row.head].every((side) => !side?.sizes.unpacked) || undefined;
    const before = sizesOf(row.state === 'unreadable' ? undefined : row.base, isPacked);
    const after = sizesOf(row.head, isPacked);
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
