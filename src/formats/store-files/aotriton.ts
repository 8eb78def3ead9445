// AKS2, little-endian (AOTriton, python/aks2.py and v3src/packed_kernel_common.cc):
//   magic[4]  unpackedSize:u32  entryCount:u32  directorySize:u32   one xz stream: the directory, then the images
//   entry: ldsBytes:u32  threads:u32  offset:u32  size:u32  nameLength:u32   name, with its NUL
// An image's offset counts from the directory's end.
import { checksumOfText } from '../../bytes/checksum.js';
import { Cursor } from '../../bytes/cursor.js';
import { hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, FormatError } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { type Opened, spool } from '../../bytes/spool.js';
import { exactly } from '../../bytes/stream.js';
import { readXzBlocks } from '../../bytes/xz-index.js';
import type { Fault } from '../../inventory/inventory.js';
import type { PackedImages } from '../../inventory/store-files.js';
import { PROCESSORS } from '../../targets/processors.js';
import { serves } from '../../targets/serves.js';
import { processorOf, vendorOf } from '../../targets/target.js';
import { byText, entryOf, sum } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import { faultOf, type Format, type ReadOptions, type Task } from '../format.js';
import { completeParts, type ImageFacts } from '../images/facts.js';
import { readImage } from '../images/image.js';
import { NameTable } from '../images/name-table.js';
import { streamBlock } from '../packages/xz.js';
import { PLACEHOLDER_WORDS, placeholderOf } from '../passed-over.js';

const AKS2_MAGIC = 'AKS2';
const HEADER_SIZE = 16;
const ENTRY = { offset: 8, size: 12, nameLength: 16, name: 20 };
/** From AOTriton 0.13, packs are the members of `amd-<pack>/<family>/<kernel>.zip`, named `key=value;key=value`. */
const IN_KERNEL_ZIP = /(^|\/)amd-gfx\w+\/\w+\/\w+\.zip!\/(?<member>[^!]*)$/;
const ARCH_IN_NAME = /(?:--Arch_|;;arch=)(gfx[\da-z-]{3,20})$/;
/** What one unpacked byte of xz costs, in the units of a task. */
const COST = 6;

/** AOTriton's compressed packs of code objects. One whose magic is gone is still known by its name. */
export const aotritonPack: Format = {
  kind: 'device',
  matches: (head, path) =>
    path.endsWith('.aks2') ||
    (hasMagic(head, AKS2_MAGIC) && head.includes(0)) ||
    (IN_KERNEL_ZIP.exec(path)?.groups!.member!.includes('=') ?? false),
  async read(source, file) {
    const { record } = file;
    // A pack that cannot be read still belongs to its store.
    record.pack = [];
    // A stored member is a slice of its zip, and one that had to be unpacked starts a source of its own.
    if (IN_KERNEL_ZIP.test(record.path) && source.start === 0) {
      const message =
        'It is compressed in its zip, and AOTriton loads only stored members. Pack that zip with `zip -0`.';
      file.fault({ rule: 'corrupt-file', message });
    }
    const placeholder = placeholderOf(source);
    if (placeholder) throw corrupt(PLACEHOLDER_WORDS[placeholder]);
    const header = readPackHeader(source);
    file.spend(header.unpackedSize);
    const { pack, digest, fault } = await file.run(aotritonPackTask, source, header, COST * header.unpackedSize);
    record.pack = pack;
    if (!fault && digest !== undefined) record.digest = digest;
    if (fault) file.fault(fault);
  },
};

interface PackFacts {
  pack: PackedImages[];
  digest?: number;
  /** That of the first bad image. The others are still counted. */
  fault?: Fault;
}

export const aotritonPackTask: Task<PackHeader, PackFacts> = {
  name: 'aotriton-pack',
  async run(source, header, options) {
    const content = await unpack(source, header);
    try {
      return readImages(readEntries(content.source, header), options);
    } finally {
      content.close();
    }
  },
};

