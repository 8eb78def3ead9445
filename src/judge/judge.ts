// Finds the problems of a build, and gives each its status. Collapsing and describing them then changes no verdict.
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
  /** The settings in base's report. Absent if base is a build. */
  settings?: Settings;
  /** The older release that made one of the scans, if that leaves only losses to be compared. */
  limitedBy?: string;
  /** The older release that made one of the scans, if its digests cannot be compared. */
  oldDigestsBy?: string;
  /** The paths of the head's stale files, which the diff leaves out. */
  stale: string[];
}

export interface Judgement {
  decided: Decided[];
  /** The problems of the base build. */
  onBase: Detected[];
  unusedWaivers: Waiver[];
}

export function judge(build: Build, settings: Settings, base?: Base): Judgement {
  const scene = { build, diff: base?.diff, asked: settings, policyFor: guards(settings, base?.diff, base?.settings) };
  const detected = detect(scene, settings, base?.limitedBy !== undefined);
  // Base is judged with the head's settings, so that the change which adopts a list is not blamed for old gaps.
  const onBase = base ? detect({ ...scene, build: base.diff.base, diff: undefined }, settings) : [];
  if (base) {
    markOld(detected, onBase, base.diff);
    for (const each of detected) each.isOld ||= cannotBeCompared(each, base);
  }
  const due = detected.filter(({ problem, isOld }) => !problem.isReportedOnlyIfNew || (base && !isOld));

  const { decided, unusedWaivers } = decide(due, settings, base !== undefined, base?.settings?.waivers);
  return { decided, onBase, unusedWaivers };
}

/** Whether base cannot show that a problem is new. Damage counts as new all the same. */
function cannotBeCompared({ rule, problem }: Detected, { limitedBy, stale }: Base): boolean {
  return !problem.change && !isDamage(rule) && (limitedBy !== undefined || stale.includes(outerPath(problem.path)));
}
