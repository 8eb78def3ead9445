import { compressionLost } from './compression-lost.js';
import { debugInfo } from './debug-info.js';
import { externalCode } from './external-code.js';
import { faultRules } from './faults.js';
import { linkLimit } from './link-limit.js';
import { lostTarget } from './lost-target.js';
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

/** They run and are shown in this order, so that a rule can keep quiet about what an earlier one has said. */
export const RULES: Rule[] = [
  ...faultRules,
  noDeviceCode,
  targetMismatch,
  missingTarget,
  lostTarget,
  sizeBudget,
  externalCode,
  unevenTargets,
  removedFile,
  compressionLost,
  linkLimit,
  registerSpill,
  runtimeHazard,
  debugInfo,
  unexpectedTarget,
  notBuilt,
  notInspected,
];

export const RULE_IDS = RULES.map(({ id }) => id);
