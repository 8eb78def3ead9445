// The steps that would make a build smaller, each with what it saves and how to take it.
import type { Build } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
import { rollup } from '../analysis/size-rows.js';
import type { Unit } from '../analysis/unit.js';
import type { Bundle, Image } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { GENERIC_MEMBERS, NVIDIA_GPUS } from '../targets/processors.js';
import { withProduct } from '../targets/products.js';
import { fallbackForm, isOlder, supportOf } from '../targets/releases.js';
import { isFor, serves } from '../targets/serves.js';
import { byTarget, parseTarget, processorOf, vendorOf } from '../targets/target.js';
import { addTo, distinct, groupBy, maxBy, sum } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import { formatSize, listOf, plural, quote } from '../util/words.js';
import {
  debugWhenCompressed,
  exactly,
  type Range,
  sizeOf,
  total,
  whenCompressed,
  withoutDebugInfo,
  withoutImages,
} from './estimates.js';

export interface Savings {
  /** Largest first. */
  steps: Saving[];
  /** What dropping each processor would save. Empty if the build has only one. */
  dropping: Map<string, Range>;
}

export interface Saving {
  /** An instruction without a full stop. */
  what: string;
  /** The paths of the components that it changes. Absent for a step that concerns the whole build. */
  where?: string[];
  /** Sentences, with flags in backticks. */
  how: string;
  /** A sentence on a further saving that `saves` does not count. */
  remark?: string;
  saves: Range;
  /** The saving is the size of whole files, and no estimate. */
  isExact?: boolean;
  /** The oldest ROCm that loads the build after this step. */
  needsRocm?: string;
}

/** A bundle, and those of its images that were asked about. */
interface Asked {
  component: Component;
  file: FileRecord;
  bundle: Bundle;
  images: Image[];
}

type IsAsked = (target: string | undefined) => boolean;

export function savingsOf(build: Build, isAsked: IsAsked, minRocm?: string): Savings {
  const bundles = build.components.flatMap((component) => askedIn(component, isAsked));
  const dropping = droppingSaves(build, bundles, isAsked);
  const steps = [
    ...debugInfo(bundles),
    hostDebugInfo(build, isAsked),
    ...compression(bundles, minRocm),
    ...generics(build, isAsked),
    ...largestTarget(build, dropping),
    unreachedFiles(build, isAsked),
  ];
  const middle = ({ saves }: Saving): number => saves.least + saves.most;
  return { steps: steps.filter(({ saves }) => saves.most >= 1).sort((a, b) => middle(b) - middle(a)), dropping };
}

function askedIn(component: Component, isAsked: IsAsked): Asked[] {
  const own = new Set(component.bundles);
  return component.files
    .flatMap((file) =>
      file.bundles
        .filter((bundle) => own.has(bundle) && !bundle.unreadable)
        .map((bundle) => ({ component, file, bundle, images: bundle.images.filter(({ target }) => isAsked(target)) })),
    )
    .filter(({ images }) => images.length > 0);
}

function pathsOf(items: { component: Component }[]): string[] {
  return distinct(items.map(({ component }) => component.path));
}

function debugInfo(bundles: Asked[]): Saving[] {
  const withDebug = bundles.filter(({ images }) => images.some(({ parts }) => parts.debug > 0));
  return [...groupBy(withDebug, ({ images }) => vendorOf(images[0]!.target) === 'nvidia')].map(([isNvidia, group]) => ({
    what: `Leave out ${isNvidia ? 'CUDA' : 'GPU'} debug info`,
    where: pathsOf(group),
    how: `${isNvidia ? 'Drop `-G` and `-lineinfo`' : 'Pass `-Xarch_device -g0`'}. Stripping the host file does not remove it.`,
    saves: total(group.map(({ bundle, images }) => withoutDebugInfo(bundle, images))),
  }));
}

function hostDebugInfo({ rows }: Build, isAsked: IsAsked): Saving {
  return {
    what: "Strip the host code's debug info",
    how: 'Run `strip --strip-debug`, or ship it in a debug package.',
    saves: exactly(
      sum(rows, ({ label, target, installed }) => (label === 'host-debug' && isAsked(target) ? installed : 0)),
    ),
  };
}

