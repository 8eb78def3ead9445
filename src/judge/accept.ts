// Works out the settings under which a change has no error. `accept` and `init` write them into the config, and the
// comment shows that edit. It drops GPUs, adds overrides, raises limits, and then waives the errors that remain.
import type { Build } from '../analysis/build.js';
import { anyServes, mustServeList } from '../analysis/component.js';
import { HAZARD_CAUSES, isDamage } from '../names/rules.js';
import { needsEdit, targetsOf, WHOLE_SCAN } from '../report/finding.js';
import { ruleOf } from '../rules/registry.js';
import { higherThan } from '../settings/limits.js';
import type { Override, Settings, Waiver } from '../settings/settings.js';
import { amongWaivers } from '../settings/waivers.js';
import { expand } from '../targets/list.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { isFor, overlap, REAL } from '../targets/serves.js';
import { byTarget, processorOf } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { globIndex } from '../util/globs.js';
import { lastingGlobs } from '../util/lasting-glob.js';
import type { Decided } from './decide.js';
import type { Base, Judgement } from './judge.js';
import { withOverrides, withoutGpus } from './overrides.js';
import { waiverIndex } from './waivers.js';

export interface Proposal {
  build: Build;
  base?: Base;
  /** Judges the change under other settings. It must be memoised, since the same settings are passed repeatedly. */
  judgeWith: (settings: Settings) => Judgement;
  /** Returns the `reason` text for new waivers. It is lazy because making the text may load node:crypto. */
  reason: () => string;
  /** Whether a flag or an Action input sets `targets`, and so overrules the list in the config. */
  isListGiven?: boolean;
}

export interface Accepted {
  settings: Settings;
  /** The GPUs in `targets` that neither build has. Another leg may build them, so their errors are not waived. */
  unbuilt: string[];
}

/** Returns the settings under which the change passes, or undefined for a damaged build, which is never intended. */
export function accept(given: Settings, change: Proposal): Accepted | undefined {
  const { build, base, judgeWith, reason } = change;
  const isGone = (gpu: string): boolean => !hasCodeFor(build, given.cubins?.includes(gpu) ? gpu + REAL : gpu);
  const gone = given.targets?.filter(isGone) ?? [];
  const dropped = gone.filter((gpu) => base && hasCodeFor(base.diff.base, gpu));
  const unbuilt = gone.filter((gpu) => !dropped.includes(gpu));
  const errorsUnder = (settings: Settings): Decided[] =>
    judgeWith(settings).decided.filter((each) => needsEdit(each) && !unbuilt.includes(each.problem.target ?? ''));
  if (errorsUnder(given).some(({ rule }) => isDamage(rule))) return undefined;

  let settings = dropped.length > 0 ? withoutGpus(given, dropped, ownGpusOf(build), change.isListGiven) : given;
  if (base) settings = withoutOldOverrides(settings, base.diff.base, build);
  const errors = errorsUnder(settings);
  settings = errors.reduce(withRaisedLimits, withOverrides(settings, build, errors));

  const remaining = errorsUnder(settings);
  const old = new Set(base ? oldWaivers(judgeWith(given), judgeWith(settings), build, base) : []);
  const waivers = [...settings.waivers.filter((waiver) => !old.has(waiver)), ...waiversFor(remaining, build, reason)];
  settings = { ...settings, waivers };
  return { settings: base ? withNewGpus(settings, build, errorsUnder) : settings, unbuilt };
}

export function hasCodeFor(build: Build, gpu: string): boolean {
  return anyServes(build.components.filter(mustServeList), gpu);
}

/** Returns the GPUs that a build has code compiled for by name, not through a generic target, SPIR-V or PTX. */
function ownGpusOf(build: Build): string[] {
  const processors = distinct(
    build.components.filter(mustServeList).flatMap(({ targets }) => targets.map(processorOf)),
  );
  const isGpu = (name: string): boolean => /^(gfx|sm_)/.test(name) && !GENERIC_MEMBERS.has(name);
  return processors.filter((name) => isGpu(name) && expand(name) && hasCodeFor(build, name)).sort(byTarget);
}

