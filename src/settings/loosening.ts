// Tests for the changes of settings that make the check less strict. Each setting in schema.ts names its test.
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
  /** The paths of the components for which the overrides now require fewer GPUs or less coverage. */
  weakened: string[];
}

export interface SettingChange<T> {
  /** How a message names the setting: its key in backticks, and the path if the key is in an override. */
  name: string;
  was: T;
  now: T;
}

/** Returns a sentence for each way in which the change loosens the check. */
export type Loosening<T> = (change: SettingChange<T>, context: Context) => string[];

/** Reports any change of an existing limit, even to a lower one, since bytes and percent cannot be compared. */
export function limitChanged<T>(format: (limit: T) => string): Loosening<T | undefined> {
  return ({ name, was, now }) => {
    if (was === undefined || JSON.stringify(was) === JSON.stringify(now)) return [];
    return [`${name} went from ${format(was)} to ${now === undefined ? 'no limit' : format(now)}.`];
  };
}

export function setTo(value: string | boolean, effect: string): Loosening<unknown> {
  return ({ name, was, now }) => (was !== value && now === value ? [`${name} is now \`${value}\`, so ${effect}.`] : []);
}

/** Reports a raised `min-rocm` or `min-cuda`, or a new one above what base needed, since that silences a warning. */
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

/** Reports overrides that became less strict. `compare` does that for base's and the head's override of one glob. */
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
    // Components that no changed override explains are listed too, since reordering overrides can also relax them.
    const isListed = pathMatcher(changed.map(({ path }) => path));
    const others = context.weakened.filter((path) => !isListed(path)).map(quote);
    const lines = changed.flatMap((each) => each.lines);
    return others.length > 0 ? [`The overrides now ask less of ${listOf(others, 5)}.`, ...lines] : lines;
  };
}
