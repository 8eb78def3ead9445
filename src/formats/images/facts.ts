import { type CodeFacts, PART_NAMES, type Parts, RESOURCES } from '../../inventory/code.js';
import { occupancyOn } from '../../targets/occupancy.js';
import { type Elf, type ElfSection, SHF, SHT } from '../elf.js';

/** All that reading an image gives. Its `digests` are not sorted yet. */
export interface ImageFacts extends CodeFacts {
  parts: Partial<Parts>;
  target?: string;
  /** Whether `target` is sure enough to contradict a container's label. */
  isTargetCertain?: boolean;
  /** Whether the features in `target` are what the loader tests. */
  areFeaturesCertain?: boolean;
  /** An ELF file for a machine that is no GPU. */
  forHost?: boolean;
  kernels?: KernelFacts[];
  /** Why it cannot run although all of it could be read, as the end of a sentence. */
  damage?: string;
  /** Present for an image with debug info. It is asked of one image in a bundle. */
  readSources?: () => string[] | undefined;
}

export interface KernelFacts {
  /** Its number in the bundle's NameTable. */
  name: number;
  size: number;
  /** In the order of RESOURCES, and null where it states none. */
  resources: (number | null)[];
  digest: number;
  traits: number;
  /** The most threads in a block, and those in a wave. 0: not stated. */
  threads: number;
  waveSize: number;
}

export function newKernel(name: number, size = 0): KernelFacts {
  return { name, size, resources: NO_RESOURCES.slice(), digest: 0, traits: 0, threads: 0, waveSize: 0 };
}

const [SGPRS, VGPRS, LDS, OCCUPANCY] = (['sgprs', 'vgprs', 'lds', 'occupancy'] as const).map((name) =>
  RESOURCES.indexOf(name),
);

export function addOccupancy(kernels: KernelFacts[], target = ''): void {
  const occupancyOf = occupancyOn(target);
  if (!occupancyOf) return;
  for (const { resources, threads, waveSize } of kernels) {
    const vgprs = resources[VGPRS!];
    const sgprs = resources[SGPRS!] ?? 0;
    if (vgprs) resources[OCCUPANCY!] = occupancyOf({ vgprs, sgprs, lds: resources[LDS!] ?? 0, threads, waveSize });
  }
}

const NO_RESOURCES = RESOURCES.map(() => null);

/** Gives `other` whatever has no label, so that the parts add up to `size` even if sections overlap. */
export function completeParts(labelled: Partial<Parts>, size: number): Parts {
  const parts = { kernels: 0, shared: 0, debug: 0, metadata: 0, symbols: 0, other: 0 };
  let left = size;
  for (const name of PART_NAMES) left -= parts[name] = Math.max(0, Math.min(left, labelled[name] ?? 0));
  parts.other += left;
  return parts;
}

type SectionLabel = 'code' | 'data' | 'debug' | 'metadata' | 'symbols' | 'other';

const SHT_GNU_HASH = 0x6ffffff6;
export const SYMBOL_TYPES = [SHT.symtab, SHT.dynsym, SHT.strtab, SHT.hash, SHT_GNU_HASH];

export function sectionSizes(elf: Elf): Record<SectionLabel, number> {
  // Release builds have .debug_frame too: by itself it is unwind data.
  const hasDwarf = elf.sections.some(({ name, stored }) => stored && /^\.z?debug_(info|line)$/.test(name));
  const sizes = { code: 0, data: 0, debug: 0, metadata: 0, symbols: 0, other: 0 };
  for (const section of elf.sections) if (section.stored) sizes[labelOf(section, hasDwarf)] += section.size;
  return sizes;
}

function labelOf({ name, type, flags }: ElfSection, hasDwarf: boolean): SectionLabel {
  if (/^(\.nv\.merc)?(\.rela?)?\.(z?debug|nv_debug)/.test(name)) return hasDwarf ? 'debug' : 'other';
  if (type === SHT.note || name.startsWith('.nv.info')) return 'metadata';
  if (SYMBOL_TYPES.includes(type)) return 'symbols';
  if (flags & SHF.code) return 'code';
  return /^\.(rodata|data|nv\.(constant|global))/.test(name) ? 'data' : 'other';
}
