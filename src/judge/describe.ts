// Turns problems into the report's findings, one for each file and GPU, since waivers match on those. Findings with the
// same cause also share a "story": one message, about the worst of them, that is shown in place of them all.
import { RULE_IDS, SEVERITIES } from '../names/rules.js';
import { type Finding, targetsOf } from '../report/finding.js';
import type { Report } from '../report/report.js';
import { RULES } from '../rules/registry.js';
import { namesOfGpus } from '../targets/products.js';
import { byTarget, vendorOf } from '../targets/target.js';
import { byText, distinct, groupBy, maxBy } from '../util/collections.js';
import { plural } from '../util/words.js';
import type { Decided } from './decide.js';

type StoryWords = NonNullable<Report['stories']>[number];

export function describeAll(shown: Decided[]): Pick<Report, 'findings' | 'stories'> {
  const findings = new Map(shown.map((decided) => [decided, findingOf(decided)]));
  const sorted = shown.toSorted((a, b) => byImportance(findings.get(a)!, findings.get(b)!));
  const stories: StoryWords[] = [];
  for (const places of groupBy(groupBy(sorted, placeKeyOf).values(), causeKeyOf).values()) {
    const all = places.flat();
    if (all.length === 1) continue;
    for (const decided of all) findings.get(decided)!.story = stories.length;
    stories.push(storyOf(places));
  }
  return {
    findings: sorted.map((decided) => findings.get(decided)!),
    stories: stories.length > 0 ? stories : undefined,
  };
}

/** Returns a grouping key that is equal for problems which are in one file and differ only in their GPU. */
function placeKeyOf(decided: Decided): unknown {
  const { path, units, target = '' } = decided.problem;
  if (!vendorOf(target) || decided.check.isToldByWorst) return decided;
  return JSON.stringify([kindOf(decided), path, units]);
}

/** Returns a grouping key for one file's problems. It is equal for files with the same fault on the same GPUs. */
function causeKeyOf(place: Decided[]): string {
  const items = place.flatMap(({ problem }) => problem.items ?? []);
  return JSON.stringify([kindOf(place[0]!), items, place[0]!.check.isToldByWorst || gpusOf(place)]);
}

function kindOf({ rule, check, problem, severity, status, waiver }: Decided): unknown {
  const { cause, change, formerPath, gist } = problem;
  return [rule, RULES[rule].checks.indexOf(check), severity, status, waiver?.reason, cause, change, formerPath, gist];
}

function storyOf(places: Decided[][]): StoryWords {
  const worst = maxBy(places, ([first]) => first!.problem.weight ?? first!.problem.units ?? 0)!;
  const { check, problem } = worst[0]!;
  const named = worst.length > 1 ? gpusOf(worst) : targetsOf(problem);
  const { message, help } = check.describe(problem, namesOfGpus(named));

  const further = gpusOf(places.flat()).filter((gpu) => !named.includes(gpu));
  const repeats = places.filter(([first]) => first!.problem.path === problem.path).length - 1;
  let more = '';
  if (further.length > 0) more = ` There are similar findings for ${namesOfGpus(further).ids}.`;
  else if (repeats > 0) more = ` The same file has ${plural(repeats, 'more finding')} of this kind.`;
  return { path: problem.path, message: message + more, help };
}

function gpusOf(all: Decided[]): string[] {
  return distinct(all.flatMap(({ problem }) => problem.target ?? [])).sort(byTarget);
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
