import { type KernelTable, type Resource, RESOURCES } from '../inventory/code.js';
import { stableNames } from '../inventory/kernel-names.js';
import { sum } from '../util/collections.js';
import type { Unit } from './unit.js';

/** One kernel for one target. Where several units hold it, the sizes add up and the resources are the worst. */
export interface Kernel extends Partial<Record<Resource, number>> {
  target: string;
  size: number;
  copies: number;
  /** A hash of the kernel's code. If several units have different copies, it is the sum of their hashes. */
  digest?: number;
  traits: number;
}

/** Returns a kernel's spills as a number of vector registers. 64 scalar spills count as one, since they fit in one. */
export function spillCost({ vgprSpills = 0, sgprSpills = 0 }: Kernel): number {
  return vgprSpills + sgprSpills / 64;
}

const NONE = -1;

/**
 * Finds a component's kernels by name. There may be millions, so it copies nothing out of the images' kernel tables. It
 * keeps a linked list of the table rows for each name, which takes twelve bytes a row.
 */
export class KernelIndex {
  private readonly lastRow = new Map<string, number>();
  /** Each image's kernel table. `columns` has its resource columns in the order of RESOURCES, for fast access. */
  private readonly images: { target: string; table: KernelTable; columns: KernelTable[Resource][] }[] = [];
  private readonly image: Int32Array;
  private readonly position: Int32Array;
  private readonly previous: Int32Array;

  constructor(units: Unit[]) {
    const bundles = units.flatMap((unit) => unit.bundles);
    const count = sum(bundles, ({ images }) => sum(images, ({ kernels }) => kernels?.name.length ?? 0));
    this.image = new Int32Array(count);
    this.position = new Int32Array(count);
    this.previous = new Int32Array(count);
    let row = 0;
    for (const bundle of bundles) {
      const names = stableNames(bundle);
      for (const { target, kernels: table } of bundle.images) {
        if (!table) continue;
        const image = this.images.push({ target, table, columns: RESOURCES.map((resource) => table[resource]) }) - 1;
        for (let position = 0; position < table.name.length; position++, row++) {
          const name = names[table.name[position]!]!;
          this.image[row] = image;
          this.position[row] = position;
          this.previous[row] = this.lastRow.get(name) ?? NONE;
          this.lastRow.set(name, row);
        }
      }
    }
  }

  get count(): number {
    return this.lastRow.size;
  }

  names(): Iterable<string> {
    return this.lastRow.keys();
  }

  has(name: string): boolean {
    return this.lastRow.has(name);
  }

  /** Yields the names of kernels that may differ from `other`'s. It compares table rows directly, for speed. */
  *unlike(other: KernelIndex): Generator<string> {
    for (const [name, last] of this.lastRow) {
      let [own, theirs] = [last, other.lastRow.get(name) ?? NONE];
      while (own !== NONE && theirs !== NONE && this.isSameRow(own, other, theirs))
        [own, theirs] = [this.previous[own]!, other.previous[theirs]!];
      if (own !== NONE || theirs !== NONE) yield name;
    }
  }

  private isSameRow(own: number, other: KernelIndex, theirs: number): boolean {
    const [a, b] = [this.images[this.image[own]!]!, other.images[other.image[theirs]!]!];
    const [i, j] = [this.position[own]!, other.position[theirs]!];
    return (
      a.target === b.target &&
      a.table.digest?.[i] === b.table.digest?.[j] &&
      a.table.size[i] === b.table.size[j] &&
      (a.table.traits?.[i] ?? 0) === (b.table.traits?.[j] ?? 0) &&
      a.columns.every((column, index) => column?.[i] === b.columns[index]?.[j])
    );
  }

  /** Returns the kernel once for each target that has it. */
  get(name: string): Kernel[] {
    const kernels: Kernel[] = [];
    let seen: Set<string> | undefined;
    for (let row = this.lastRow.get(name) ?? NONE; row !== NONE; row = this.previous[row]!) {
      const { target, table, columns } = this.images[this.image[row]!]!;
      const position = this.position[row]!;
      let kernel = kernels.find((each) => each.target === target);
      if (!kernel) kernels.push((kernel = { target, size: 0, copies: 0, traits: 0 }));
      kernel.size += table.size[position]!;
      kernel.copies++;
      kernel.traits |= table.traits?.[position] ?? 0;
      const digest = table.digest?.[position];
      if (kernel.digest === undefined) kernel.digest = digest;
      else if (digest !== undefined) {
        // Each distinct digest is added once. The first copy's is recorded only now, since most kernels have one copy.
        if (kernel.copies === 2) (seen ??= new Set()).add(`${target} ${kernel.digest}`);
        if (!seen?.has(`${target} ${digest}`)) kernel.digest += digest;
        seen?.add(`${target} ${digest}`);
      }
      for (let index = 0; index < columns.length; index++) {
        const [resource, value] = [RESOURCES[index]!, columns[index]?.[position] ?? NONE];
        if (value === NONE) continue;
        const known = kernel.copies === 1 ? undefined : kernel[resource];
        if (known === undefined || (resource === 'occupancy' ? value < known : value > known)) kernel[resource] = value;
      }
    }
    return kernels.reverse();
  }
}
