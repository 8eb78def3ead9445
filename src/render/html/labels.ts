import type { SizeLabel } from '../../analysis/size-rows.js';
import { demangle, familyOf } from '../../demangle/demangle.js';
import { byText, entryOf } from '../../util/collections.js';
import { BYTE_KINDS } from '../byte-kinds.js';
import type { Label } from './page-data.js';

export interface RankedKernel {
  name: string;
  /** The kernel's name on base, if it was renamed. */
  was?: string;
  change: number;
  size: number;
  /** The number of images that hold the kernel, on base and head together. */
  copies: number;
}

/** Names for bytes that belong to no one kernel. `kernels` here is only the code that could not be split by kernel. */
const PARTS = { ...BYTE_KINDS, kernels: 'Code and data, not split by kernel' };

// Limits that keep the page quick in a browser: the total length of kernel names, and the number of kernel copies.
const MAX_CHARACTERS = 100_000_000;
const MAX_COPIES = 1_000_000;

/** The names of the kernels and of the other kinds of bytes. Each is demangled and stored once for the whole page. */
export class Labels {
  readonly all: Label[] = [];
  readonly families = new Map<string, number>();
  /** Maps each kernel that the page names to its index in `all`. */
  readonly listed = new Map<string, number>();
  private readonly others = new Map<string, number>();

  /** Gives a label to each kernel in turn, until the limits on the page's size are reached. */
  constructor(kernels: RankedKernel[]) {
    const taken = new Map<string, { text: string; was?: string }>();
    let [characters, copies] = [0, 0];
    for (const kernel of kernels) {
      const isNew = !taken.has(kernel.name);
      const names = entryOf(taken, kernel.name, () => ({ text: textOf(kernel.name), was: undefined }));
      if (kernel.was) names.was ??= textOf(kernel.was);
      if (isNew) characters += names.text.length + (names.was?.length ?? 0);
      copies += kernel.copies;
      if (characters > MAX_CHARACTERS || copies > MAX_COPIES) break;
    }
    // The names are stored in sorted order, because they then compress better.
    for (const name of [...taken.keys()].sort(byText)) {
      const names = taken.get(name)!;
      const family = familyOf(name);
      this.listed.set(name, this.add(names, family.includes('…') ? family : names.text));
    }
  }

  ofPart(part: SizeLabel): number {
    return this.other(PARTS[part], PARTS[part], part);
  }

  /** Returns the index of a kernel's label. Kernels that the page has no room to name share a catch-all label. */
  ofKernel(name: string): number {
    const own = this.listed.get(name);
    if (own !== undefined) return own;
    const [family, text] = [familyOf(name), 'Kernels that this page does not name'];
    return this.other(text, family.includes('…') && this.families.has(family) ? family : text, 'kernels');
  }

  private other(text: string, family: string, part: SizeLabel): number {
    return entryOf(this.others, family, () => this.add({ text, part }, family));
  }

  private add(label: Omit<Label, 'family'>, family: string): number {
    return this.all.push({ ...label, family: entryOf(this.families, family, () => this.families.size) }) - 1;
  }
}

function textOf(name: string): string {
  // The return type is dropped, since every kernel returns void.
  return demangle(name).replace(/^void /, '');
}
