// Finds changes after which the same GPUs need a newer ROCm or CUDA release than on base. If `min-rocm` or `min-cuda`
// is set, that is not reported here: `beyondDeclared` checks the build against that release instead.
import type { Component } from '../../analysis/component.js';
import { loaderOf } from '../../analysis/loader.js';
import { highestFirst, type Need } from '../../analysis/needs.js';
import type { Problem } from '../../analysis/problem.js';
import { keptIn } from '../../compare/types.js';
import { byRelease, isOlder, oldestOf, PLATFORM_NAMES, PLATFORMS } from '../../targets/releases.js';
import { REAL } from '../../targets/serves.js';
import { processorOf } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import { listOf, plural } from '../../util/words.js';
import { onWhichGpus } from '../needs-summary.js';
import type { Check } from '../rule.js';
import { adviceFor, needsOf } from './oldest-release.js';

interface Rise extends Problem {
  /** The ROCm or CUDA release that base needed. `needs` has the reasons to need a newer one, newest first. */
  was: string;
  needs: Need[];
  /** Whether the whole build needs a newer release, and not only one file. */
  isWhole: boolean;
}

/** The formats that a compiler flag chooses. A file's move to a newer one is reported even if others already use it. */
const CHOSEN_FORMS = ['ccob-version', 'code-object-version', 'fatbin-compression'];

export const risingNeeds: Check<Rise> = {
  *detect(scene) {
    const { diff, asked } = scene;
    if (!diff) return;
    const knowsVersions = loaderOf(diff.base).isComplete;
    const onBase = needsOf({ ...scene, build: diff.base });
    const inHead = needsOf(scene).filter(({ isSymbolVersion }) => knowsVersions || !isSymbolVersion);
    for (const platform of PLATFORMS.filter((each) => !oldestOf(asked, each))) {
      const before = highestFirst(onBase, platform);
      const after = highestFirst(inHead, platform);
      const whole = riseOf(before[0]?.release, after, true);
      yield* whole;
      if (whole.length > 0) continue;
      const needsBefore = byComponent(before);
      const formsAfter = byComponent(after.filter(({ cause }) => CHOSEN_FORMS.includes(cause)));
      for (const { base, head } of keptIn(diff)) {
        // Cubins that name no toolkit are taken to need CUDA 12.0, so that a change to zstd counts as a rise.
        const unstated = platform === 'cuda' && base.vendors.includes('nvidia') ? '12.0' : undefined;
        const old = needsBefore(base);
        const was = old[0]?.release ?? unstated;
        const rise = riseOf(was, formsAfter(head), false);
        yield* rise;
        if (rise.length > 0) continue;
        // A newer format, such as CCOB version 3, is only a notice if the file already needed as new a release.
        for (const form of formsAfter(head)) {
          const [newer] = riseOf(old.find(({ cause }) => cause === form.cause)?.release ?? unstated, [form], false);
          if (newer) yield { ...newer, severity: 'notice' };
        }
      }
    }
  },
  describe({ was, needs, isWhole, severity }) {
    const { platform, release, what } = needs[0]!;
    const name = PLATFORM_NAMES[platform];
    if (severity === 'notice') {
      const message = `The file now uses ${what}, which needs ${name} ${release}. For another reason, it already needed that release or a newer one.`;
      return { message, help: `Nothing is needed unless you plan to support a ${name} older than ${release}.` };
    }
    const highest = needs.filter((need) => need.release === release);
    const subject = platform === 'cuda' ? `a CUDA ${release} driver` : `ROCm ${release}`;
    const reasons = listOf(distinct(highest.map(reasonFor)).slice(0, 2));
    return {
      subject,
      message: `The ${isWhole ? 'build' : 'file'} now needs ${subject}${onWhichGpus(highest)}, because it ${reasons}. Before, it needed ${name} ${was}.`,
      help: `${adviceFor(needs, was)}, or declare the oldest ${name} that you support in \`min-${platform}\`.`,
    };
  },
};

/** Returns one problem if the head needs a newer release than base did (`was`). `after` is sorted newest first. */
function riseOf(was: string | undefined, after: Need[], isWhole: boolean): Rise[] {
  const needs = after.filter(({ release }) => was && isOlder(was, release));
  if (!was || !needs[0]) return [];
  const { path, component, cause } = needs[0];
  return [{ path, component, cause, change: 'other', was, needs, isWhole }];
}

function byComponent(needs: Need[]): (component: Component) => Need[] {
  const byPath = groupBy(needs, ({ path }) => path);
  return ({ path, members }) =>
    (members ?? [{ path }])
      .flatMap((each) => byPath.get(each.path) ?? [])
      .sort((a, b) => byRelease(b.release, a.release));
}

function reasonFor({ what, isSymbolVersion, platform, cause, release }: Need): string {
  if (platform === 'cuda' && cause === 'code-object-version') return `was compiled with CUDA ${parseInt(release)}`;
  return `${cause === 'runtime-library' && !isSymbolVersion ? 'links to' : 'uses'} ${what}`;
}

/** Finds GPUs that had a cubin on base and now have only PTX. */
export const ptxOnly: Check<{ units: number }> = {
  *detect({ diff, policyFor }) {
    for (const { base, head } of keptIn(diff)) {
      const { targets = [], counts } = policyFor(head);
      const gpus = [...targets, ...base.targets.filter(counts).map(processorOf)];
      for (const target of distinct(gpus.filter((each) => each.startsWith('sm_')))) {
        const onPtx = (side: Component): number =>
          side.coverage(target + REAL).lacking.filter((unit) => unit.serves(target)).length;
        const fewerCubins = base.coverage(target + REAL).served - head.coverage(target + REAL).served;
        const units = Math.min(fewerCubins, onPtx(head) - onPtx(base));
        if (units > 0) yield { path: head.path, component: head, cause: 'ptx-only', target, units, change: 'other' };
      }
    }
  },
  describe: ({ units }, { ids, products, brief }) => ({
    message: `For ${ids}, ${plural(units, 'source file')} had a cubin and now ${units === 1 ? 'has' : 'have'} only PTX. On ${products} the driver compiles PTX at the first launch, and a driver that is older than the toolkit refuses it.`,
    help: `Add ${brief} back to \`CMAKE_CUDA_ARCHITECTURES\` or \`-gencode\`.`,
  }),
};
