import { entryOf } from '../../model/collections.js';
import { demangle, templateOf } from '../../model/demangle.js';
import { PART_NAMES, type Bundle, type Image, type PartName } from '../../model/inventory.js';
import { kernelsOf } from '../../model/kernels.js';
import type { Change } from '../../model/report.js';
import type { Cell, Label } from './page-data.js';

export interface BundledImage {
  bundle: Bundle;
  image: Image;
}

const PART_LABELS: Record<PartName, string> = {
  kernels: 'Code, not split by kernel',
  shared: 'Shared functions and data',
  debug: 'Debug info',
  metadata: 'Metadata',
  symbols: 'Symbols',
  other: 'Padding and the rest',
};

/** Splits images into labelled bytes. Each kernel's name is demangled and stored once for the whole page. */
export class Labeller {
  readonly labels: Label[] = PART_NAMES.map((part) => ({ text: PART_LABELS[part], part }));
  private readonly kernelLabels = new Map<string, number>();

  sizesOf(base: BundledImage[], head: BundledImage[]): Pick<Cell, 'label' | 'base' | 'head'> {
    const sizes = new Map<number, Change>();
    // Against a side that was scanned without kernels, every kernel would seem to have come or gone.
    const listed = !hidesKernels(base) && !hidesKernels(head);
    for (const [side, images] of [
      ['base', base],
      ['head', head],
    ] as const) {
      for (const each of images) {
        for (const [label, size] of this.split(each, listed)) {
          if (size > 0) entryOf(sizes, label, () => ({ base: 0, head: 0 }))[side] += size;
        }
      }
    }
    const changes = [...sizes.values()];
    return { label: [...sizes.keys()], base: changes.map(({ base }) => base), head: changes.map(({ head }) => head) };
  }

  private *split({ bundle, image }: BundledImage, listed: boolean): Iterable<[label: number, size: number]> {
    const parts = { ...image.parts };
    if (listed) {
      for (const { name, size } of kernelsOf(bundle, image)) {
        parts.kernels -= size;
        yield [this.labelOf(name), size];
      }
    } else {
      parts.kernels += parts.shared;
      parts.shared = 0;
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
