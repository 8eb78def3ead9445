// Reports files that the release in `min-rocm` or `min-cuda` does not load, and packages that need two releases.
import { loaderOf } from '../../analysis/loader.js';
import { type Need, needsIn, withoutAlternatives } from '../../analysis/needs.js';
import { containerImagesIn } from '../../inventory/inventory.js';
import { isOlder, KNOWN_ROCM_MAJORS, oldestOf, PLATFORM_NAMES, PLATFORMS, supportOf } from '../../targets/releases.js';
import { isForListed } from '../../targets/serves.js';
import { distinct, groupBy, maxBy, perObject } from '../../util/collections.js';
import { baseName, containerOf } from '../../util/paths.js';
import { listOf, plural, quote } from '../../util/words.js';
import { onWhichGpus } from '../needs-summary.js';
import type { Check, Scene } from '../rule.js';

/** Finds files that the release in `min-rocm` or `min-cuda` cannot load, as it is too old or has dropped a library. */
export const beyondDeclared: Check<{ need: Need; oldest: string }> = {
  *detect(scene) {
    if (!PLATFORMS.some((platform) => oldestOf(scene.asked, platform))) return;
    for (const need of needsOf(scene)) {
      const { platform, path, component, cause, units, what, support, runtime } = need;
      const oldest = oldestOf(scene.asked, platform);
      // Bundle entry IDs that a release does not match are reported by `unmatchedEntries`.
      if (!oldest || cause === 'entry-id') continue;
      const isRemoved =
        runtime &&
        KNOWN_ROCM_MAJORS.includes(parseInt(oldest)) &&
        !isOlder(oldest, support.removedIn ?? 'never') &&
        loaderOf(scene.build).named(runtime.name, runtime.user).length === 0;
      if (!isRemoved && support.from && !isOlder(oldest, support.from)) continue;
      const severity = isRemoved || isOlder(oldest, support.refusedBefore) ? 'error' : 'warning';
      const raised = { [platform === 'rocm' ? 'minRocm' : 'minCuda']: support.from ?? support.refusedBefore };
      yield { path, component, cause, units, items: [what], severity, need, oldest, raised };
    }
  },
  describe({ need, oldest, severity }) {
    const { platform, what, support, units } = need;
    const name = PLATFORM_NAMES[platform];
    if (support.from && !isOlder(oldest, support.from)) {
      return {
        message: `The file needs ${what}, which ROCm ${oldest} no longer has. The build does not ship that library, so the file will not load there.`,
        help: `Build with ROCm ${oldest}, ship that library, or lower \`min-rocm\`.`,
      };
    }
    const refuses = severity === 'error' ? 'does not' : 'is not known to';
    const first = support.from ? `That needs ${name} ${support.from}.` : 'No release is known to load it.';
    return {
      message: units
        ? `${name} ${oldest} ${refuses} load ${what}, which the file has in ${plural(units, 'bundle')}. ${first} With ${name} ${oldest}, those kernels ${severity === 'error' ? 'will' : 'may'} not launch${onWhichGpus([need])}.`
        : `The file needs ${what}, which came with ${name} ${need.release}. It will not load with ${name} ${oldest}.`,
      help: `${adviceFor([need], oldest)}${support.from ? `, or raise \`min-${platform}\` to ${support.from}` : ''}.`,
    };
  },
};

/** Finds a package whose files need two major versions of a runtime, unless the files are alternative builds. */
export const twoRuntimes: Check<{ need: Need; usual: Need }> = {
  *detect(scene) {
    const images = containerImagesIn(scene.build.inventory.files);
    // A container image is left out, since its many packages may each use another runtime.
    const needs = needsOf(scene).filter(({ runtime, path }) => runtime && !images.has(containerOf(path) ?? ''));
    for (const own of groupBy(needs, ({ platform, path }) => `${platform} ${containerOf(path)}`).values()) {
      const byRelease = groupBy(
        own.toSorted((a, b) => a.runtime!.major - b.runtime!.major),
        ({ release }) => release,
      );
      const [usual] = maxBy(byRelease.values(), ({ length }) => length)! as [Need];
      for (const need of own.filter(({ release }) => release !== usual.release)) {
        const { path, component, cause, what } = need;
        yield { path, component, cause, items: [what], need, usual };
      }
    }
  },
  describe: ({ need, usual }) => ({
    message: `The file needs ${need.what}, while ${quote(baseName(usual.path))} needs ${usual.what}. A machine with one release of ${PLATFORM_NAMES[need.platform]} loads only one of the two files.`,
    help: 'Build all the files of the package with the same release.',
  }),
};

export const needsOf = perObject((scene: Scene): Need[] => {
  const built = [...scene.build.targets.keys()].filter((target) => !target.startsWith('compute_'));
  const all = needsIn(scene.build, (component) => {
    // With a base, the built GPUs that `targets` omits are checked too, unless they were dropped on purpose.
    const { targets, counts } = scene.policyFor(component);
    return targets && [...targets, ...built.filter((target) => !isForListed(target, targets) && counts(target))];
  });
  return withoutAlternatives(all, (platform) => oldestOf(scene.asked, platform));
});

/** Returns advice, such as `Build with ROCm 6.2`, that would let the given release load code with these needs. */
export function adviceFor(needs: Need[], release: string): string {
  const steps = distinct(needs.map((need) => stepFor(need, release)));
  if (!steps.every((step) => step !== undefined)) return `Build with ${PLATFORM_NAMES[needs[0]!.platform]} ${release}`;
  return listOf(steps).replace(/^./, (letter) => letter.toUpperCase());
}

/** Returns the change of compiler flags that lets `release` load the code, or undefined if no flag does. */
function stepFor({ platform, cause, release: needed }: Need, release: string): string | undefined {
  const loads = (form: string): boolean => !isOlder(release, supportOf(form)!.refusedBefore);
  if (cause === 'runtime-library') return undefined;
  if (platform === 'cuda') {
    // A cubin needs the major version of the toolkit that made it.
    if (parseInt(needed) > parseInt(release)) return undefined;
    return cause === 'ptx-version' ? 'build a cubin for each GPU' : 'pass `--compress-mode=speed` to nvcc';
  }
  if (cause === 'entry-id') return 'name sramecc before xnack';
  if (cause === 'ccob-version') {
    return loads('CCOB version 2')
      ? 'compile with LLVM 19 or later and `COMPRESSED_BUNDLE_FORMAT_VERSION=2`'
      : 'build without `--offload-compress`';
  }
  if (cause !== 'code-object-version') return 'build for each GPU by its own name';
  return `pass \`-mcode-object-version=${[6, 5, 4].find((each) => loads(`code object version ${each}`)) ?? 3}\``;
}
