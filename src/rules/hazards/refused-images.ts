// Reports valid bundles and images that the HIP runtime misreads, never chooses, or chooses and then refuses to load.
import { type Component, takenApart } from '../../analysis/component.js';
import type { Unit } from '../../analysis/unit.js';
import type { Bundle, Image } from '../../inventory/code.js';
import type { HazardCause } from '../../names/rules.js';
import { GENERIC_MEMBERS } from '../../targets/processors.js';
import { isOlder, type Support, supportOf } from '../../targets/releases.js';
import { standInFor } from '../../targets/serves.js';
import { processorOf } from '../../targets/target.js';
import { groupBy } from '../../util/collections.js';
import { plural, quote } from '../../util/words.js';
import type { GuardFor } from '../guard.js';
import type { Check } from '../rule.js';

export const unmatchedEntries: Check<{ units: number; image: Image }> = {
  *detect({ build, asked: { minRocm }, policyFor }) {
    for (const component of takenApart(build.components)) {
      const unmatched = component.units.flatMap(({ bundles }) =>
        bundles.flatMap(({ images }) => images.filter((image) => image.unmatched && !hasTwin(image, images))),
      );
      const judged = unmatched.filter(({ target }) => policyFor(component).counts(target));
      for (const images of groupBy(judged, (image) => `${image.target} ${image.unmatched}`).values()) {
        const image = images[0]!;
        const { from, before } = image.matchedBy ?? {};
        const isRefused =
          !image.matchedBy ||
          (minRocm !== undefined && ((from && isOlder(minRocm, from)) || (before && !isOlder(minRocm, before))));
        const { target, unmatched: gist } = image;
        const severity = isRefused ? 'error' : 'warning';
        yield {
          path: component.path,
          component,
          target,
          cause: 'entry-id',
          severity,
          units: images.length,
          image,
          gist,
        };
      }
    }
  },
  describe({ units, image: { id = '', unmatched, matchedBy, target } }, { ids, products }) {
    const releases = !matchedBy
      ? 'No release of ROCm matches'
      : `Only ROCm ${matchedBy.from ? `from ${matchedBy.from} on` : `before ${matchedBy.before}`} matches`;
    return {
      message: `The HIP runtime ${matchedBy ? 'may not' : 'will never'} choose ${plural(units, 'bundle entry', 'bundle entries')} for ${ids}. ${releases} the ID ${quote(id)}, because ${unmatched}, so those kernels ${matchedBy ? 'may' : 'will'} not launch on ${products}.`,
      help: `Bundle the code with the ID ${quote(`hipv4-amdgcn-amd-amdhsa--${target}`)}.`,
    };
  },
};

/** Whether the bundle has another entry for the same target, with an ID that the runtime matches. */
function hasTwin({ target }: Image, images: Image[]): boolean {
  return images.some((other) => other.target === target && !other.unmatched);
}

/** Finds GPUs in `targets` that are served only by a generic target which some ROCm releases do not load for them. */
export const unmatchedGenerics: Check<{ generic: string; support: Support }> = {
  *detect({ build, asked: { minRocm }, policyFor }) {
    for (const component of takenApart(build.components)) {
      for (const target of policyFor(component).targets ?? []) {
        const generic = genericOf(processorOf(target));
        const support = supportOf(`${generic} for ${processorOf(target)}`);
        if (!generic || !support) continue;
        // Older releases only fail to choose a generic entry in a bundle, so a loose code object is exempt.
        const relies = (unit: Unit): boolean =>
          unit.bundles.some(({ format }) => format !== 'code-object' || support.removedIn) &&
          processorOf(standInFor(unit.targets, target) ?? '') === generic;
        if (!component.units.some(relies)) continue;
        const isRefused =
          minRocm &&
          (support.removedIn ? !isOlder(minRocm, support.removedIn) : isOlder(minRocm, support.refusedBefore));
        const severity = isRefused ? 'error' : 'warning';
        yield { path: component.path, component, target, cause: 'generic-target', severity, generic, support };
      }
    }
  },
  describe: ({ generic, support: { from, removedIn } }, { ids, products, brief }) => ({
    message: `The only code for ${ids} is ${generic}, which ROCm ${removedIn ? `${removedIn} no longer loads` : `is confirmed to load only from ${from} on`} for that GPU. Kernels may not launch on ${products}.`,
    help: `Build for ${brief} by name too.`,
  }),
};

function genericOf(processor: string): string | undefined {
  return [...GENERIC_MEMBERS].find(([, members]) => members.includes(processor))?.[0];
}

export const strippedImages: Check<{ units: number }> = {
  *detect({ build, policyFor }) {
    for (const component of takenApart(build.components)) {
      const images = imagesInUse(component, policyFor);
      const units = images.filter(({ stripped, relocatable }) => stripped && !relocatable).length;
      if (units > 0) yield { path: component.path, component, cause: 'stripped', severity: 'error', units };
    }
  },
  describe: ({ units }) => ({
    message: `${plural(units, 'code object has', 'code objects have')} no symbol table. The HIP runtime refuses such code, and often crashes after that.`,
    help: 'Keep `strip` and `-s` away from code objects, such as `.co` and `.hsaco` files. `--strip-debug` does no harm.',
  }),
};

export function imagesInUse(component: Component, policyFor: GuardFor): Image[] {
  const { counts } = policyFor(component);
  return component.units.flatMap(({ images }) => images).filter(({ target }) => counts(target));
}

function ccobsWith(
  cause: HazardCause,
  applies: (bundle: Bundle) => boolean,
  what: string,
  help: string,
): Check<{ units: number; offset: number }> {
  return {
    *detect({ build, asked }) {
      // If `min-rocm` is set, the check `beyondDeclared` reports version 1 CCOBs instead.
      if (cause === 'ccob-version' && asked.minRocm !== undefined) return;
      for (const component of takenApart(build.components)) {
        const found = component.bundles.filter((bundle) => bundle.format === 'ccob' && applies(bundle));
        if (found.length > 0)
          yield { path: component.path, component, cause, units: found.length, offset: found[0]!.offset };
      }
    },
    describe: ({ units, offset }) => ({
      offset,
      help,
      message: `${plural(units, 'bundle has', 'bundles have')} ${what}.`,
    }),
  };
}

export const oddBundles = [
  ccobsWith(
    'ccob-version',
    ({ version }) => version === 1,
    'a version 1 CCOB header. That header has no totalSize, so the HIP runtime reads a wrong size',
    'Rebuild with LLVM 19 or later.',
  ),
  ccobsWith(
    'magic-in-stream',
    ({ magicInStream }) => magicInStream === true,
    'the bytes `CCOB` inside the compressed data. The file is valid, but loaders that search for that magic cut the bundle short',
    'Change the source or `--offload-compression-level` so that the bytes differ.',
  ),
  ccobsWith(
    'bundle-size',
    ({ storedSize }) => storedSize >= 2 ** 32,
    'a totalSize of 4 GiB or more. The HIP runtime reads only its lower 32 bits',
    'Split the source file, or build it for fewer targets.',
  ),
];
