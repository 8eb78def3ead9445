import { FAULT_RULES, type FaultRule } from '../inventory/inventory.js';
import type { Rule } from './rule.js';

const HELP: Record<FaultRule, string> = {
  'total-size':
    'The HIP runtime trusts this field and will fail to load the bundle. Rebuild it, and check any step that rewrites bundles after the compiler.',
  'corrupt-bundle':
    'Rebuild from a clean folder. If it comes back, scan before and after each step that strips, patches or packs the file.',
  'corrupt-image': 'Rebuild from a clean folder, and check that no strip or patch step runs on device code.',
  'corrupt-file': 'Build or download it again, and check for a full disk or a packaging step that rewrites it.',
  'unsupported-format':
    'Upgrade fatcheck, or unpack the file and scan what it holds. If it has no GPU code, add it to `exclude`.',
  'limit-exceeded': 'Unpack the file and scan its parts. If it has no GPU code, add it to `exclude`.',
};

/** The rules that report what a reader could not accept. The reader has already put it into words. */
export const faultRules: Rule[] = FAULT_RULES.map((id) => ({
  id,
  severity: 'error',
  *check({ files }) {
    for (const { path, faults = [] } of files) {
      for (const { rule, message, offset, declared, measured } of faults) {
        if (rule !== id) continue;
        const where = offset === undefined ? '' : ` It is at offset ${offset} (0x${offset.toString(16)}).`;
        yield { path, message: message + where, help: HELP[id], offset, declared, measured };
      }
    }
  },
}));
