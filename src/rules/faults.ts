import { namedTarget } from '../analysis/damage.js';
import type { Problem } from '../analysis/problem.js';
import type { Bundle } from '../inventory/code.js';
import type { Fault, FileRecord } from '../inventory/inventory.js';
import type { FaultRule } from '../names/rules.js';
import { distinct, groupBy, once } from '../util/collections.js';
import { plural } from '../util/words.js';
import { fromStores } from './from-stores.js';
import type { Check, Rule } from './rule.js';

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
    severity: 'error',
    remark: 'damaged',
    headline: (findings) => plural(findings.length, title),
    checks: [faultsOf(id, help), fromStores(id)],
  };
}

interface Damage extends Problem {
  fault: Fault;
  /** Ways to recognise it in another build, of which one is enough. */
  marks: string[];
}

function faultsOf(id: FaultRule, help: string): Check<Damage> {
  return {
    *detect({ build }) {
      for (const file of build.inventory.files) {
        const indexes = once(
          () => new Map<number | undefined, number>(file.bundles.map(({ offset }, index) => [offset, index])),
        );
        for (const fault of file.faults?.filter(({ rule }) => rule === id) ?? []) {
          const index = indexes().get(fault.offset);
          const targets = fault.target
            ? [fault.target]
            : affectedBy(file, id === 'corrupt-image' ? file.bundles[index ?? -1] : undefined);
          yield {
            path: file.path,
            targets,
            fault,
            marks: index === undefined ? ['file'] : marksOf(fault, file.bundles, index),
          };
        }
      }
    },
    /** Each fault of base excuses one, so another damaged bundle in a damaged file is new. */
    oldAmong(problems, earlier, { pathNow }) {
      const keyed = earlier.flatMap((old) => old.marks.map((mark) => ({ old, key: `${pathNow(old.path)} ${mark}` })));
      const waiting = groupBy(keyed, ({ key }) => key);
      const spent = new Set<Damage>();
      return problems.filter(({ path, marks }) =>
        marks.some((mark) => {
          for (let next; (next = waiting.get(`${path} ${mark}`)?.pop());)
            if (!spent.has(next.old)) return spent.add(next.old);
          return false;
        }),
      );
    },
    describe({ fault: { message, offset, declared, measured } }) {
      const where = offset === undefined ? '' : ` It is at offset ${offset} (0x${offset.toString(16)}).`;
      return { message: message + where, help, offset, declared, measured };
    },
  };
}

/** Offsets move with every build. A damaged bundle is known by its bytes, by its kernels, or else by its neighbours'. */
function marksOf({ declared, measured }: Fault, bundles: Bundle[], index: number): string[] {
  const nameAt = (at: number): string => bundles[at]?.kernelNames?.[0] ?? (bundles[at] ? `#${at}` : 'end');
  const { storedSize, kernelNames } = bundles[index]!;
  const place = kernelNames ? nameAt(index) : `${nameAt(index - 1)} ${nameAt(index + 1)}`;
  return (declared ?? measured) ? [`${storedSize} ${declared} ${measured}`, place] : [place];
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