function compression(bundles: Asked[], minRocm?: string): Saving[] {
  // Clang does not compress the bundles of rdc objects, and OffloadBinaries have no such form.
  const plain = bundles.filter(
    ({ component: { traits }, bundle: { format, images } }) =>
      (format === 'plain' || (format === 'code-object' && traits.isFolder)) &&
      images.every(({ target }) => vendorOf(target) === 'amd'),
  );
  const [since, newestSince] = [supportOf('CCOB version 2')!.from!, supportOf('CCOB version 3')!.from!];
  const needs =
    minRocm && isOlder(minRocm, newestSince)
      ? `For ROCm ${minRocm}, also set \`COMPRESSED_BUNDLE_FORMAT_VERSION=2\`.`
      : `It needs ROCm ${since}, or ${newestSince} if the compiler writes CCOB version 3.`;
  return [...groupBy(plain, ({ component }) => component.traits.isFolder)].map(([isFolder, group]) => {
    const more = sum(group, ({ images }) => debugWhenCompressed(images));
    const how = isFolder
      ? 'Wrap each with `clang-offload-bundler --compress`, if HIP loads them.'
      : 'Pass `--offload-compress`.';
    return {
      what: `Compress ${plural(group.length, isFolder ? 'code object' : 'bundle')}`,
      where: pathsOf(group),
      how: `${how} ${needs}`,
      remark:
        more > 0
          ? `If debug info stays, it saves about ${formatSize(more)} more, unless \`-gz\` compressed that already.`
          : undefined,
      saves: total(group.map(({ file, bundle, images }) => whenCompressed(bundle, images, file.kind !== 'device'))),
      needsRocm: since,
    };
  });
}

/** Suggests generic targets for compiled libraries. Tensile chooses its files by the GPU's name, so it cannot use them. */
function generics({ components }: Build, isAsked: IsAsked): Saving[] {
  const mergers = components
    .filter(({ traits }) => traits.isCompiled)
    .flatMap((component) =>
      component.units.flatMap((unit) =>
        mergersIn(unit).map((merger) => ({
          ...merger,
          component,
          unit,
          since: supportOf(fallbackForm(merger.generic, component.path))?.from,
        })),
      ),
    )
    .filter(({ images, since }) => since && images.some(({ target }) => isAsked(target)));

  return [...groupBy(mergers, ({ generic, since }) => `${generic} ${since}`).values()].map((group) => {
    const { generic, since } = group[0]!;
    const replaced = distinct(group.flatMap(({ images }) => images.map(({ target }) => processorOf(target))));
    const saved = group.flatMap(({ unit, spared }) =>
      unit.bundles.flatMap((bundle) => {
        const images = bundle.images.filter((image) => spared.includes(image));
        return images.length > 0 ? withoutImages(bundle, images) : [];
      }),
    );
    return {
      what: `Build ${generic} for ${listOf(replaced.filter((name) => name !== generic).sort(byTarget))}`,
      where: pathsOf(group),
      how: `Pass \`--offload-arch=${generic} -mcode-object-version=6\`. It needs ROCm ${since}, and may run slower.`,
      saves: total(saved),
      needsRocm: since,
    };
  });
}

interface Merger {
  generic: string;
  /** The images that the generic one would stand for. */
  images: Image[];
  /** The images that are saved: all but one target's, since the generic code is taken to have that target's size. */
  spared: Image[];
}

/** gfx906 keeps code of its own, since a build that leaves it to gfx9-generic is a `runtime-hazard`. */
const GENERIC_OF = new Map(
  [...GENERIC_MEMBERS].flatMap(([generic, members]) =>
    [generic, ...members].filter((name) => name !== 'gfx906').map((name) => [name, generic]),
  ),
);

/** Finds the images that one image for a generic target could replace. */
function mergersIn({ bundles }: Unit): Merger[] {
  const candidates = bundles
    .flatMap(({ images }) => images)
    .flatMap((image) => {
      const target = parseTarget(image.target);
      if (target?.vendor !== 'amd' || !GENERIC_OF.has(target.processor)) return [];
      return { image, ...target, generic: GENERIC_OF.get(target.processor)! };
    });
  // Each xnack mode needs a generic image of its own.
  return [...groupBy(candidates, ({ generic, xnack }) => `${generic} ${xnack}`).values()].flatMap((group) => {
    const { generic } = group[0]!;
    const images = group.map(({ image }) => image);
    const byTarget = [...groupBy(images, ({ target }) => target).values()];
    const kept = byTarget.find(([image]) => image!.target.startsWith(generic)) ?? maxBy(byTarget, sizeOf);
    const spared = byTarget.filter((each) => each !== kept).flat();
    return spared.length > 0 ? { generic, images, spared } : [];
  });
}

