// What the release in `min-rocm` or `min-cuda` does not load.
import { withoutAlternatives } from '../../analysis/alternatives.js';
import { loaderOf } from '../../analysis/loader.js';
import { type Need, needsIn } from '../../analysis/needs.js';
import type { Problem } from '../../analysis/problem.js';
import { containerImagesIn } from '../../inventory/container-images.js';
import {
  ccobSupport,
  codeObjectSupport,
  isOlder,
  oldestOf,
  PLATFORM_NAMES,
  PLATFORMS,
} from '../../targets/releases.js';
import { entryOf, groupBy, maxBy } from '../../util/collections.js';
import { baseName, containerOf } from '../../util/paths.js';
import { plural, quote } from '../../util/words.js';
import type { Check, Scene } from '../rule.js';

interface Excess extends Problem {
  need: Need;
  oldest: string;
}

export const beyondOldest: Check<Excess> = {
  *detect(scene) {
    if (!PLATFORMS.some((platform) => oldestOf(scene.asked, platform))) return;
    for (const need of needsOf(scene)) {
      const { platform, path, component, cause, units, what, support } = need;
      const oldest = oldestOf(scene.asked, platform);
      // Entry IDs have a check of their own.
      if (!oldest || cause === 'entry-id' || (support.loadedFrom && !isOlder(oldest, support.loadedFrom))) continue;
      const severity = isOlder(oldest, support.refusedBefore) ? 'error' : 'warning';
      yield { path, component, cause, units, items: [what], severity, need, oldest };
    }
  },
  describe({ need, oldest, severity }) {
    const { platform, what, support, units = 0, library } = need;
    const [name, isRefused] = [PLATFORM_NAMES[platform], severity === 'error'];
    const needed = support.loadedFrom
      ? `It needs ${name} ${support.loadedFrom}.`
      : support.refusedBefore === 'never'
        ? 'No release does.'
        : 'No release is confirmed to.';
    return {
      message: library
        ? `It asks for ${what}, which ${name} ${oldest} does not have. ${needed} The file will not load there.`
        : `${name} ${oldest} ${isRefused ? 'does not' : 'is not confirmed to'} load ${what}, which it has in ${plural(units, 'bundle')}. ${needed} Those kernels ${isRefused ? 'will' : 'may'} not launch there.`,
      help: `${cureFor(need, oldest)}${support.loadedFrom ? `, or raise \`min-${platform}\` to ${support.loadedFrom}` : ''}.`,
    };
  },
};

/** A newer ROCm has no older runtime library. */
export const beyondCeiling: Check<Excess> = {
  *detect(scene) {
    const oldest = scene.asked.minRocm;
    for (const need of oldest ? needsOf(scene) : []) {
      const { platform, path, component, cause, what, library } = need;
      if (platform !== 'rocm' || !library || library.major >= parseInt(oldest!)) continue;
      if (loaderOf(scene.build).named(library.name, library.user).length === 0)
        yield { path, component, cause, items: [what], severity: 'error', need, oldest: oldest! };
    }
  },
  describe: ({ need: { what, library }, oldest }) => ({
    message: `It asks for ${what}, which only ROCm ${library!.major}.x has, and the build does not ship it. The file will not load on ROCm ${oldest}.`,
    help: `Build it with ROCm ${oldest}, ship that library with it, or lower \`min-rocm\`.`,
  }),
};

/** Files of one package that ask for two major versions of a runtime, and are no alternatives. */
export const twoRuntimes: Check<Problem & { need: Need; usual: Need }> = {
  *detect(scene) {
    const asking = needsOf(scene).filter(({ library }) => library);
    const images = containerImagesIn(scene.build.inventory.files);
    for (const own of groupBy(asking, ({ platform, path }) => `${platform} ${containerOf(path)}`).values()) {
      const byMajor = [...groupBy(own, ({ library }) => library!.major).values()];
      // A container image holds many packages.
      if (byMajor.length === 1 || images.has(containerOf(own[0]!.path)!)) continue;
      const [usual] = maxBy(byMajor, (each) => each.length - each[0]!.library!.major / 1000)! as [Need];
      for (const need of own.filter(({ library }) => library!.major !== usual.library!.major)) {
        const { path, component, cause, what } = need;
        yield { path, component, cause, items: [what], need, usual };
      }
    }
  },
  describe: ({ need, usual }) => ({
    message: `It asks for ${need.what}, while ${quote(baseName(usual.path))} asks for ${usual.what}. A machine with one release of ${PLATFORM_NAMES[need.platform]} loads only one of them.`,
    help: 'Build all the files of the package with the same release.',
  }),
};

const knownNeeds = new WeakMap<Scene, Need[]>();

/** Four checks ask for these. */
export function needsOf(scene: Scene): Need[] {
  return entryOf(knownNeeds, scene, () => {
    const all = needsIn(scene.build, (component) => scene.policyFor(component).targets);
    return withoutAlternatives(all, (platform) => oldestOf(scene.asked, platform));
  });
}

/** How to do without it on that release, as the start of a sentence. */
export function cureFor({ platform, cause }: Pick<Need, 'platform' | 'cause'>, release: string): string {
  if (cause === 'fatbin-compression') return 'Pass `--compress-mode=speed` to nvcc';
  if (cause === 'ptx-version') return `Build a cubin for each GPU, or build with CUDA ${release}`;
  if (cause === 'runtime-library' || platform === 'cuda') return `Build with ${PLATFORM_NAMES[platform]} ${release}`;
  if (cause === 'entry-id') return 'Name sramecc before xnack';
  if (cause === 'ccob-version') {
    return isOlder(release, ccobSupport(2).refusedBefore)
      ? 'Build without `--offload-compress`'
      : 'Compile with LLVM 19 or later and `COMPRESSED_BUNDLE_FORMAT_VERSION=2`';
  }
  if (cause !== 'code-object-version') return 'Build for each GPU by its own name';
  const loadable = [6, 5, 4].find((each) => !isOlder(release, codeObjectSupport(each).refusedBefore)) ?? 3;
  return `Pass \`-mcode-object-version=${loadable}\``;
}
