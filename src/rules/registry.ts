import type { RuleId } from '../names/rules.js';
import { compressionLost } from './compression-lost.js';
import { debugBuild } from './debug-build.js';
import { debugInfo } from './debug-info.js';
import { externalCode } from './external-code.js';
import { faultRules } from './faults.js';
import { linkLimit } from './link-limit.js';
import { lostTarget } from './lost-target.js';
import { missingFile } from './missing-file.js';
import { missingKernel } from './missing-kernel.js';
import { missingSymbol } from './missing-symbol.js';
import { missingTarget } from './missing-target.js';
import { noDeviceCode } from './no-device-code.js';
import { notBuilt } from './not-built.js';
import { notInspected } from './not-inspected.js';
import { registerSpill } from './register-spill.js';
import { removedFile } from './removed-file.js';
import type { Rule } from './rule.js';
import { runtimeHazard } from './runtime-hazard.js';
import { sizeBudget } from './size-budget.js';
import { targetMismatch } from './target-mismatch.js';
import { unevenTargets } from './uneven-targets.js';
import { unexpectedTarget } from './unexpected-target.js';

export const RULES: Record<RuleId, Rule> = {
  ...faultRules,
  'no-device-code': noDeviceCode,
  'target-mismatch': targetMismatch,
  'missing-file': missingFile,
  'missing-target': missingTarget,
  'lost-target': lostTarget,
  'missing-kernel': missingKernel,
  'missing-symbol': missingSymbol,
  'size-budget': sizeBudget,
  'external-code': externalCode,
  'uneven-targets': unevenTargets,
  'removed-file': removedFile,
  'compression-lost': compressionLost,
  'link-limit': linkLimit,
  'register-spill': registerSpill,
  'runtime-hazard': runtimeHazard,
  'debug-build': debugBuild,
  'debug-info': debugInfo,
  'unexpected-target': unexpectedTarget,
  'not-built': notBuilt,
  'not-inspected': notInspected,
};

/** Looks a rule up. A report from a later release may have an id that this release does not know. */
export function ruleOf(id: string): Rule | undefined {
  return Object.hasOwn(RULES, id) ? RULES[id as RuleId] : undefined;
}