/** Returns what dropping each processor saves: its images, indexes and packs, and any library that is built for it alone. */
function droppingSaves({ rows, components }: Build, bundles: Asked[], isAsked: IsAsked): Map<string, Range> {
  if (distinct(rows.flatMap(({ target }) => (target ? processorOf(target) : []))).length < 2) return new Map();
  const parts = new Map<string, Range[]>();
  const add = (processor: string, range: Range): void => addTo(parts, processor, range);
  const alone = new Set(components.flatMap(({ members = [] }) => members.map(({ own }) => own)));

  for (const [file, own] of groupBy(bundles, (each) => each.file)) {
    const processors = distinct(file.bundles.flatMap(({ images }) => images.map(({ target }) => processorOf(target))));
    if (processors.length === 1 && (alone.has(file) || file.kind === 'device')) add(processors[0]!, exactly(file.size));
    else
      for (const { bundle, images } of own)
        for (const [processor, dropped] of groupBy(images, ({ target }) => processorOf(target)))
          add(processor, withoutImages(bundle, dropped));
  }
  const byFile = rollup(rows, ({ label, target }) =>
    ['index', 'packed', 'leftover'].includes(label) && target && isAsked(target) ? processorOf(target) : undefined,
  );
  for (const [processor, { installed }] of byFile) add(processor, exactly(installed));
  return new Map([...parts].map(([processor, ranges]) => [processor, total(ranges)]));
}

function largestTarget({ components }: Build, dropping: Map<string, Range>): Saving[] {
  const offers = distinct(components.flatMap(({ units }) => units.map(({ targets }) => targets)));
  const without = (targets: string[], processor: string): string[] =>
    targets.filter((each) => processorOf(each) !== processor);
  const hasPtx = (targets: string[]): boolean => targets.some((each) => /^compute_\d+$/.test(each));
  // The last PTX is never suggested, since future GPUs have no other code to run.
  const candidates = [...dropping].filter(
    ([processor]) =>
      vendorOf(processor) && offers.every((targets) => !hasPtx(targets) || hasPtx(without(targets, processor))),
  );
  const [processor, saves] = maxBy(candidates, ([, { least, most }]) => least + most) ?? [];
  if (!processor || !saves) return [];
  const isNvidia = vendorOf(processor) === 'nvidia';
  const gpus = isNvidia ? distinct([...NVIDIA_GPUS, processor]) : (GENERIC_MEMBERS.get(processor) ?? [processor]);
  const lost = gpus.filter(
    (gpu) =>
      !gpu.startsWith('compute_') &&
      offers.some(
        (targets) =>
          targets.some((each) => isFor(each, gpu) && (!isNvidia || serves([each], gpu))) &&
          !serves(without(targets, processor), gpu),
      ),
  );
  const flags = isNvidia ? '`CMAKE_CUDA_ARCHITECTURES` or `-gencode`' : '`GPU_TARGETS` or `--offload-arch`';
  const effect =
    lost.length > 0
      ? `That loses ${listOf(lost.map(withProduct))}.`
      : 'No GPU is lost, since other code runs there too, but that may be slower.';
  return [
    {
      what: `Drop ${processor}, the largest target${candidates.length < dropping.size ? ' that can go' : ''}`,
      how: `Take it out of ${flags}. ${effect}`,
      saves,
    },
  ];
}

function unreachedFiles({ components }: Build, isAsked: IsAsked): Saving {
  const files = components
    .flatMap((component) => component.unreached?.().filter((file) => isAsked(component.sort?.(file).target)) ?? [])
    .sort((a, b) => b.size - a.size);
  const names = files.map(({ path }) => quote(baseName(path)));
  return {
    what: `Leave out ${plural(files.length, 'file')} that no index reaches`,
    how: `No GPU's loader opens ${listOf(names, 3)}.`,
    saves: exactly(sum(files, ({ size }) => size)),
    isExact: true,
  };
}