function readImages(entries: PackEntry[], options: ReadOptions): PackFacts {
  const byTarget = new Map<string, PackedImages>();
  let fault: Fault | undefined;
  let digest = 0;
  for (const entry of entries.filter(({ image }) => image.size > 0)) {
    try {
      const facts = readImage(entry.image, options.kernels && new NameTable());
      const target = verifiedTarget(entry, facts, options);
      const digests = [...(facts.digests ?? []), ...(facts.kernels ?? []).map((kernel) => kernel.digest)];
      digest = (digest + checksumOfText(entry.name, sum(digests, (each) => each >>> 0) | 0)) >>> 0;
      const row = entryOf(byTarget, target, () => ({ target, images: 0, size: 0 }));
      row.images++;
      row.size += entry.image.size;
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      fault ??= faultOf(error, 'corrupt-file', `The image ${quote(entry.name)}`);
    }
  }
  return {
    pack: [...byTarget.values()].sort((a, b) => byText(a.target, b.target)),
    digest: options.kernels ? digest : undefined,
    fault,
  };
}

/** The loader asks for an entry by name. Where that has no processor, as with assembly kernels, the code tells. */
function verifiedTarget({ name, image }: PackEntry, facts: ImageFacts, { onImage }: ReadOptions): string {
  if (facts.damage) throw corrupt(facts.damage);
  if (facts.fileType !== 'elf' || facts.forHost) throw corrupt('it is no AMDGPU code object');
  const named = ARCH_IN_NAME.exec(name)?.[1];
  const compiled = facts.target && vendorOf(facts.target) ? processorOf(facts.target) : undefined;
  if (named && compiled && PROCESSORS.has(named) && facts.isTargetCertain && !serves([compiled], named)) {
    throw corrupt(`it is compiled for ${compiled}, not ${named}`, named, compiled);
  }
  const target = named ?? compiled ?? 'unknown';
  onImage?.({ target, size: image.size, fileType: 'elf', parts: completeParts(facts.parts, image.size) }, image);
  return target;
}

interface PackHeader {
  unpackedSize: number;
  entryCount: number;
  directorySize: number;
}

interface PackEntry {
  name: string;
  /** Empty for a configuration that failed to compile. */
  image: ByteSource;
}

function readPackHeader(source: ByteSource): PackHeader {
  if (!hasMagic(source.peek(0, 4), AKS2_MAGIC)) throw corrupt(`it does not start with ${AKS2_MAGIC}`);
  const cursor = new Cursor(source.read(0, HEADER_SIZE, 'its header')).skip(AKS2_MAGIC.length);
  const unpackedSize = cursor.u32();
  const entryCount = cursor.u32();
  const directorySize = cursor.u32();
  if (directorySize > unpackedSize) {
    throw corrupt(
      `its directory has ${directorySize} bytes of a total of ${unpackedSize}`,
      directorySize,
      unpackedSize,
    );
  }
  if (entryCount * (ENTRY.name + 1) > directorySize) {
    throw corrupt(`its ${entryCount} entries do not fit a directory of ${directorySize} bytes`, entryCount);
  }
  checkLimit('pack-entries', entryCount);
  return { unpackedSize, entryCount, directorySize };
}

/** The directory and the images. */
function unpack(source: ByteSource, { unpackedSize }: PackHeader): Promise<Opened> {
  return spool(exactly(unxz(source.slice(HEADER_SIZE)), unpackedSize, 'its unpacked size'), unpackedSize);
}

function readEntries(content: ByteSource, { entryCount, directorySize }: PackHeader): PackEntry[] {
  const [directory, images] = [content.slice(0, directorySize), content.slice(directorySize)];
  const entries: PackEntry[] = [];
  let [at, total] = [0, 0];
  while (entries.length < entryCount) {
    const what = `entry ${entries.length + 1}`;
    const fields = directory.read(at, ENTRY.name, `${what} of its directory`);
    const name = directory.read(at + ENTRY.name, fields.readUInt32LE(ENTRY.nameLength), `the name of ${what}`);
    if (name.at(-1) !== 0) throw corrupt(`the name of ${what} has no end`);
    const image = images.slice(
      fields.readUInt32LE(ENTRY.offset),
      fields.readUInt32LE(ENTRY.size),
      `the image of ${what}`,
    );
    // Entries can share their bytes, and each is read.
    checkLimit('bundle', (total += image.size));
    entries.push({ name: name.toString('utf8', 0, name.length - 1), image });
    at += ENTRY.name + name.length;
  }
  if (at !== directorySize)
    throw corrupt(`its entries fill ${at} bytes of a directory of ${directorySize}`, directorySize, at);
  return entries;
}

/** A pack is one small block, so the work is shared out by pack and not within one. */
async function* unxz(stream: ByteSource): AsyncGenerator<Buffer> {
  for (const block of readXzBlocks(stream)) yield* streamBlock(stream, block);
}
