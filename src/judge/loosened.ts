import type { Build } from '../analysis/build.js';
import type { Diff } from '../compare/diff.js';
import { type FailOn, SEVERITIES } from '../names/rules.js';
import type { Override, Settings } from '../settings/settings.js';
import { isOlder, oldestOf, PLATFORMS } from '../targets/releases.js';
import { isForListed } from '../targets/serves.js';
import { byTarget } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { pathMatcher } from '../util/globs.js';
import { formatGrowth, formatSize, listOf, quote } from '../util/words.js';
import { policies } from '../rules/policy.js';
import { ruleOf } from '../rules/registry.js';
import { amongWaivers, describeWaiver } from './waivers.js';

type Budget = Pick<Settings, 'maxSize' | 'maxGrowth' | 'maxFileSize'>;

const LEVELS: string[] = [...SEVERITIES, 'off'];
const STRICTNESS: FailOn[] = ['never', 'new', 'error', 'warning'];

/** Each change since base that could let more through, as a sentence. */
export function loosenedSettings(base: Settings, head: Settings, diff: Diff): string[] {
  const lines: string[] = [];
  const dropped = base.targets?.filter((target) => !head.targets?.includes(target)) ?? [];
  if (dropped.length > 0) lines.push(`No longer in \`targets\`: ${listOf(dropped)}.`);
  const leftOut = !base.targets && head.targets ? gpusLeftOut(diff.base, head.targets) : [];
  if (leftOut.length > 0) lines.push(`The new \`targets\` leaves out ${listOf(leftOut, 12)}, which base served.`);
  const anyCode = base.cubins?.filter((target) => !dropped.includes(target) && !head.cubins?.includes(target)) ?? [];
  if (anyCode.length > 0) lines.push(`PTX is now enough for ${listOf(anyCode)}.`);
  for (const platform of PLATFORMS) {
    const [was, is] = [oldestOf(base, platform), oldestOf(head, platform)];
    if (was !== undefined && (is === undefined || isOlder(was, is)))
      lines.push(`\`min-${platform}\` went from ${was} to ${is ?? 'none'}.`);
  }
  lines.push(...loweredRules(base, head));
  if (STRICTNESS.indexOf(head.failOn) < STRICTNESS.indexOf(base.failOn)) {
    lines.push(`\`fail-on\` went from \`${base.failOn}\` to \`${head.failOn}\`.`);
  }
  if (base.kernels && !head.kernels) lines.push('`kernels` is now off, so lost kernels and spills are not seen.');
  lines.push(...budgetChanges(base, head, ''));
  const [excluded, isInherited] = [new Set(base.exclude), amongWaivers(base.waivers)];
  for (const glob of head.exclude) if (!excluded.has(glob)) lines.push(`Newly excluded: ${quote(glob)}.`);
  for (const waiver of head.waivers) {
    if (!isInherited(waiver)) lines.push(`New waiver of ${describeWaiver(waiver)}: ${waiver.reason}`);
  }
  const [before, after] = [base, head].map(({ overrides }) => groupBy(overrides, ({ path }) => path));
  const merged = (path: string, side: typeof before): Override => Object.assign({ path }, ...(side!.get(path) ?? []));
  const changed = distinct([...before!.keys(), ...after!.keys()])
    .map((glob) => ({ glob, changes: overrideChanges(merged(glob, before), merged(glob, after), base, head) }))
    .filter(({ changes }) => changes.length > 0);
  const isExplained = pathMatcher(changed.map(({ glob }) => glob));
  const weakened = weakenedBy(
    base,
    head,
    diff.head.components.map(({ path }) => path).filter((path) => !isExplained(path)),
  );
  if (weakened.length > 0) lines.push(`The overrides now ask less of ${listOf(weakened.map(quote), 5)}.`);
  return [...lines, ...changed.flatMap(({ changes }) => changes)];
}

function gpusLeftOut({ components }: Build, listed: string[]): string[] {
  const held = distinct(components.flatMap(({ targets, traits }) => (traits.demand === 'none' ? [] : targets)));
  // PTX and SPIR-V are for whatever comes, and no list can name that.
  const gpus = held.filter((target) => /^(gfx|sm_)/.test(target));
  return gpus.filter((target) => !isForListed(target, listed)).sort(byTarget);
}

function loweredRules(base: Settings, head: Settings): string[] {
  return distinct([base, head].flatMap(({ rules = {} }) => Object.keys(rules))).flatMap((id) => {
    const rule = ruleOf(id);
    const [was, is] = [base.rules?.[id] ?? rule?.gravest ?? rule?.severity, head.rules?.[id] ?? rule?.severity];
    return was && is && LEVELS.indexOf(is) > LEVELS.indexOf(was)
      ? `The rule ${quote(id)} went from ${was} to ${is}.`
      : [];
  });
}

/** Overrides interact, so their order alone can weaken what is asked of a component. */
function weakenedBy(base: Settings, head: Settings, paths: string[]): string[] {
  const [before, after] = [policies({ ...base, targets: head.targets }), policies(head)];
  return paths.filter((path) => {
    const [was, is] = [before({ path }), after({ path })];
    return (is.anyBundle && !was.anyBundle) || was.targets?.some((target) => !is.targets?.includes(target));
  });
}

function overrideChanges(before: Override, after: Override, base: Settings, head: Settings): string[] {
  const where = ` for ${quote(after.path)}`;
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
  const keys = { maxSize: 'max-size', maxGrowth: 'max-growth', maxFileSize: 'max-file-size' };
  const shown = (limit: Budget[keyof Budget]): string =>
    limit === undefined ? 'no limit' : typeof limit === 'number' ? formatSize(limit) : formatGrowth(limit);
  return (Object.keys(keys) as (keyof Budget)[])
    .filter((key) => base[key] !== undefined && JSON.stringify(base[key]) !== JSON.stringify(head[key]))
    .map((key) => `\`${keys[key]}\`${where} went from ${shown(base[key])} to ${shown(head[key])}.`);
}
