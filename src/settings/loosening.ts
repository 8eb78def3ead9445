// The ways in which a change of a setting lets more through. Each declaration in schema.ts names one of these.
import { type FailOn, SEVERITIES, type Severity } from '../names/rules.js';
import { isOlder, type Platform } from '../targets/releases.js';
import { isForListed } from '../targets/serves.js';
import { distinct, groupBy } from '../util/collections.js';
import { pathMatcher } from '../util/globs.js';
import { listOf, quote } from '../util/words.js';
import type { Override, Settings, Waiver } from './settings.js';
import { amongWaivers, describeWaiver } from './waivers.js';

/** Both sides' settings, and the facts about the builds that some of the tests need. */
export interface Context {
  base: Settings;
  head: Settings;
  /** The GPUs that the base build has code for. */
  baseGpus: string[];
  baseNeed: (platform: Platform) => string | undefined;
  /** A rule's usual severity, and the worst that it gives, when no setting changes them. */
  severitiesOf: (rule: string) => { severity: Severity; gravest?: Severity } | undefined;
  /** The components of which the overrides now ask less. */
  weakened: string[];
}

export interface Change<T> {
  /** The setting's key in backticks, and for a key of an override its path. */
  name: string;
  was: T;
  now: T;
}

/** Returns a sentence for each way in which the change loosens the check. */
export type Loosening<T> = (change: Change<T>, context: Context) => string[];

/** Lists any change of a limit, even to a lower one, since bytes and percent do not compare. */
export function limitChanged<T>(format: (limit: T) => string): Loosening<T | undefined> {
  return ({ name, was, now }) => {
    if (was === undefined || JSON.stringify(was) === JSON.stringify(now)) return [];
    return [`${name} went from ${format(was)} to ${now === undefined ? 'no limit' : format(now)}.`];
  };
}

export function setTo(value: string | boolean, effect: string): Loosening<unknown> {
  return ({ name, was, now }) => (was !== value && now === value ? [`${name} is now \`${value}\`, so ${effect}.`] : []);
}

/** Lists a raised minimum release. A first one counts if it is above the base's need, since it silences that warning. */
export function releaseRaised(platform: Platform): Loosening<string | undefined> {
  return ({ name, was, now }, { baseNeed }) => {
    if (was) return !now || isOlder(was, now) ? [`${name} went from ${was} to ${now ?? 'none'}.`] : [];
    const need = now && baseNeed(platform);
    return need && isOlder(need, now) ? [`${name} is now ${now}, and the base build needed only ${need}.`] : [];
  };
}

export const targetDropped: Loosening<string[] | undefined> = ({ name, was, now }, { baseGpus }) => {
  const dropped = was?.filter((target) => !now?.includes(target)) ?? [];
  if (dropped.length > 0) return [`No longer in ${name}: ${listOf(dropped)}.`];
  const leftOut = !was && now ? baseGpus.filter((gpu) => !isForListed(gpu, now)) : [];
  return leftOut.length > 0 ? [`The new ${name} leaves out ${listOf(leftOut, 12)}, which the base has code for.`] : [];
};

/** Lists the targets that an override drops. An override with no list of its own has the top-level one. */
export const ownTargetDropped: Loosening<string[] | undefined> = ({ name, was, now }, context) => {
  if (!was && !now) return [];
  return targetDropped({ name, was: was ?? context.base.targets, now: now ?? context.head.targets }, context);
};

export const ptxAllowed: Loosening<string[] | undefined> = ({ was = [], now = [] }, { head }) => {
  const allowed = was.filter((target) => !now.includes(target) && head.targets?.includes(target));
  return allowed.length > 0 ? [`PTX is now enough for ${listOf(allowed)}.`] : [];
};

export const globAdded: Loosening<string[]> = ({ was, now }) => {
  const excluded = new Set(was);
  return now.filter((glob) => !excluded.has(glob)).map((glob) => `Newly excluded: ${quote(glob)}.`);
};

export const levelLowered: Loosening<FailOn> = ({ name, was, now }) => {
  const strictestFirst: FailOn[] = ['warning', 'error', 'new', 'never'];
  return strictestFirst.indexOf(now) > strictestFirst.indexOf(was)
    ? [`${name} went from \`${was}\` to \`${now}\`.`]
    : [];
};

export const ruleLowered: Loosening<Settings['rules']> = ({ was = {}, now = {} }, { severitiesOf }) => {
  const levels = [...SEVERITIES, 'off'];
  return distinct([...Object.keys(was), ...Object.keys(now)]).flatMap((id) => {
    const rule = severitiesOf(id);
    const before = was[id] ?? rule?.gravest ?? rule?.severity;
    const after = now[id] ?? rule?.severity;
    const isLower = before && after && levels.indexOf(after) > levels.indexOf(before);
    return isLower ? `The rule ${quote(id)} went from ${before} to ${after}.` : [];
  });
};

export const waiverAdded: Loosening<Waiver[]> = ({ was, now }) => {
  const isOld = amongWaivers(was);
  return now
    .filter((waiver) => !isOld(waiver))
    .map((waiver) => `New waiver of ${describeWaiver(waiver)}: ${waiver.reason}`);
};

/** `compare` lists what differs between two overrides of one glob. */
export function overrideChanged(
  compare: (was: Override, now: Override, context: Context, where: string) => string[],
): Loosening<Override[]> {
  return ({ was, now }, context) => {
    const before = groupBy(was, ({ path }) => path);
    const after = groupBy(now, ({ path }) => path);
    const changed = distinct([...before.keys(), ...after.keys()])
      .map((path) => {
        const merged = (overrides: Override[] = []): Override => Object.assign({ path }, ...overrides);
        return {
          path,
          lines: compare(merged(before.get(path)), merged(after.get(path)), context, ` for ${quote(path)}`),
        };
      })
      .filter(({ lines }) => lines.length > 0);
    // The last override that matches a path wins, so a new order alone can ask less of it.
    const isListed = pathMatcher(changed.map(({ path }) => path));
    const others = context.weakened.filter((path) => !isListed(path)).map(quote);
    const lines = changed.flatMap((each) => each.lines);
    return others.length > 0 ? [`The overrides now ask less of ${listOf(others, 5)}.`, ...lines] : lines;
  };
}
