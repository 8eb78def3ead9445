import { FAULT_RULES } from '../inventory/inventory.js';

/** Permanent. Rules run and are shown in this order, so that one can keep quiet about what an earlier one has said. */
export const RULE_IDS = [
  ...FAULT_RULES,
  'no-device-code',
  'target-mismatch',
  'missing-file',
  'missing-target',
  'lost-target',
  'missing-kernel',
  'size-budget',
  'external-code',
  'uneven-targets',
  'removed-file',
  'compression-lost',
  'link-limit',
  'register-spill',
  'runtime-hazard',
  'debug-info',
  'unexpected-target',
  'not-built',
  'not-inspected',
] as const;

export type RuleId = (typeof RULE_IDS)[number];
