// Finds the image that the runtime loads from a unit for a GPU, and so the kernels that the GPU can launch.
import type { Bundle, Image } from '../inventory/code.js';
import { stableName, stableNames } from '../inventory/kernel-names.js';
import { serves } from '../targets/serves.js';
import { featureRankOf, parseTarget, processorOf, SPIRV } from '../targets/target.js';
import { entryOf } from '../util/collections.js';
import { type Unit, usableAs } from './unit.js';

/** Returns the images that a GPU loads from a unit: only the best match, or in a folder every one that matches. */
export function imagesFor(unit: Unit, gpu: string): Image[] {
  const fitting = unit.images.filter((image) => serves(usableAs(image), gpu));
  if (unit.isFolder) return fitting;
  const best = Math.max(...fitting.map(({ target }) => fitOf(target)));
  return fitting.filter(({ target }) => fitOf(target) === best);
}

/** Ranks a target as the runtime does, best highest: exact, generic, SPIR-V for AMD; cubin, then PTX for NVIDIA. */
function fitOf(name: string): number {
  const target = parseTarget(name);
  if (target?.vendor === 'nvidia') return (target.code === 'sm' ? 10_000 : 0) + 3 * target.number + featureRankOf(name);
  return name === SPIRV ? 0 : processorOf(name).endsWith('-generic') ? 1 : 2;
}

/** Returns a test of whether the GPU can launch a kernel of the unit. An image with no list of kernels may hold any. */
export function launchesOn(unit: Unit, gpu: string): (kernel: string) => boolean {
  if (!unit.serves(gpu)) return () => false;
  if (isComplete(unit)) return () => true;
  const tables = imagesFor(unit, gpu).map((image) => rowsOf(unit, image));
  return (kernel) => tables.length === 0 || tables.some((rows) => rows?.has(kernel) ?? true);
}

/** Whether each image holds all the unit's kernels, as nearly all do. */
export function isComplete({ bundles }: Unit): boolean {
  const count = bundles[0]?.kernelNames?.length ?? 0;
  return bundles.length === 1 && bundles[0]!.images.every(({ kernels }) => (kernels?.name.length ?? 0) === count);
}

const knownRows = new WeakMap<Image, Map<string, number>>();

/** Maps each kernel's name to its row in the image's kernel table. Undefined if the image's kernels are not listed. */
export function rowsOf({ bundles }: Unit, image: Image): Map<string, number> | undefined {
  if (!image.kernels && image.kernelCount !== 0) return undefined;
  return entryOf(knownRows, image, () => {
    const names = stableNames(bundles.find(({ images }) => images.includes(image))!);
    return new Map(image.kernels?.name.map((name, row) => [names[name]!, row]));
  });
}

const knownUnregistered = new WeakMap<Unit, Set<string>>();

/** Whether the host code registers this kernel with the runtime, and so may launch it. True if that is unknown. */
export function isRegistered(unit: Unit, kernel: string): boolean {
  const namesOf = ({ unregistered = [], kernelNames = [] }: Bundle): string[] =>
    unregistered.map((index) => stableName(kernelNames[index] ?? ''));
  return !entryOf(knownUnregistered, unit, () => new Set(unit.bundles.flatMap(namesOf))).has(kernel);
}
