import type { Build } from '../build/build.js';
import { isHiding } from '../build/damage.js';
import type { Diff } from '../compare/diff.js';
import { FAULT_RULES, RULE_IDS, type RuleId, type Severity } from '../names/rules.js';
import type { Finding } from '../report/finding.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { entryOf } from '../util/collections.js';
import { policies } from './policy.js';
import { RULES } from './registry.js';
import type { Context, Draft } from './rule.js';
import { amongWaivers, waiverIndex } from './waivers.js';

export interface Judgement {
  /** Each finding, with the draft that holds what a report does not keep. */
  findings: Map<Finding, Draft>;
  unusedWaivers: Waiver[];
}

/** Runs every rule, and applies the severities and waivers of the settings. */
export function judge(build: Build, settings: Settings, diff?: Diff, baseWaivers: Waiver[] = []): Judgement {
  const [waiversFor, isInherited] = [waiverIndex(settings.waivers), amongWaivers(baseWaivers)];
  const unused = new Set(settings.waivers);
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
      const covering = waiversFor(finding, paths).filter((waiver) => !(isLoss && isInherited(waiver)));
      for (const waiver of covering) unused.delete(waiver);
      finding.waived = covering[0]?.reason;
      findings.set(finding, draft);

      // What was lowered, or waived long ago, must not silence a later rule.
      const isMuted =
        (usual === 'error' && finding.severity !== 'error') || (covering.length > 0 && covering.every(isInherited));
      if (isMuted) continue;
      for (const key of new Set([id, `${id} ${path}`, `${id} ${component?.path ?? path}`]))
        entryOf(said, key, () => []).push(finding);
    }
  }
  return { findings, unusedWaivers: [...unused] };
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
