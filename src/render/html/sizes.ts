import { entryOf } from '../../util/collections.js';
import { demangle, templateOf } from '../../demangle/demangle.js';
import { PART_NAMES, type Bundle, type Image, type PartName } from '../../inventory/code.js';
import { stableNames } from '../../build/kernel-names.js';
import type { Change } from '../../report/report.js';
import { PART_LABELS } from '../tables/parts.js';
import type { Cell, Label } from './page-data.js';

export interface BundledImage {
  bundle: Bundle;
  image: Image;
}

/** Each kernel has a tile of its own, so `kernels` holds only what could not be split. */
const TILE_LABELS = { ...PART_LABELS, kernels: 'Code and data, not split by kernel' };

/** Splits images into labelled bytes. Each kernel's name is demangled and stored once for the whole page. */
export class Labeller {
  readonly labels: Label[] = PART_NAMES.map((part) => ({ text: TILE_LABELS[part], part }));
  private readonly kernelLabels = new Map<string, number>();

  sizesOf(base: BundledImage[], head: BundledImage[]): Pick<Cell, 'label' | 'base' | 'head'> {
    const sizes = new Map<number, Change>();
    const [baseHides, headHides] = [hidesKernels(base), hidesKernels(head)];
    // A scan without kernels labels its bytes differently, and against it every kernel would seem to have come or gone.
    const unlike = base.length > 0 && head.length > 0 && baseHides !== headHides;
    const merged: PartName[] = unlike ? ['shared', 'metadata', 'other'] : baseHides || headHides ? ['shared'] : [];
    for (const [side, images] of [
      ['base', base],
      ['head', head],
    ] as const) {
      for (const each of images) {
        for (const [label, size] of this.split(each, merged)) {
          if (size > 0) entryOf(sizes, label, () => ({ base: 0, head: 0 }))[side] += size;
        }
      }
    }
    const changes = [...sizes.values()];
    return { label: [...sizes.keys()], base: changes.map(({ base }) => base), head: changes.map(({ head }) => head) };
  }

  /** The `merged` parts are counted together with the kernels, as one. */
  private *split({ bundle, image }: BundledImage, merged: PartName[]): Iterable<[label: number, size: number]> {
    const parts = { ...image.parts };
    for (const part of merged) {
      parts.kernels += parts[part];
      parts[part] = 0;
    }
    const names = stableNames(bundle);
    for (const [row, size] of merged.length > 0 ? [] : (image.kernels?.size.entries() ?? [])) {
      const name = names[image.kernels!.name[row]!]!;
      parts.kernels -= size;
      yield [this.labelOf(name), size];
    }
    for (const [label, part] of PART_NAMES.entries()) yield [label, parts[part]];
  }

  private labelOf(name: string): number {
    return entryOf(this.kernelLabels, name, () => {
      // Every kernel returns void.
      const text = demangle(name).replace(/^void /, '');
      return this.labels.push({ text, part: 'kernels', kernel: true, template: templateOf(name) }) - 1;
    });
  }
}

function hidesKernels(images: BundledImage[]): boolean {
  return images.some(({ image }) => image.kernelCount !== 0) && images.every(({ image }) => !image.kernels);
}
