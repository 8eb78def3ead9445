// Valid bundles of a kind that is known to break some loaders.
import { takenApart } from '../../analysis/component.js';
import type { Bundle } from '../../inventory/code.js';
import type { HazardCause } from '../../names/rules.js';
import { plural } from '../../util/words.js';
import type { Check } from '../rule.js';

function ccobsWith(
  cause: HazardCause,
  applies: (bundle: Bundle) => boolean,
  what: string,
  help: string,
): Check<{ units: number; offset: number }> {
  return {
    *detect({ build, asked }) {
      // With `min-rocm`, `beyondDeclared` reports this version.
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
