import type { Build } from '../analysis/build.js';
import { isDamage } from '../names/rules.js';
import { type Finding, WHOLE_SCAN } from '../report/finding.js';
import { vendorOf } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { lastingGlobs } from '../util/lasting-glob.js';

/** The config lines of the narrowest waivers that accept these findings. Damage is never intended, so it gets none. */
export function waiversFor(findings: Finding[], build: Build, reason = 'Say why this is intended'): string[][] {
  const waivable = findings.filter(({ rule }) => !isDamage(rule));
  if (waivable.length === 0) return [];
  const globFor = lastingGlobs([...build.components, ...findings].map(({ path }) => path));
  const isNamed = ({ target }: Finding): boolean => vendorOf(target ?? '') !== undefined;
  const groups = groupBy(waivable, (finding) =>
    [finding.rule, finding.path, finding.cause, isNamed(finding)].join('\0'),
  );
  return [...groups.values()].map((group) => {
    const { rule, path, cause } = group[0]!;
    const targets = distinct(group.filter(isNamed).map(({ target }) => target));
    return [
      `  - rule: ${rule}`,
      ...(path === WHOLE_SCAN ? [] : [`    path: '${globFor(path)}'`]),
      ...(targets.length > 0 ? [`    target: '${targets.join(' ')}'`] : []),
      ...(cause && /^[a-z-]+$/.test(cause) ? [`    cause: ${cause}`] : []),
      `    reason: ${reason}`,
    ];
  });
}
