// Puts problems into words. A report has one finding for each GPU, since waivers match on it. A reader wants each
// story once, so problems that differ only in their GPU are described once more, together.
import { RULE_IDS, SEVERITIES } from '../names/rules.js';
import { type Finding, targetsOf } from '../report/finding.js';
import type { Report } from '../report/report.js';
import { RULES } from '../rules/registry.js';
import { namesOfGpus } from '../targets/products.js';
import { byTarget, vendorOf } from '../targets/target.js';
import { byText, distinct, groupBy, maxBy } from '../util/collections.js';
import type { Decided } from './decide.js';

export function describeAll(shown: Decided[]): Pick<Report, 'findings' | 'stories'> {
  const described = shown
    .map((decided) => ({ decided, finding: findingOf(decided) }))
    .sort((a, b) => byImportance(a.finding, b.finding));
  const stories: NonNullable<Report['stories']> = [];
  for (const group of groupBy(described, ({ decided }) => storyKeyOf(decided)).values()) {
    if (group.length === 1) continue;
    const { check, problem } = maxBy(group, ({ finding }) => finding.units ?? 0)!.decided;
    const targets = distinct(group.flatMap(({ finding }) => finding.target ?? [])).sort(byTarget);
    const { message, help } =
      check.story?.describe(group.map(({ decided }) => decided.problem)) ??
      check.describe(problem, namesOfGpus(targets));
    for (const each of group) each.finding.story = stories.length;
    stories.push({ message, help });
  }
  return { findings: described.map(({ finding }) => finding), stories: stories.length > 0 ? stories : undefined };
}

function findingOf({ rule, check, problem, severity, waiver, isOld }: Decided): Finding {
  const { path, target, targets, cause, units } = problem;
  const { message, help, subject, offset, declared, measured } = check.describe(
    problem,
    namesOfGpus(targetsOf(problem)),
  );
  const place = { offset, declared, measured };
  return {
    rule,
    severity,
    path,
    message,
    help,
    target,
    targets,
    subject,
    cause,
    units,
    ...place,
    waived: waiver?.reason,
    onBase: isOld || undefined,
  };
}

function storyKeyOf(decided: Decided): unknown {
  const { rule, check, problem, severity, status, waiver } = decided;
  const { path, cause, units, formerPath, gist, target = '' } = problem;
  const key = check.story
    ? check.story.keyOf(problem)
    : vendorOf(target) && [RULES[rule].checks.indexOf(check), path, cause, units, formerPath, gist].join('\0');
  return key === undefined ? decided : [rule, severity, status, waiver?.reason, key].join('\0');
}

function byImportance(a: Finding, b: Finding): number {
  const rules: readonly string[] = RULE_IDS;
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    rules.indexOf(a.rule) - rules.indexOf(b.rule) ||
    byText(a.path, b.path) ||
    (a.offset ?? 0) - (b.offset ?? 0) ||
    byTarget(a.target ?? '', b.target ?? '')
  );
}
