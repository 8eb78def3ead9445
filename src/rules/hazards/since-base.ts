// Changes after which the same GPUs need a newer runtime or driver.
import type { Component } from '../../build/component.js';
import type { ComponentPair } from '../../compare/diff.js';
import type { Image } from '../../inventory/code.js';
import { gpuName } from '../../targets/products.js';
import { REAL } from '../../targets/serves.js';
import { processorOf } from '../../targets/target.js';
import { distinct } from '../../util/collections.js';
import { plural } from '../../util/words.js';
import type { Hazard } from './hazard.js';

/** With `min-rocm` these are no news: the oldest release loads the new version, or another finding says that it does not. */
export function* newerVersions({ base, head }: ComponentPair): Generator<Hazard> {
  const newest = (versions: (number | undefined)[]): number =>
    versions.reduce((max: number, each) => Math.max(max, each ?? 0), 0);
  const [oldHeader, newHeader] = [base, head].map(({ bundles }) =>
    newest(bundles.filter(({ format }) => format === 'ccob').map(({ version }) => version)),
  ) as [number, number];
  // Leaving version 1 is the cure for another hazard.
  if (oldHeader > 0 && newHeader > Math.max(2, oldHeader)) {
    yield {
      cause: 'ccob-version',
      message: `Its CCOB header version went from ${oldHeader} to ${newHeader}. Older ROCm runtimes cannot read the new one.`,
      help: 'Declare the oldest ROCm that you support in `min-rocm`, or set `COMPRESSED_BUNDLE_FORMAT_VERSION=2` for the compiler.',
    };
  }

  const [oldObject, newObject] = [base, head].map((side) =>
    newest(codeObjectsOf(side).map((image) => image.codeObjectVersion)),
  ) as [number, number];
  if (oldObject > 0 && newObject > oldObject) {
    yield {
      cause: 'code-object-version',
      message: `Its code object version went from ${oldObject} to ${newObject}. Older ROCm runtimes cannot load the new one.`,
      help: `Declare the oldest ROCm that you support in \`min-rocm\`, or pass \`-mcode-object-version=${oldObject}\`.`,
    };
  }
}

export function* sinceBase({ base, head }: ComponentPair, listed: readonly string[] | undefined): Generator<Hazard> {
  const count = (side: Component, isStripped: boolean): number =>
    codeObjectsOf(side).filter(({ stripped = false }) => stripped === isStripped).length;
  const stripped = Math.min(count(head, true) - count(base, true), count(base, false) - count(head, false));
  if (stripped > 0) {
    yield {
      cause: 'stripped',
      message: `${plural(stripped, 'code object')} lost the symbol table. Some loaders find kernels through it.`,
      help: 'Keep `strip` away from `.co` and `.hsaco` files when packaging.',
    };
  }

  for (const target of distinct((listed ?? base.targets.map(processorOf)).filter((each) => each.startsWith('sm_')))) {
    const onPtx = (side: Component): number =>
      side.coverage(target + REAL).lacking.filter((unit) => unit.serves(target)).length;
    const fewerCubins = base.coverage(target + REAL).served - head.coverage(target + REAL).served;
    const units = Math.min(fewerCubins, onPtx(head) - onPtx(base));
    if (units <= 0) continue;
    yield {
      cause: 'ptx-only',
      target,
      units,
      message: `${target} had a cubin and is now served by PTX only, in ${plural(units, 'unit')}. On ${gpuName(target)} the driver compiles it at the first launch, and refuses it if it is older than the toolkit.`,
      help: `Add ${target} back to \`CMAKE_CUDA_ARCHITECTURES\` or \`-gencode\`.`,
    };
  }

  const [before, after] = [base, head].map(({ bundles }) => bundles.filter(({ format }) => format === 'fatbin'));
  if (before!.length > 0 && !before!.some(isZstd) && after!.some(isZstd)) {
    yield {
      cause: 'fatbin-compression',
      message: 'Its NVIDIA entries are now compressed with zstd. Drivers before 550 cannot load them.',
      help: 'Check the oldest driver that you support, or pass `--compress-mode=speed` to nvcc.',
    };
  }
}

function isZstd({ compression }: { compression?: string }): boolean {
  return compression === 'zstd';
}

function codeObjectsOf({ bundles }: Component): Image[] {
  return bundles.flatMap(({ images }) => images.filter(({ codeObjectVersion }) => codeObjectVersion));
}
