// Changes after which the same GPUs need a newer release. With a declared oldest release these are no news: that one
// loads the build, or another check says that it does not.
import type { Component } from '../../analysis/component.js';
import { highestFirst, type Need, releaseFor } from '../../analysis/needs.js';
import type { Problem, Words } from '../../analysis/problem.js';
import type { HazardCause } from '../../names/rules.js';
import { ccobSupport, isOlder, oldestOf, type Platform, PLATFORM_NAMES, PLATFORMS } from '../../targets/releases.js';
import { REAL } from '../../targets/serves.js';
import { processorOf } from '../../targets/target.js';
import { distinct, groupBy, maxBy } from '../../util/collections.js';
import { plural } from '../../util/words.js';
import { inWords } from '../needs-summary.js';
import type { Check } from '../rule.js';
import { cureFor, needsOf } from './oldest-release.js';

interface Rise extends Problem {
  cause: HazardCause;
  platform: Platform;
  /** What changed in one component, as a sentence, and the release that loaded that form on base. */
  form?: { change: string; was: string };
  /** The needs of the whole build, highest first, if the highest rose. */
  whole?: { was: string; needs: Need[] };
}

const VERSIONED = [
  // Leaving version 1 is the cure for another hazard.
  { cause: 'ccob-version', what: 'CCOB header version', least: 2 },
  { cause: 'code-object-version', what: 'code object version', least: 0 },
] as const;

export const risingNeeds: Check<Rise> = {
  *detect(scene) {
    const { diff, asked } = scene;
    if (!diff) return;
    const [before, after] = [needsOf({ ...scene, build: diff.base }), needsOf(scene)];
    const [formsBefore, formsAfter] = [before, after].map((all) => groupBy(all, ({ path }) => path));
    for (const platform of PLATFORMS.filter((each) => !oldestOf(asked, each))) {
      const [[old], needs] = [highestFirst(before, platform), highestFirst(after, platform)];
      const hasRisen = old && needs[0] && isOlder(releaseFor(old)!, releaseFor(needs[0])!);
      const common = {
        platform,
        change: 'other',
        whole: hasRisen ? { was: releaseFor(old)!, needs } : undefined,
      } as const;
      const forms = diff.pairs.flatMap(({ base, head }) => {
        const [was, is] = [needsAt(base, formsBefore!, platform), needsAt(head, formsAfter!, platform)];
        return newerForms(was, is, base.vendors.includes('nvidia')).map((each): Rise => ({
          ...common,
          ...each,
          path: head.path,
          component: head,
        }));
      });
      yield* forms;
      if (!hasRisen || forms.some(({ cause }) => cause === needs[0]!.cause)) continue;
      const { path, component, cause } = needs[0]!;
      yield { ...common, path, component, cause };
    }
  },
  describe: (rise) => wordsFor([rise]),
  story: { keyOf: ({ whole, platform }) => whole && platform, describe: wordsFor },
};

function needsAt({ path, members }: Component, byPath: Map<string, Need[]>, platform: Platform): Need[] {
  return (members ?? [{ path }])
    .flatMap((each) => byPath.get(each.path) ?? [])
    .filter((need) => need.platform === platform);
}

function newerForms(before: Need[], after: Need[], hadCuda: boolean): Pick<Rise, 'cause' | 'form'>[] {
  const newest = (needs: Need[], cause: HazardCause): Need | undefined =>
    maxBy(
      needs.filter((need) => need.cause === cause),
      ({ version = 0 }) => version,
    );
  const versions = VERSIONED.flatMap(({ cause, what, least }) => {
    const [was, is] = [newest(before, cause), newest(after, cause)];
    if (!was?.version || !is?.version || is.version <= Math.max(least, was.version)) return [];
    const change = `Its ${what} went from ${was.version} to ${is.version}.`;
    return { cause, form: { change, was: releaseFor(was) ?? ccobSupport(2).refusedBefore } };
  });
  const cause = 'fatbin-compression';
  const change = 'Its NVIDIA entries are now compressed with zstd, which needs driver 550.';
  const isNowZstd = hadCuda && newest(after, cause) && !newest(before, cause);
  return isNowZstd ? [{ cause, form: { change, was: '12.0' } }] : versions;
}

function wordsFor(rises: Rise[]): Words {
  const { platform, whole, form, cause } = rises[0]!;
  const name = PLATFORM_NAMES[platform];
  const changes = distinct(rises.flatMap((each) => each.form?.change ?? [])).slice(0, 3);
  const cure = whole ? cureFor(whole.needs[0]!, whole.was) : cureFor({ platform, cause }, form!.was);
  const lead = whole && `It now needs ${inWords(whole.needs)}. Base needed ${name} ${whole.was}.`;
  return {
    message: (lead ? [lead, ...changes] : [...changes, `Older releases of ${name} cannot load that.`]).join(' '),
    help: `${cure}, or declare the oldest ${name} that you support in \`min-${platform}\`.`,
  };
}

/** A GPU had a cubin, and now has only PTX. */
export const ptxOnly: Check<Problem & { units: number }> = {
  *detect({ diff, policyFor }) {
    for (const { base, head } of diff?.pairs ?? []) {
      const gpus = policyFor(head).targets ?? base.targets.map(processorOf);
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
    message: `For ${ids}, ${plural(units, 'unit')} had a cubin and now ${units === 1 ? 'has' : 'have'} only PTX. On ${products} the driver compiles it at the first launch, and refuses it if it is older than the toolkit.`,
    help: `Add ${brief} back to \`CMAKE_CUDA_ARCHITECTURES\` or \`-gencode\`.`,
  }),
};
