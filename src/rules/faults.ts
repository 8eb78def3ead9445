import { namedTarget } from '../build/damage.js';
import type { Bundle } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import type { FaultRule } from '../names/rules.js';
import { distinct, groupBy, once } from '../util/collections.js';
import { plural } from '../util/words.js';
import type { Rule } from './rule.js';

/** The rules that report what a reader could not accept. The reader has already put it into words. */
export const faultRules: Record<FaultRule, Rule> = {
  'total-size': {
    ...faultRule(
      'total-size',
      'wrong totalSize',
      'The HIP runtime trusts this field and will fail to load the bundle. Rebuild it, and check any step that rewrites bundles after the compiler.',
    ),
    headline: (findings) => `wrong totalSize in ${plural(findings.length, 'bundle')}`,
  },
  'corrupt-bundle': faultRule(
    'corrupt-bundle',
    'corrupt bundle',
    'Rebuild from a clean folder. If it comes back, scan before and after each step that strips, patches or packs the file.',
  ),
  'corrupt-image': faultRule(
    'corrupt-image',
    'corrupt image',
    'Rebuild from a clean folder, and check that no strip or patch step runs on device code.',
  ),
  'corrupt-file': faultRule(
    'corrupt-file',
    'corrupt file',
    'Build or download it again, and check for a full disk or a packaging step that rewrites it.',
  ),
  'unsupported-format': {
    ...faultRule(
      'unsupported-format',
      'unsupported format',
      'Upgrade fatcheck, or unpack the file and scan what it holds. If it has no GPU code, add it to `exclude`.',
    ),
    remark: 'not all read',
  },
  'limit-exceeded': {
    ...faultRule(
      'limit-exceeded',
      'exceeded limit',
      'Unpack the file and scan its parts. If it has no GPU code, add it to `exclude`.',
    ),
    remark: 'not all read',
  },
};

function faultRule(id: FaultRule, title: string, help: string): Rule {
  return {
    title,
    kind: 'damage',
    severity: 'error',
    remark: 'damaged',
    headline: (findings) => plural(findings.length, title),
    *check({ build }) {
      for (const file of build.inventory.files) {
        const bundles = once(() => groupBy(file.bundles, ({ offset }): number | undefined => offset));
        for (const fault of file.faults?.filter(({ rule }) => rule === id) ?? []) {
          const { message, offset, declared, measured } = fault;
          const where = offset === undefined ? '' : ` It is at offset ${offset} (0x${offset.toString(16)}).`;
          yield {
            path: file.path,
            message: message + where,
            help,
            targets: affectedBy(file, id === 'corrupt-image' ? bundles().get(offset)?.[0] : undefined),
            offset,
            declared,
            measured,
          };
        }
      }
    },
  };
}

/** `bundle` is the one with a damaged image. Undefined where any GPU may be affected. */
function affectedBy(file: FileRecord, bundle: Bundle | undefined): string[] | undefined {
  const named = namedTarget(file);
  if (named) return [named];
  const broken = distinct(
    bundle?.images.filter(({ fileType }) => fileType === 'unknown').map(({ target }) => target) ?? [],
  );
  return broken.length > 0 ? broken : undefined;
}
