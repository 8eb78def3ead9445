import { checksumOfText } from '../../../bytes/checksum.js';
import { hasMagic } from '../../../bytes/fields.js';
import { corrupt, FormatError } from '../../../bytes/format-error.js';
import type { Fault } from '../../../inventory/inventory.js';
import type { PackedImages } from '../../../inventory/store-files.js';
import { PROCESSORS } from '../../../targets/processors.js';
import { serves } from '../../../targets/serves.js';
import { processorOf, vendorOf } from '../../../targets/target.js';
import { byText, entryOf, sum } from '../../../util/collections.js';
import { quote } from '../../../util/words.js';
import { faultOf, type Format, type ReadOptions, type Task } from '../../format.js';
import { completeParts, type ImageFacts } from '../../images/facts.js';
import { readImage } from '../../images/image.js';
import { NameTable } from '../../images/name-table.js';
import { PLACEHOLDER_WORDS, placeholderOf } from '../../passed-over.js';
import { AKS2_MAGIC, type PackEntry, type PackHeader, readEntries, readPackHeader, unpack } from './aks2.js';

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
