import { distinct, groupBy, sum } from '../../util/collections.js';
import { componentsOf } from '../../build/components.js';
import { coverageOf } from '../../build/coverage.js';
import { GAP_RULES } from '../../report/finding.js';
import { policies } from '../../settings/policy.js';
import type { Report } from '../../report/report.js';
import { targetSizes } from '../../build/sizes.js';
import { productOf } from '../../targets/products.js';
import { byTarget } from '../../targets/target.js';
import { formatCount, shorten } from '../../util/words.js';
import { isUnchecked, openFindings } from '../verdict.js';
import { changeCells, type Dialect, sizeCell, type Table } from './table.js';

export function targetTable(report: Report, { head, marks }: Dialect): Table {
  const { files, settings, comparison, findings } = report;
  const sizes = targetSizes(files);
  const before = new Map(comparison?.targets.map(({ target, base }) => [target, base]));
  const gaps = groupBy(
    findings.filter(({ rule, target }) => target !== undefined && GAP_RULES.includes(rule)),
    ({ target }) => target!,
  );
  const open = new Set(openFindings(report));
  const policyFor = policies(settings);

  /** A component counts where the target is asked of it or it has some, so that one that is exempt is no gap. */
  const coverageCell = (target: string): string => {
    const own = gaps.get(target) ?? [];
    const flagged = new Set(own.map(({ path }) => path));
    const counted = componentsOf(files)
      .map((component) => ({ path: component.path, ...coverageOf(component, target) }))
      .filter(({ path, served }) => served > 0 || flagged.has(path) || policyFor(path).targets?.includes(target));
    const [served, total] = [sum(counted, (each) => each.served), sum(counted, (each) => each.total)];
    if (total === 0 && own.length === 0) return before.has(target) && !sizes.has(target) ? 'not built' : '–';

    let mark = served > 0 && !isUnchecked(report) ? marks.passed : '';
    if (own.length > 0)
      mark = own.some((each) => open.has(each) && each.severity === 'error') ? marks.failed : marks.warning;
    return `${mark} ${total === 0 ? 'none' : `${formatCount(served)}/${formatCount(total)}`}`.trim();
  };

  const names = distinct([...sizes.keys(), ...before.keys(), ...(settings.targets ?? []), ...gaps.keys()]);
  const rows = names.sort(byTarget).map((target) => {
    const name = [shorten(target, 60), productOf(target)].filter(Boolean).join(' · ');
    const size = sizes.get(target) ?? 0;
    return [
      name,
      coverageCell(target),
      ...(comparison ? changeCells({ base: before.get(target) ?? 0, head: size }) : [sizeCell(size)]),
    ];
  });
  return {
    header: ['Target', 'Coverage', ...(comparison ? ['Base', head, 'Change'] : ['Unpacked'])],
    wordColumns: 2,
    rows,
  };
}
