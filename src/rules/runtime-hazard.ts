import type { ComponentPair } from '../compare/pairing.js';
import { bundlesOf, type Component, imagesOf } from '../build/components.js';
import type { Bundle } from '../inventory/code.js';
import { plural } from '../util/words.js';
import type { Draft, Rule } from './rule.js';

const HAZARDS: { applies(bundle: Bundle): boolean; what: string; help: string }[] = [
  {
    applies: ({ version }) => version === 1,
    what: 'a version 1 CCOB header. It has no totalSize, so the HIP runtime takes another field for it',
    help: 'Rebuild with LLVM 19 or later.',
  },
  {
    applies: ({ magicInStream }) => magicInStream === true,
    what: 'the bytes `CCOB` inside the compressed data. The file is valid, but loaders that search for that magic cut the bundle short',
    help: 'Change the source or `--offload-compression-level` so that the bytes differ.',
  },
  {
    applies: ({ storedSize }) => storedSize >= 2 ** 32,
    what: 'a totalSize of 4 GiB or more. The HIP runtime reads only its lower 32 bits',
    help: 'Split the source file, or build it for fewer targets.',
  },
];

export const runtimeHazard: Rule = {
  id: 'runtime-hazard',
  severity: 'warning',
  *check({ components, pairing }) {
    for (const component of components) {
      for (const hazard of HAZARDS) {
        const found = compressedBundles(component).filter((bundle) => hazard.applies(bundle));
        if (found.length === 0) continue;
        const message = `${plural(found.length, 'bundle')} ${found.length === 1 ? 'has' : 'have'} ${hazard.what}.`;
        yield { path: component.path, units: found.length, offset: found[0]!.offset, message, help: hazard.help };
      }
    }
    for (const pair of pairing?.pairs ?? [])
      for (const draft of sinceBase(pair)) yield { ...draft, path: pair.head.path, compared: true };
  },
};

function* sinceBase({ base, head }: ComponentPair): Generator<Pick<Draft, 'message' | 'help'>> {
  const newest = (versions: (number | undefined)[]): number =>
    versions.reduce((max: number, each) => Math.max(max, each ?? 0), 0);
  const [oldHeader, newHeader] = [base, head].map((side) =>
    newest(compressedBundles(side).map(({ version }) => version)),
  );
  // Leaving version 1 is the cure for another hazard.
  if (oldHeader! > 0 && newHeader! > Math.max(2, oldHeader!)) {
    yield {
      message: `Its CCOB header version went from ${oldHeader} to ${newHeader}. Older ROCm runtimes cannot read the new one.`,
      help: `Check the oldest ROCm that you support, or set \`COMPRESSED_BUNDLE_FORMAT_VERSION=2\` for the compiler.`,
    };
  }

  const [oldObject, newObject] = [base, head].map((side) =>
    newest(imagesOf(side).map(({ codeObjectVersion }) => codeObjectVersion)),
  );
  if (oldObject! > 0 && newObject! > oldObject!) {
    yield {
      message: `Its code object version went from ${oldObject} to ${newObject}. Older ROCm runtimes cannot load the new one.`,
      help: `Check the oldest ROCm that you support, or pass \`-mcode-object-version=${oldObject}\`.`,
    };
  }

  const [before, after] = [base, head].map((side) =>
    imagesOf(side).filter(({ codeObjectVersion }) => codeObjectVersion),
  );
  const stripped = (images: typeof before): number => images!.filter((image) => image.stripped).length;
  const count = Math.min(
    stripped(after) - stripped(before),
    before!.length - stripped(before) - (after!.length - stripped(after)),
  );
  if (count > 0) {
    yield {
      message: `${plural(count, 'code object')} lost the symbol table. Some loaders find kernels through it.`,
      help: 'Keep `strip` away from `.co` and `.hsaco` files when packaging.',
    };
  }
}

function compressedBundles(component: Component): Bundle[] {
  return bundlesOf(component).filter(({ format }) => format === 'ccob');
}
