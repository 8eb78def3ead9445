// Works out the Coverage column of the table of targets, from the build and the findings.
import type { Build } from '../analysis/build.js';
import { type Coverage, mustServeList } from '../analysis/component.js';
import { type JudgedFinding, needsAttention, targetsOf } from '../report/finding.js';
import type { Report } from '../report/report.js';
import { GIVEN_UP } from '../rules/not-built.js';
import { policies } from '../rules/policy.js';
import { ruleOf } from '../rules/registry.js';
import type { Settings } from '../settings/settings.js';
import { isFor, overlap, REAL, serves } from '../targets/serves.js';
import { byTarget } from '../targets/target.js';
import { distinct, sum } from '../util/collections.js';
import { formatCount } from '../util/words.js';
import type { TargetCoverage } from './outcome.js';

/** The rules whose findings are shown as a count of units, such as `63 of 64`. */
const COUNTED = ['missing-target', 'lost-target', 'uneven-targets'];

export function coverageByTarget(
  { settings, comparison }: Report,
  build: Build,
  findings: JudgedFinding[],
  isUnchecked: boolean,
): TargetCoverage[] {
  const relevant = findings.filter(({ rule, severity }) => severity !== 'notice' && ruleOf(rule)?.remark !== undefined);
  const sized = distinct([...build.targets.keys(), ...(comparison?.targets.map(({ target }) => target) ?? [])]);
  // `gfx90a` needs no row of its own beside `gfx90a:xnack-`.
  const hasRow = (target: string): boolean => sized.some((each) => overlap(each, target) && serves([each], target));
  const asked = [...(settings.targets ?? []), ...relevant.flatMap(({ target }) => target ?? [])];
  const coverageOf = counter(build, settings);

  return distinct([...sized, ...asked.filter((target) => !hasRow(target))])
    .sort(byTarget)
    .map((target): TargetCoverage => {
      const named = relevant.filter((finding) => concerns(finding, target));
      const counted = coverageOf(target, named);
      const served = sum(counted, (each) => each.served);
      const total = sum(counted, (each) => each.total);
      const share = served > 0 && served < total ? `${formatCount(served)} of ${formatCount(total)}` : '';

      // A generic target or PTX that some units lost has no finding of its own, so its row uses those of its GPUs.
      const ranOnIt = (finding: JudgedFinding): boolean =>
        finding.rule === 'lost-target' && isFor(target, finding.target ?? '');
      const own = named.length === 0 && served < total ? relevant.filter(ranOnIt) : named;
      const worst = own.find(({ status }) => status === 'failing') ?? own.find(needsAttention) ?? own[0];
      if (worst) return flagged(target, worst, share);
      if (served === 0)
        return { target, remark: build.targets.has(target) ? '' : sized.includes(target) ? 'not built' : 'not needed' };
      const isExcused = ({ rule, cause }: JudgedFinding): boolean => rule === 'lost-target' || cause === GIVEN_UP;
      if (findings.some((each) => isExcused(each) && concerns(each, target)))
        return { target, remark: 'dropped in part' };
      const isPending = findings.some((each) => each.rule === 'missing-file' && concerns(each, target));
      const remark = [share, ...standInsOf(counted), isPending && 'if the shared package has its files']
        .filter(Boolean)
        .join(', ');
      return isUnchecked ? { target, remark: remark || 'not checked' } : { target, level: 'passed', remark };
    });
}

/** Whether a finding applies to a target's row. If it names no GPU, an error applies to all rows, a warning to none. */
function concerns(finding: JudgedFinding, target: string): boolean {
  const targets = targetsOf(finding);
  return targets.length > 0
    ? targets.some((each) => overlap(each, target))
    : finding.severity === 'error' && !finding.targets;
}

/** Returns a function that lists each component's coverage of a target, except where the target is not needed. */
function counter(build: Build, settings: Settings): (target: string, findings: JudgedFinding[]) => Coverage[] {
  const policyFor = policies(settings);
  const components = build.components.filter(mustServeList);
  return (target, findings) => {
    const named = new Set(findings.filter(({ rule }) => COUNTED.includes(rule)).map(({ path }) => path));
    return components.flatMap((component) => {
      const { required, cubins } = policyFor(component);
      const coverage = component.coverage(cubins.includes(target) ? target + REAL : target);
      return coverage.served > 0 || named.has(component.path) || required.includes(target) ? coverage : [];
    });
  };
}

function flagged(target: string, { rule, severity, status }: JudgedFinding, share: string): TargetCoverage {
  const what = (COUNTED.includes(rule) && share) || ruleOf(rule)!.remark!;
  return {
    target,
    level: status === 'failing' || (status === 'open' && severity === 'error') ? 'failed' : 'warning',
    remark: `${what}${status === 'waived' ? ', waived' : status === 'on-base' ? ', as on base' : ''}`,
  };
}

/** Returns remarks on what serves a GPU indirectly, such as `through gfx11-generic`. Whole phrases are kept as is. */
function standInsOf(counted: Coverage[]): string[] {
  return distinct(counted.flatMap(({ through }) => through ?? [])).map((through) => {
    if (through.includes(' ')) return through;
    return `${counted.every((each) => each.through === through) ? '' : 'partly '}through ${through}`;
  });
}
