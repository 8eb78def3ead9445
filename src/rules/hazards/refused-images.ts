// Images that the HIP runtime does not choose, or refuses once it has.
import { type Component, takenApart } from '../../analysis/component.js';
import type { Problem } from '../../analysis/problem.js';
import type { Unit } from '../../analysis/unit.js';
import type { Image } from '../../inventory/code.js';
import { isOlder } from '../../targets/releases.js';
import { isForListed, standInFor } from '../../targets/serves.js';
import { processorOf } from '../../targets/target.js';
import { groupBy } from '../../util/collections.js';
import { plural, quote } from '../../util/words.js';
import type { PolicyFor } from '../policy.js';
import type { Check } from '../rule.js';

/** A generic that some releases do not match to one of its members. */
const GENERIC_GAPS: { generic: string; gpus: string[]; loads: string; refuses: (release: string) => boolean }[] = [
  {
    generic: 'gfx9-generic',
    gpus: ['gfx906'],
    loads: 'ROCm 6.4 does, and 7.2 does not',
    refuses: (release) => !isOlder(release, '7.2'),
  },
  {
    generic: 'gfx11-generic',
    gpus: ['gfx1152', 'gfx1153'],
    loads: 'ROCm 7.2 does, and 6.4 does not',
    refuses: (release) => isOlder(release, '7.0'),
  },
];

export const unmatchedEntries: Check<Problem & { units: number; image: Image }> = {
  *detect({ build, asked: { minRocm }, policyFor }) {
    for (const component of takenApart(build.components)) {
      const listed = policyFor(component).targets;
      const unmatched = component.units.flatMap(({ bundles }) =>
        bundles.flatMap(({ images }) => images.filter((image) => image.unmatched && !hasTwin(image, images))),
      );
      const judged = unmatched.filter(({ target }) => isForListed(target, listed));
      for (const images of groupBy(judged, (image) => `${image.target} ${image.unmatched}`).values()) {
        const image = images[0]!;
        const { from, before } = image.matchedBy ?? {};
        const isRefused =
          !image.matchedBy ||
          (minRocm !== undefined && ((from && isOlder(minRocm, from)) || (before && !isOlder(minRocm, before))));
        const problem = { path: component.path, component, target: image.target, units: images.length, image };
        yield { ...problem, cause: 'entry-id', severity: isRefused ? 'error' : 'warning' };
      }
    }
  },
  describe({ units, image: { id = '', unmatched, matchedBy, target } }, { ids, products }) {
    const releases = !matchedBy
      ? 'No release of ROCm matches'
      : `Only ROCm ${matchedBy.from ? `from ${matchedBy.from} on` : `before ${matchedBy.before}`} matches`;
    return {
      message: `${plural(units, 'entry', 'entries')} for ${ids} ${matchedBy ? 'may not' : 'will never'} be chosen. ${releases} the ID ${quote(id)}, because ${unmatched}, so those kernels ${matchedBy ? 'may' : 'will'} not launch on ${products}.`,
      help: `Bundle it with the ID ${quote(`hipv4-amdgcn-amd-amdhsa--${target}`)}.`,
    };
  },
};

/** Another entry of its bundle is chosen in its place. */
function hasTwin({ target }: Image, images: Image[]): boolean {
  return images.some((other) => other.target === target && !other.unmatched);
}

export const unmatchedGenerics: Check<Problem & { gap: (typeof GENERIC_GAPS)[number] }> = {
  *detect({ build, asked: { minRocm }, policyFor }) {
    for (const component of takenApart(build.components)) {
      for (const target of policyFor(component).targets ?? []) {
        const gap = GENERIC_GAPS.find(({ gpus }) => gpus.includes(processorOf(target)));
        const relies = (unit: Unit): boolean =>
          unit.bundles.some(({ format }) => format !== 'code-object' || gap!.generic === 'gfx9-generic') &&
          processorOf(standInFor(unit.targets, target) ?? '') === gap!.generic;
        if (!gap || !component.units.some(relies)) continue;
        const severity = minRocm !== undefined && gap.refuses(minRocm) ? 'error' : 'warning';
        yield { path: component.path, component, target, cause: 'generic-target', severity, gap };
      }
    }
  },
  describe: ({ gap: { generic, loads } }, { ids, products, brief }) => ({
    message: `Only ${generic} serves ${ids}, and not every release matches the two. ${loads}, so kernels may not launch on ${products}.`,
    help: `Build for ${brief} by name too.`,
  }),
};

export const strippedImages: Check<Problem & { units: number }> = {
  *detect({ build, policyFor }) {
    for (const component of takenApart(build.components)) {
      const units = imagesInUse(component, policyFor).filter(
        ({ stripped, relocatable }) => stripped && !relocatable,
      ).length;
      if (units > 0) yield { path: component.path, component, cause: 'stripped', severity: 'error', units };
    }
  },
  describe: ({ units }) => ({
    message: `${plural(units, 'code object has', 'code objects have')} no symbol table. The HIP runtime refuses such code, and often crashes after that.`,
    help: 'Keep `strip` and `-s` away from code objects, such as `.co` and `.hsaco` files. `--strip-debug` does no harm.',
  }),
};

export function imagesInUse(component: Component, policyFor: PolicyFor): Image[] {
  const listed = policyFor(component).targets;
  return component.units.flatMap(({ images }) => images).filter(({ target }) => isForListed(target, listed));
}