/** Adds to `targets` each GPU that the build has code for, unless listing that GPU causes an error. */
function withNewGpus(settings: Settings, build: Build, errorsUnder: (settings: Settings) => Decided[]): Settings {
  const listed = settings.targets;
  if (!listed) return settings;
  const isListed = (gpu: string): boolean =>
    listed.some((each) => overlap(each, gpu) || GENERIC_MEMBERS.get(each)?.includes(gpu));
  let added = ownGpusOf(build).filter((gpu) => !isListed(gpu));
  while (added.length > 0) {
    const wider = { ...settings, targets: [...listed, ...added] };
    const errors = errorsUnder(wider);
    if (errors.length === 0) return wider;
    const blamed = new Set(errors.flatMap(({ problem }) => targetsOf(problem)));
    added = added.some((gpu) => blamed.has(gpu)) ? added.filter((gpu) => !blamed.has(gpu)) : [];
  }
  return settings;
}

function withRaisedLimits(settings: Settings, { problem: { raised } }: Decided): Settings {
  if (!raised) return settings;
  if (raised.override === undefined) return { ...settings, ...higherThan(settings, raised) };
  const raise = (each: Override): Override =>
    each.path === raised.override ? { ...each, ...higherThan(each, raised) } : each;
  return { ...settings, overrides: settings.overrides.map(raise) };
}

/** Removes the overrides that matched a file of base and none of the head. Others may serve another leg, and stay. */
function withoutOldOverrides(settings: Settings, base: Build, head: Build): Settings {
  const overridesFor = globIndex(settings.overrides, ({ path }) => path);
  const before = new Set(pathsIn(base).flatMap(overridesFor));
  const after = new Set(pathsIn(head).flatMap(overridesFor));
  const overrides = settings.overrides.filter((each) => after.has(each) || !before.has(each));
  return overrides.length < settings.overrides.length ? { ...settings, overrides } : settings;
}

/** Returns the unused waivers to delete: those that the edit made needless, and those for an already merged loss. */
function oldWaivers(before: Judgement, { unusedWaivers }: Judgement, build: Build, base: Base): Waiver[] {
  const covering = waiverIndex(unusedWaivers);
  const used = new Set([...before.onBase, ...before.decided].flatMap(({ rule, problem }) => covering(rule, problem)));
  const isInherited = amongWaivers(base.settings?.waivers ?? []);
  const here = new Set(pathsIn(build).flatMap(globIndex(unusedWaivers, ({ path = '**' }) => path)));
  const isSpent = (waiver: Waiver): boolean => {
    const { findsLosses, needsBase } = ruleOf(waiver.rule) ?? {};
    // Whether the waiver is for this leg. If its rule also fires with no base, another leg may still need it.
    const isOurs = needsBase || (here.has(waiver) && (!waiver.target || hasCodeFor(build, waiver.target)));
    return Boolean(findsLosses && isOurs) && isInherited(waiver);
  };
  return unusedWaivers.filter((waiver) => used.has(waiver) || isSpent(waiver));
}

/** Returns the narrowest waivers that cover these errors. */
function waiversFor(errors: Decided[], build: Build, reason: () => string): Waiver[] {
  if (errors.length === 0) return [];
  const globFor = lastingGlobs(
    distinct([...build.components, ...errors.map(({ problem }) => problem)].map(({ path }) => path)),
  );
  const held = distinct(build.components.filter(mustServeList).flatMap(({ targets }) => targets));
  const waivers = errors.map(({ rule, problem }): Waiver => {
    const target = problem.target && expand(problem.target)?.[0];
    const cause = HAZARD_CAUSES.find((each) => each === problem.cause);
    // A GPU that the whole build has lost gets one waiver with no path, and not one for each library.
    const isEverywhere = rule === 'lost-target' && target && !held.some((each) => isFor(each, target));
    const path = isEverywhere || problem.path === WHOLE_SCAN ? undefined : globFor(problem.path);
    return { rule, ...(path && { path }), ...(target && { target }), ...(cause && { cause }), reason: reason() };
  });
  return [...groupBy(waivers, (waiver) => JSON.stringify(waiver)).values()].map(([first]) => first!);
}

function pathsIn({ inventory, components }: Build): string[] {
  return [...inventory.files, ...components].map(({ path }) => path);
}
