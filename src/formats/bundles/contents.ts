import { corrupt } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import {
  type Bundle,
  type BundleFormat,
  type EntryFacts,
  type Image,
  type KernelTable,
  RESOURCES,
} from '../../inventory/code.js';
import type { Fault, FileRecord } from '../../inventory/inventory.js';
import { PROCESSORS } from '../../targets/processors.js';
import { formatTarget, parseTarget, processorOf, vendorOf } from '../../targets/target.js';
import { byText, distinct } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import { faultOf, type FileContext, type ReadOptions, type Task } from '../format.js';
import { sourceNames } from '../hints.js';
import { completeParts, type ImageFacts, type KernelFacts } from '../images/facts.js';
import { type Declared, readImage } from '../images/image.js';
import { NameTable } from '../images/name-table.js';

/** A kind of bundle that can lie back to back with others, in a section or in a loose file. */
export interface BundleReader {
  format: BundleFormat;
  magic: string;
  /** Its magic also starts the images inside other bundles, so it counts only where a wrapper record points. */
  needsPointer?: boolean;
  /** The total size in the header, if it has one. It is only a claim. */
  declaredSize?(head: Buffer): bigint | undefined;
  /** Finds the end from the structure. `source` starts at the bundle and reaches as far as the bundle could. */
  measure(source: ByteSource): Promise<Extent> | Extent;
}

export interface Extent extends Pick<Bundle, 'version' | 'compression'> {
  size: number;
  decode(file: FileContext): Promise<Decoded>;
}

/** What decoding one bundle gives. */
export interface Decoded {
  bundle: Pick<Bundle, 'images' | 'kernelNames' | 'unreadable' | 'compression' | 'magicInStream' | 'sources'>;
  faults: Fault[];
  /** The data matches its hash, so its end was measured right whatever else is wrong. */
  isWhole?: boolean;
}

/** What a container says of an image. Without a target, the image's own is taken. */
export type EntryLabel = EntryFacts & { target?: string };

/** Collects the images of one bundle. A damaged image or entry becomes a fault and hides none of the others. */
export class Contents {
  private readonly images: { image: Image; kernels: KernelFacts[] | undefined }[] = [];
  private readonly names: NameTable | false;
  private readonly faults: Fault[] = [];
  private readonly sources: string[] = [];
  private hasReadDwarf = false;
  private unreadable = false;

  constructor(private readonly options: ReadOptions) {
    this.names = options.kernels && new NameTable();
  }

  add(source: ByteSource, label: EntryLabel, declared?: Declared): void {
    let facts: ImageFacts = { fileType: 'unknown', parts: {} };
    try {
      facts = readImage(source.transient(), this.names, declared);
      if (facts.forHost && vendorOf(label.target ?? '')) throw corrupt('it is an ELF file for a CPU');
    } catch (error) {
      const subject = label.target ? `The ${quote(label.target)} image` : 'The image';
      this.faults.push(faultOf(error, 'corrupt-image', subject));
      if (!label.target) return void (this.unreadable = true);
    }
    const target = label.target ?? facts.target ?? label.triple?.split('-')[0] ?? 'unknown';
    // Bitcode is for a linker, which matches IDs in its own way.
    const unmatched = facts.fileType === 'bitcode' ? undefined : label.unmatched;
    const image: Image = {
      target,
      size: source.size,
      fileType: facts.fileType,
      id: label.id,
      triple: label.triple,
      offloadKind: label.offloadKind,
      compiledFor: otherProcessor(target, facts),
      narrowedTo: narrowed(target, facts),
      unmatched,
      matchedBy: unmatched ? label.matchedBy : undefined,
      unlisted: label.unlisted,
      storedSize: label.storedSize,
      isZstd: label.isZstd,
      ptxVersion: label.ptxVersion,
      toolkit: facts.toolkit,
      relocatable: facts.relocatable || undefined,
      unresolved: facts.unresolved?.length ? facts.unresolved : undefined,
      digests: facts.digests && distinct(facts.digests.map((each) => each >>> 0)).sort((a, b) => a - b),
      codeObjectVersion: facts.codeObjectVersion,
      stripped: facts.stripped || undefined,
      kernelCount: facts.kernelCount,
      variableCount: facts.variableCount,
      parts: completeParts(facts.parts, source.size),
    };
    if (facts.damage)
      this.faults.push({ ...faultOf(corrupt(facts.damage), 'corrupt-image', `The ${quote(target)} image`), target });
    this.images.push({ image, kernels: facts.kernels });
    if (facts.readSources && !this.hasReadDwarf) {
      this.hasReadDwarf = true;
      this.addSources(facts.readSources() ?? []);
    }
    if (facts.fileType !== 'unknown') this.options.onImage?.(image, source);
  }

  addSources(paths: readonly string[]): void {
    for (const path of paths) this.sources.push(path);
  }

  /** Records that part of the bundle could not be read. */
  fail(error: unknown): void {
    const fault = faultOf(error, 'corrupt-bundle', 'The bundle');
    // The same damage often shows in every entry after the first.
    if (!this.unreadable) this.faults.push(fault);
    this.unreadable = true;
  }

  finish(extra: Partial<Decoded['bundle']> = {}): Decoded {
    const { kernelNames, indexes } = this.sortedNames();
    for (const { image, kernels } of this.images) if (kernels?.length) image.kernels = tableOf(kernels, indexes, image);
    const images = this.images.map(({ image }) => image).sort((a, b) => byText(a.target, b.target));
    return {
      bundle: {
        ...extra,
        unreadable: this.unreadable || undefined,
        sources: sourceNames(this.sources),
        images,
        kernelNames: kernelNames.length > 0 ? kernelNames : undefined,
      },
      faults: this.faults,
    };
  }

