// Gives each problem its severity, its waiver and its status. After this step the verdict is fixed.
import { isDamage, type Severity } from '../names/rules.js';
import type { Status } from '../report/finding.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { impliersAmong } from './implications.js';
import type { Detected } from './judge.js';
import { RULES } from '../rules/registry.js';
import { statusOf } from './status.js';
import { amongWaivers } from '../settings/waivers.js';
import { waiverIndex } from './waivers.js';

export interface Decided extends Detected {
  severity: Severity;
  waiver?: Waiver;
  status: Status;
  /** The problems that already say what this one says. */
  impliedBy: Decided[];
}

export function decide(
  detected: Detected[],
  settings: Settings,
  hasBase: boolean,
  baseWaivers: Waiver[] | undefined,
): { decided: Decided[]; unusedWaivers: Waiver[] } {
  const [waiversFor, isInherited] = [waiverIndex(settings.waivers), amongWaivers(baseWaivers ?? [])];
  const unused = new Set(settings.waivers);
  const decided = detected.map((each): Decided => {
    const { rule, problem } = each;
    // A waiver that was merged for one loss must not hide the next.
    const covering = waiversFor(rule, problem).filter((waiver) => !(problem.change === 'loss' && isInherited(waiver)));
    for (const waiver of covering) unused.delete(waiver);
    const severity = (settings.rules?.[rule] as Severity | undefined) ?? problem.severity ?? RULES[rule].severity;
    const waiver = covering.find((one) => !isInherited(one)) ?? covering[0];
    return { ...each, severity, waiver, status: 'open', impliedBy: [] };
  });

  // Whoever waives a gap that this change opens has accepted the loss that it is. An older waiver accepts nothing new.
  const isForThisChange = ({ rule, waiver, hasPrecedent }: Decided): boolean =>
    waiver !== undefined && !isDamage(rule) && (baseWaivers ? !isInherited(waiver) : !hasPrecedent);
  const impliersOf = impliersAmong(decided);
  for (const each of decided) {
    const { rule, severity, isOld } = each;
    each.impliedBy = impliersOf(each);
    each.waiver ??= each.impliedBy.find(isForThisChange)?.waiver;
    each.status = statusOf({ rule, severity, waived: each.waiver?.reason, onBase: isOld }, settings.failOn, hasBase);
  }
  return { decided, unusedWaivers: [...unused] };
}
