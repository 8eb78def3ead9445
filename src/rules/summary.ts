// What every output says of each target, worked out once from the build and the findings.
import type { Build } from '../build/build.js';
import { type JudgedFinding, needsAttention, targetsOf } from '../report/finding.js';
import type { TargetCoverage } from '../report/outcome.js';
import type { Report } from '../report/report.js';
import { isFor, overlap, REAL } from '../targets/serves.js';
import { byTarget, processorOf, vendorOf } from '../targets/target.js';
import { distinct, sum } from '../util/collections.js';
import { formatCount } from '../util/words.js';
import { policies } from './policy.js';
import { ruleOf } from './registry.js';

export function coverageByTarget(
  { settings, comparison }: Report,
  build: Build,
  findings: JudgedFinding[],
  isUnchecked: boolean,
): TargetCoverage[] {
  const policyFor = policies(settings);
  const relevant = findings.filter(({ rule, severity }) => severity !== 'notice' && ruleOf(rule)?.remark !== undefined);
  const onBase = comparison?.targets.map(({ target }) => target) ?? [];
  const sized = [...build.targets.keys(), ...onBase];
  // A GPU gets a row of its own unless the rows of its modes already stand for it.
  const asked = [...(settings.targets ?? []), ...relevant.flatMap(({ target }) => target ?? [])];
  const names = distinct([
    ...sized,
    ...asked.filter(
      (target) =>
        !sized.some(
          (each) =>
            each !== target && overlap(each, target) && isFor(each, target) && each.startsWith(`${target}:xnack-`),
        ),
    ),
  ]);

  return names.sort(byTarget).map((target): TargetCoverage => {
    // A finding that names no GPU may concern any.
    const own = relevant.filter((finding) => {
      const targets = targetsOf(finding);
      if (targets.length > 0) return targets.some((each) => overlap(each, target));
      return finding.targets === undefined && (finding.rule !== 'runtime-hazard' || finding.severity === 'error');
    });
    const flagged = new Set(own.filter((finding) => finding.target !== undefined).map(({ path }) => path));
    // A component counts where the target is asked of it or it has some, so that one that is exempt is no gap.
    const counted = build.components
      .filter(({ traits }) => traits.demand === 'listed')
      .map((component) => {
        const { targets, cubins } = policyFor(component);
        const coverage = component.coverage(cubins.includes(target) ? target + REAL : target);
        return { ...coverage, isAsked: flagged.has(component.path) || targets?.includes(target) };
      })
      .filter(({ served, isAsked }) => served > 0 || isAsked);
    const [served, total] = [sum(counted, (each) => each.served), sum(counted, (each) => each.total)];
    const share = served > 0 && served < total ? `${formatCount(served)} of ${formatCount(total)}` : '';

    const worst = own.find(({ status }) => status === 'failing') ?? own.find(needsAttention) ?? own[0];
    if (worst) {
      const level =
        worst.status === 'failing' || (worst.status === 'open' && worst.severity === 'error') ? 'failed' : 'warning';
      const isCounted = /^(missing|lost|uneven)-target/.test(worst.rule);
      const remark = (isCounted && share) || ruleOf(worst.rule)!.remark!;
      return {
        target,
        level,
        remark:
          worst.status === 'waived'
            ? `${remark}, waived`
            : worst.status === 'on-base'
              ? `${remark}, as on base`
              : remark,
      };
    }
    if (served === 0)
      return {
        target,
        remark: build.targets.has(target) ? 'not required' : onBase.includes(target) ? 'not built' : 'not needed',
      };
    const through = distinct(counted.flatMap((each) => each.through ?? [])).map((how) =>
      how.includes(' ') ? how : `through ${how}`,
    );
    return {
      target,
      level: isUnchecked ? undefined : 'passed',
      remark: [share, ...through].filter(Boolean).join(', '),
    };
  });
}

/** The targets that were found, by their bare processors where those pass. `failures` judges a list. */
export function listThatPasses(build: Build, failures: (list: string[]) => string[][]): string[] {
  const held = distinct(
    build.components.filter(({ traits }) => traits.demand === 'listed').flatMap(({ targets }) => targets),
  );
  const isServed = (target: string): boolean =>
    build.components.every(
      ({ traits, coverage }) => traits.demand !== 'listed' || coverage(target).lacking.length === 0,
    );
  let list = distinct(
    held
      .filter((target) => vendorOf(target))
      .flatMap((target) => [target.replace(':xnack-', ''), target, processorOf(target)].find(isServed) ?? []),
  );
  while (list.length > 0) {
    const blamed = failures(list);
    if (blamed.length === 0) return list.sort(byTarget);
    const passing = list.filter(
      (target) => !blamed.some((targets) => targets.length === 0 || targets.some((each) => overlap(each, target))),
    );
    list = passing.length < list.length ? passing : [];
  }
  return [];
}
