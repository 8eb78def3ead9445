// Gives each problem its severity, its waiver and its status. After this step the verdict is fixed.
import type { Severity } from '../names/rules.js';
import type { Status } from '../report/finding.js';
import { RULES } from '../rules/registry.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { amongWaivers } from '../settings/waivers.js';
import type { Detected } from './detect.js';
import { statusOf } from './status.js';
import { waiverIndex } from './waivers.js';

export interface Decided extends Detected {
  severity: Severity;
  waiver?: Waiver;
  status: Status;
}

export function decide(
  detected: Detected[],
  settings: Settings,
  hasBase: boolean,
  baseWaivers: Waiver[] | undefined,
): { decided: Decided[]; unusedWaivers: Waiver[] } {
  const waiversFor = waiverIndex(settings.waivers);
  const isInherited = amongWaivers(baseWaivers ?? []);
  const unused = new Set(settings.waivers);
  const decided = detected.map((each): Decided => {
    const { rule, problem, isOld } = each;
    // A waiver that base already had does not cover a new loss: it was written for an earlier one.
    const covering = waiversFor(rule, problem).filter((waiver) => !(problem.change === 'loss' && isInherited(waiver)));
    for (const waiver of covering) unused.delete(waiver);
    const severity = (settings.rules?.[rule] as Severity | undefined) ?? problem.severity ?? RULES[rule].severity;
    const waiver = covering.find((one) => !isInherited(one)) ?? covering[0];
    const status = statusOf({ rule, severity, waived: waiver?.reason, onBase: isOld }, settings.failOn, hasBase);
    return { ...each, severity, waiver, status };
  });
  return { decided, unusedWaivers: [...unused] };
}