  /** The kernels' names, and for each number in the name table the index of its name. */
  private sortedNames(): { kernelNames: string[]; indexes: Int32Array } {
    const { names } = this;
    if (!names) return { kernelNames: [], indexes: new Int32Array() };
    // The table has the names of other functions too.
    const isKernel = new Uint8Array(names.count);
    for (const { kernels } of this.images) kernels?.forEach(({ name }) => (isKernel[name] = 1));
    const named: { id: number; text: string }[] = [];
    isKernel.forEach((is, id) => is && named.push({ id, text: names.textOf(id) }));
    const kernelNames: string[] = [];
    const indexes = new Int32Array(isKernel.length);
    for (const { id, text } of named.sort((a, b) => byText(a.text, b.text))) {
      // Bytes that are not UTF-8 can make two names read the same.
      if (text !== kernelNames.at(-1)) kernelNames.push(text);
      indexes[id] = kernelNames.length - 1;
    }
    return { kernelNames, indexes };
  }
}

/** Makes a task that decodes one bundle. `read` adds the bundle's images to `contents`. */
export function bundleTask<Args = undefined>(
  name: string,
  read: (contents: Contents, source: ByteSource, args: Args) => Promise<void> | void,
): Task<Args, Decoded> {
  return {
    name,
    async run(source, args, options) {
      const contents = new Contents(options);
      await read(contents, source, args);
      return contents.finish();
    },
  };
}

/** Reading an image takes this much less than unpacking and hashing it. */
export function readingCost(images: ByteSource, { kernels }: ReadOptions): number {
  return kernels ? images.size / 12 : 0;
}

export function undecodable(error: unknown): Decoded {
  return { bundle: { unreadable: true, images: [] }, faults: [faultOf(error, 'corrupt-bundle', 'The bundle')] };
}

export type Placement = Pick<Bundle, 'format' | 'offset' | 'storedSize' | 'version' | 'compression' | 'owner'>;

export function recordBundle(file: FileContext, placement: Placement, { bundle, faults }: Decoded): void {
  file.record.bundles.push({ ...placement, ...bundle });
  for (const fault of [...faults, ...unlinkedIn(bundle.images, placement, file.record)])
    file.fault({ ...fault, offset: placement.offset });
}

/** The HIP runtime refuses an object that has not been linked. One that is still on its way to a linker is fine. */
function unlinkedIn(images: Image[], { format }: Placement, { path, kind }: FileRecord): Fault[] {
  if (format === 'rdc' || format === 'offload-binary' || (kind === 'device' && /\.(o|obj)(#\d+)?$/.test(path)))
    return [];
  return images
    .filter(({ relocatable, offloadKind = 'hip' }) => relocatable && offloadKind === 'hip')
    .map(({ target }) => ({
      rule: 'corrupt-image',
      target,
      message: `The ${quote(target)} image is an object file that was never linked, and the runtime refuses it.`,
    }));
}

/** A name that our table lacks may be an alias of the header's processor, so it is not contradicted. */
function otherProcessor(target: string, facts: ImageFacts): string | undefined {
  if (!facts.target || !facts.isTargetCertain) return undefined;
  const [named, actual] = [processorOf(target), processorOf(facts.target)];
  const isAlias = facts.fileType === 'elf' && !PROCESSORS.has(named) && actual.startsWith(named.split('-')[0]!);
  return vendorOf(target) && named !== actual && !isAlias ? actual : undefined;
}

/** The runtime picks an entry by its label, and the loader then tests the ELF flags as well. */
function narrowed(target: string, facts: ImageFacts): string | undefined {
  if (!facts.areFeaturesCertain || !facts.target || facts.target === target) return undefined;
  const [label, code] = [parseTarget(target), parseTarget(facts.target)];
  if (label?.vendor !== 'amd' || code?.vendor !== 'amd' || label.processor !== code.processor) return undefined;
  const both = { ...label, sramecc: label.sramecc ?? code.sramecc, xnack: label.xnack ?? code.xnack };
  const isContradicted = (['sramecc', 'xnack'] as const).some((name) => code[name] && code[name] !== both[name]);
  const result = isContradicted ? facts.target : formatTarget(both);
  return result === target ? undefined : result;
}

function tableOf(kernels: KernelFacts[], indexes: Int32Array, { digests, fileType }: Image): KernelTable {
  const { length } = kernels;
  // A name's index and a row's number in one value sort without a comparing function, which is several times quicker.
  const order = new Float64Array(length);
  for (let row = 0; row < length; row++) order[row] = indexes[kernels[row]!.name]! * length + row;
  order.sort();
  const rows = kernels.map((_, at) => kernels[order[at]! % length]!);
  const table: KernelTable = { name: rows.map(({ name }) => indexes[name]!), size: rows.map(({ size }) => size) };
  // PTX is compared whole.
  if (digests && fileType !== 'ptx') table.digest = rows.map(({ digest }) => digest >>> 0);
  if (rows.some(({ traits }) => traits)) table.traits = rows.map(({ traits }) => traits);
  RESOURCES.forEach((resource, index) => {
    const column = rows.map(({ resources }) => resources[index] ?? null);
    if (column.some((value) => value !== null)) table[resource] = column;
  });
  return table;
}
