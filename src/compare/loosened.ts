import { distinct } from '../util/collections.js';
import type { FailOn } from '../report/finding.js';
import { pathMatcher } from '../util/paths.js';
import { policies } from '../settings/policy.js';
import {
  type Budget,
  formatGrowth,
  type Override,
  sameWaiver,
  type Settings,
  describeWaiver,
} from '../settings/settings.js';
import { formatSize, listOf, quote } from '../util/words.js';

const STRICTNESS: FailOn[] = ['never', 'new', 'error', 'warning'];

/** Each change since base that could let more through, as a sentence. */
export function loosenedSettings(base: Settings, head: Settings, components: string[]): string[] {
  const lines: string[] = [];
  const dropped = base.targets?.filter((target) => !head.targets?.includes(target)) ?? [];
  if (dropped.length > 0) lines.push(`No longer in \`targets\`: ${listOf(dropped)}.`);
  if (STRICTNESS.indexOf(head.failOn) < STRICTNESS.indexOf(base.failOn)) {
    lines.push(`\`fail-on\` went from \`${base.failOn}\` to \`${head.failOn}\`.`);
  }
  if (base.kernels && !head.kernels) lines.push('`kernels` is now off, so spills are not checked.');
  lines.push(...budgetChanges(base, head, ''));
  for (const glob of head.exclude) if (!base.exclude.includes(glob)) lines.push(`Newly excluded: ${quote(glob)}.`);
  for (const waiver of head.waivers) {
    if (!base.waivers.some((each) => sameWaiver(each, waiver)))
      lines.push(`New waiver of ${describeWaiver(waiver)}: ${waiver.reason}`);
  }
  const globs = distinct([...base.overrides, ...head.overrides].map(({ path }) => path));
  const changed = globs
    .map((glob) => ({ glob, changes: overrideChanges(glob, base, head) }))
    .filter(({ changes }) => changes.length > 0);
  const isExplained = pathMatcher(changed.map(({ glob }) => glob));
  const weakened = weakenedBy(
    base,
    head,
    components.filter((path) => !isExplained(path)),
  );
  if (weakened.length > 0) lines.push(`The overrides now ask less of ${listOf(weakened.map(quote), 5)}.`);
  return [...lines, ...changed.flatMap(({ changes }) => changes)];
}

/** Overrides interact, so their order alone can weaken what is asked of a component. */
function weakenedBy(base: Settings, head: Settings, paths: string[]): string[] {
  const [before, after] = [policies({ ...base, targets: head.targets }), policies(head)];
  return paths.filter((path) => {
    const [was, is] = [before(path), after(path)];
    return (is.anyBundle && !was.anyBundle) || was.targets?.some((target) => !is.targets?.includes(target));
  });
}

function overrideChanges(path: string, base: Settings, head: Settings): string[] {
  const [before, after] = [base, head].map(
    ({ overrides }): Override => Object.assign({ path }, ...overrides.filter((each) => each.path === path)) as Override,
  ) as [Override, Override];
  const where = ` for ${quote(path)}`;
  const lines = budgetChanges(before, after, where);
  if (after.coverage === 'any-bundle' && before.coverage !== 'any-bundle')
    lines.push(`\`coverage\` is now \`any-bundle\`${where}.`);
  if (!before.targets && !after.targets) return lines;

  const [was, is] = [before.targets ?? base.targets, after.targets ?? head.targets];
  const dropped = was?.filter((target) => !is?.includes(target));
  if (dropped?.length) lines.push(`No longer required${where}: ${listOf(dropped)}.`);
  else if (!was) lines.push(`Only ${listOf(is ?? [])} now counts${where}.`);
  return lines;
}

/** A tighter budget is shown too: bytes and percent do not compare, and a reviewer wants to see either. */
function budgetChanges(base: Budget, head: Budget, where: string): string[] {
  const shown = ({ maxSize, maxGrowth }: Budget): (string | undefined)[] => [
    maxSize === undefined ? undefined : formatSize(maxSize),
    maxGrowth && formatGrowth(maxGrowth),
  ];
  const [before, after] = [shown(base), shown(head)];
  const differs = [base.maxSize !== head.maxSize, JSON.stringify(base.maxGrowth) !== JSON.stringify(head.maxGrowth)];
  return ['max-size', 'max-growth'].flatMap((key, index) =>
    before[index] !== undefined && differs[index]
      ? [`\`${key}\`${where} went from ${before[index]} to ${after[index] ?? 'no limit'}.`]
      : [],
  );
}
