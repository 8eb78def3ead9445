// Finds the problems of a build and gives each its status. Later steps only hide or word them, and change no verdict.
import type { Build } from '../analysis/build.js';
import type { Diff } from '../compare/types.js';
import { isDamage } from '../names/rules.js';
import { guards } from '../rules/guard.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { outerPath } from '../util/paths.js';
import { type Decided, decide } from './decide.js';
import { type Detected, detect } from './detect.js';
import { markOld } from './on-base.js';

/** What the head is judged against. */
export interface Base {
  diff: Diff;
  /** The settings in base's report. Absent if base was given as files to scan, and not as a report. */
  settings?: Settings;
  /** The fatcheck release that made one of the scans, if it is so old that only losses can be compared. */
  limitedBy?: string;
  /** The fatcheck release that made one of the scans, if its digests of GPU code differ from today's. */
  oldDigestsBy?: string;
  /** The paths of old versions that the head has beside newer ones. The comparison leaves them out. */
  stale: string[];
}

export interface Judgement {
  decided: Decided[];
  onBase: Detected[];
  unusedWaivers: Waiver[];
}

export function judge(build: Build, settings: Settings, base?: Base): Judgement {
  const scene = { build, diff: base?.diff, asked: settings, policyFor: guards(settings, base?.diff, base?.settings) };
  const detected = detect(scene, settings, base?.limitedBy !== undefined);
  // Base is checked with the head's settings, so that a change which adds `targets` is not blamed for old gaps.
  const onBase = base ? detect({ ...scene, build: base.diff.base, diff: undefined }, settings) : [];
  if (base) {
    markOld(detected, onBase, base.diff);
    for (const each of detected) each.isOld ||= cannotBeCompared(each, base);
  }
  const due = detected.filter(({ problem, isOld }) => !problem.isReportedOnlyIfNew || (base && !isOld));

  const { decided, unusedWaivers } = decide(due, settings, base !== undefined, base?.settings?.waivers);
  return { decided, onBase, unusedWaivers };
}

/** Whether to treat a problem as old because base's report is too old or its file is stale. Damage is exempt. */
function cannotBeCompared({ rule, problem }: Detected, { limitedBy, stale }: Base): boolean {
  return !problem.change && !isDamage(rule) && (limitedBy !== undefined || stale.includes(outerPath(problem.path)));
}
