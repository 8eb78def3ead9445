// Valid files of a kind that is known to break some loaders.
import type { Component } from '../../build/component.js';
import type { Bundle } from '../../inventory/code.js';
import { gpuName } from '../../targets/products.js';
import { processorOf } from '../../targets/target.js';
import { groupBy } from '../../util/collections.js';
import { plural, quote } from '../../util/words.js';
import type { Hazard } from './hazard.js';

const OF_CCOBS: (Pick<Hazard, 'cause' | 'help'> & { applies: (bundle: Bundle) => boolean; what: string })[] = [
  {
    cause: 'ccob-version',
    applies: ({ version }) => version === 1,
    what: 'a version 1 CCOB header. It has no totalSize, so the HIP runtime takes another field for it',
    help: 'Rebuild with LLVM 19 or later.',
  },
  {
    cause: 'magic-in-stream',
    applies: ({ magicInStream }) => magicInStream === true,
    what: 'the bytes `CCOB` inside the compressed data. The file is valid, but loaders that search for that magic cut the bundle short',
    help: 'Change the source or `--offload-compression-level` so that the bytes differ.',
  },
  {
    cause: 'bundle-size',
    applies: ({ storedSize }) => storedSize >= 2 ** 32,
    what: 'a totalSize of 4 GiB or more. The HIP runtime reads only its lower 32 bits',
    help: 'Split the source file, or build it for fewer targets.',
  },
];

export function* inAnyScan(component: Component, listed: readonly string[] = []): Generator<Hazard> {
  for (const { cause, applies, what, help } of OF_CCOBS) {
    const found = component.bundles.filter((bundle) => bundle.format === 'ccob' && applies(bundle));
    if (found.length === 0) continue;
    const message = `${plural(found.length, 'bundle')} ${found.length === 1 ? 'has' : 'have'} ${what}.`;
    yield { cause, units: found.length, offset: found[0]!.offset, message, help };
  }

  const unmatched = component.bundles.flatMap(({ images }) => images.filter((image) => image.unmatched));
  for (const [target, images] of groupBy(unmatched, (image) => image.target)) {
    const { id, unmatched: reason } = images[0]!;
    yield {
      cause: 'entry-id',
      target,
      units: images.length,
      message: `${plural(images.length, 'entry', 'entries')} for ${target} may never be chosen. ROCm's comgr does not match the ID ${quote(id ?? '')}, because ${reason}, so those kernels would not launch on ${gpuName(target)}.`,
      help: `Bundle it with the ID ${quote(`hipv4-amdgcn-amd-amdhsa--${target}`)}.`,
    };
  }

  const target = listed.find((each) => processorOf(each) === 'gfx906');
  if (target && component.coverage(target).through?.startsWith('gfx9-generic')) {
    yield {
      cause: 'generic-target',
      target,
      message: `Only gfx9-generic serves ${target}. Current HIP asks for it with \`sramecc\`, which comgr 7.0 does not match, so kernels may not launch on ${gpuName(target)}.`,
      help: 'Build for gfx906 itself too.',
    };
  }
}
