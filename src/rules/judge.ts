import type { Pairing } from '../compare/pairing.js';
import { entryOf } from '../util/collections.js';
import { componentsOf, isHiding } from '../build/components.js';
import type { Finding } from '../report/finding.js';
import type { FileRecord } from '../inventory/inventory.js';
import { pathMatcher } from '../util/paths.js';
import { policies } from '../settings/policy.js';
import { sameWaiver, type Settings, type Waiver } from '../settings/settings.js';
import { isFor } from '../targets/serves.js';
import { processorOf } from '../targets/target.js';

import { RULES } from './registry.js';
import type { Context } from './rule.js';

export interface Judgement {
  findings: Finding[];
  /** Those that come from comparing. */
  compared: Set<Finding>;
  unusedWaivers: Waiver[];
}

/** Runs every rule, and applies the waivers. */
export function judge(
  files: FileRecord[],
  settings: Settings,
  pairing?: Pairing,
  baseWaivers: Waiver[] = [],
): Judgement {
  const waivers = settings.waivers.map((waiver) => ({
    waiver,
    matches: waiver.path === undefined ? () => true : pathMatcher([waiver.path]),
    isInherited: baseWaivers.some((each) => sameWaiver(each, waiver)),
    isUsed: false,
  }));
  const findings: Finding[] = [];
  const reported = new Map<string, Set<string>>();
  const context: Context = {
    files,
    components: componentsOf(files),
    settings,
    pairing,
    policyFor: policies(settings),
    hasUnread: () => findings.some(({ rule, waived }) => waived === undefined && isHiding(rule)),
    isReported(rule, target, path) {
      const targets = [...(reported.get(path === undefined ? rule : `${rule} ${path}`) ?? [])];
      return targets.some((each) => each === target || (rule === 'lost-target' && isFor(each, target)));
    },
  };

  const compared = new Set<Finding>();
  for (const rule of RULES) {
    for (const { compared: isCompared, severity = rule.severity, path, message, help, ...rest } of rule.check(
      context,
    )) {
      const finding: Finding = { rule: rule.id, severity, path, message, help, ...rest };
      // A waiver that was merged for one loss must not hide the next.
      const covering = waivers.filter(
        ({ waiver, matches, isInherited }) =>
          covers(waiver, finding) && matches(path) && !(isInherited && rule.id === 'lost-target'),
      );
      for (const each of covering) each.isUsed = true;
      finding.waived = covering[0]?.waiver.reason;
      findings.push(finding);
      if (isCompared) compared.add(finding);
      if (finding.target === undefined || (covering.length > 0 && covering.every(({ isInherited }) => isInherited)))
        continue;
      for (const key of [rule.id, `${rule.id} ${path}`]) entryOf(reported, key, () => new Set()).add(finding.target);
    }
  }
  return { findings, compared, unusedWaivers: waivers.filter(({ isUsed }) => !isUsed).map(({ waiver }) => waiver) };
}

function covers({ rule, target }: Waiver, finding: Finding): boolean {
  if (rule !== finding.rule) return false;
  return target === undefined || target === finding.target || target === processorOf(finding.target ?? '');
}
