import type { Build } from '../build/build.js';
import { isHiding } from '../build/damage.js';
import type { Diff } from '../compare/diff.js';
import { FAULT_RULES } from '../inventory/inventory.js';
import type { Finding, Severity } from '../report/finding.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { entryOf } from '../util/collections.js';
import { RULE_IDS, type RuleId } from './ids.js';
import { policies } from './policy.js';
import { RULES } from './registry.js';
import type { Context, Draft } from './rule.js';
import { activate } from './waivers.js';

export interface Judgement {
  /** Each finding, with the draft that holds what a report does not keep. */
  findings: Map<Finding, Draft>;
  unusedWaivers: Waiver[];
}

/** Runs every rule, and applies the severities and waivers of the settings. */
export function judge(build: Build, settings: Settings, diff?: Diff, baseWaivers: Waiver[] = []): Judgement {
  const waivers = activate(settings.waivers, baseWaivers);
  const findings = new Map<Finding, Draft>();
  const said = new Map<string, Finding[]>();
  const context: Context = {
    build,
    settings,
    diff,
    policyFor: policies(settings),
    hasUnread: () => context.reported(FAULT_RULES.filter(isHiding)).some(({ waived }) => waived === undefined),
    reported: (rules, path) => rules.flatMap((rule) => said.get(path === undefined ? rule : `${rule} ${path}`) ?? []),
  };

  for (const id of RULE_IDS) {
    const level = settings.rules?.[id];
    if (level === 'off') continue;
    for (const draft of draftsOf(id, context)) {
      const { component, path } = draft;
      const usual = draft.severity ?? RULES[id].severity;
      const finding = findingOf(id, level ?? usual, draft);
      const paths = path === component?.path ? [path, ...(component.members ?? []).map((file) => file.path)] : [path];
      const isLoss = id === 'lost-target' || (id === 'missing-kernel' && usual === 'error' && draft.compared === true);
      const covering = waivers.filter((waiver) => waiver.covers(finding, paths, isLoss));
      for (const waiver of covering) waiver.isUsed = true;
      finding.waived = covering[0]?.waiver.reason;
      findings.set(finding, draft);

      // What was lowered, or waived long ago, must not silence a later rule.
      const isMuted =
        (usual === 'error' && finding.severity !== 'error') ||
        (covering.length > 0 && covering.every(({ isInherited }) => isInherited));
      if (isMuted) continue;
      for (const key of new Set([id, `${id} ${path}`, `${id} ${component?.path ?? path}`]))
        entryOf(said, key, () => []).push(finding);
    }
  }
  return { findings, unusedWaivers: waivers.filter(({ isUsed }) => !isUsed).map(({ waiver }) => waiver) };
}

function findingOf(rule: RuleId, severity: Severity, draft: Draft): Finding {
  const { path, message, help, target, targets, subject, cause, units, offset, declared, measured } = draft;
  return { rule, severity, path, message, help, target, targets, subject, cause, units, offset, declared, measured };
}

function* draftsOf(id: RuleId, context: Context): Generator<Draft> {
  const rule = RULES[id];
  yield* rule.check?.(context) ?? [];
  for (const component of context.build.components) {
    for (const { rule: own, ...defect } of component.defects(context.policyFor(component).targets)) {
      const draft = own === id && (rule.review ? rule.review(defect, component, context) : defect);
      if (draft) yield { ...draft, component };
    }
  }
}
