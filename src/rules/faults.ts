import { namedTarget } from '../analysis/damage.js';
import type { Problem } from '../analysis/problem.js';
import type { Bundle } from '../inventory/code.js';
import type { Fault, FileRecord } from '../inventory/inventory.js';
import type { FaultRule } from '../names/rules.js';
import { distinct, groupBy, once } from '../util/collections.js';
import { plural } from '../util/words.js';
import { fromStores } from './from-stores.js';
import type { Check, Rule } from './rule.js';

/** The rules that report damaged or unreadable input. Their messages come from the parser that found the fault. */
export const faultRules: Record<FaultRule, Rule> = {
  'total-size': faultRule('total-size', {
    title: 'wrong totalSize',
    headline: (findings) => `wrong totalSize in ${plural(findings.length, 'bundle')}`,
    help: 'The HIP runtime trusts this field and will fail to load the bundle. Rebuild the file, and check any step that rewrites bundles after the compiler.',
  }),
  'corrupt-bundle': faultRule('corrupt-bundle', {
    help: 'Rebuild from a clean folder. If the damage comes back, scan before and after each step that strips, patches or packs the file.',
  }),
  'corrupt-image': faultRule('corrupt-image', {
    help: 'Rebuild from a clean folder, and check that no strip or patch step runs on GPU code.',
  }),
  'corrupt-file': faultRule('corrupt-file', {
    help: 'Build or download the file again, and check for a full disk or a packaging step that rewrites it.',
  }),
  'unsupported-format': faultRule('unsupported-format', {
    remark: 'not all read',
    help: 'Upgrade fatcheck, or unpack the file and scan what it holds. If the file has no GPU code, add it to `exclude`.',
  }),
  'limit-exceeded': faultRule('limit-exceeded', {
    title: 'exceeded limit',
    remark: 'not all read',
    help: 'Unpack the file and scan its parts. If the file has no GPU code, add it to `exclude`.',
  }),
};

function faultRule(
  id: FaultRule,
  { help, title = id.replace('-', ' '), ...own }: Partial<Rule> & { help: string },
): Rule {
  const headline: Rule['headline'] = (findings) => plural(findings.length, title);
  return {
    title,
    severity: 'error',
    remark: 'damaged',
    headline,
    checks: [faultsOf(id, help), fromStores(id)],
    ...own,
  };
}

interface Damage extends Problem {
  fault: Fault;
  /** Texts that describe the damaged bundle. A fault on base that shares any of them is taken to be the same fault. */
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
          const damagedImageIn = id === 'corrupt-image' ? file.bundles[index ?? -1] : undefined;
          const targets = fault.target ? [fault.target] : affectedBy(file, damagedImageIn);
          const marks = index === undefined ? ['file'] : marksOf(fault, file.bundles, index);
          yield { path: file.path, targets, fault, marks, gist: id === 'total-size' ? undefined : fault.message };
        }
      }
    },
    /** Picks the faults that base had too. Each of base's excuses only one, so a second damaged bundle is new. */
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
      const where = offset === undefined ? '' : ` The fault is at offset ${offset} (0x${offset.toString(16)}).`;
      return { message: message + where, help, offset, declared, measured };
    },
  };
}

/** Returns texts that identify a damaged bundle across builds: its sizes, and its or its neighbours' first kernel. */
function marksOf({ declared, measured }: Fault, bundles: Bundle[], index: number): string[] {
  const nameAt = (at: number): string => bundles[at]?.kernelNames?.[0] ?? (bundles[at] ? `#${at}` : 'end');
  const { storedSize, kernelNames } = bundles[index]!;
  const place = kernelNames ? nameAt(index) : `${nameAt(index - 1)} ${nameAt(index + 1)}`;
  return (declared ?? measured) ? [`${storedSize} ${declared} ${measured}`, place] : [place];
}

/** Returns the targets that the damage affects, or undefined if it may affect any. `bundle` holds a damaged image. */
function affectedBy(file: FileRecord, bundle: Bundle | undefined): string[] | undefined {
  const named = namedTarget(file);
  if (named) return [named];
  const broken = bundle?.images.filter(({ fileType }) => fileType === 'unknown') ?? [];
  return broken.length > 0 ? distinct(broken.map(({ target }) => target)) : undefined;
}
