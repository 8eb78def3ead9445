import { hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, FormatError } from '../../bytes/format-error.js';
import { occurrences, skipZeros } from '../../bytes/search.js';
import type { ByteSource } from '../../bytes/source.js';
import type { Fault } from '../../inventory/inventory.js';
import { distinct, once } from '../../util/collections.js';
import type { FileContext } from '../format.js';
import { type BundleReader, type Decoded, type Extent, type Placement, recordBundle, undecodable } from './contents.js';

/** A section or loose file in which bundles lie back to back, with only zeros between them. */
export interface Region {
  source: ByteSource;
  /** Where it starts in the file. */
  offset: number;
  readers: readonly BundleReader[];
  /** The offsets in it that wrapper records point at. */
  pointers?: readonly number[];
  /** It holds other data too, so only what the pointers lead to is read. */
  pointersOnly?: boolean;
}

/** Gives the same result each time. The first call may be what starts the work. */
type Decoding = () => Promise<Decoded> | Decoded;
type BundleOrStray = { placement: Placement; decode: Decoding } | { stray: Fault };

/** Later bundles are decoded only once all are counted, so that a file past the limit is refused quickly. */
const DECODED_AT_ONCE = 1000;
/** How many magics a search for the next bundle tries, so that a file full of them stays quick. */
const MAX_GUESSES = 64;
/** A CCOB whose first bytes did not compress shows its own plain magic within this many bytes. */
const OWN_MAGIC_REACH = 64;

export async function readBundles(region: Region, file: FileContext): Promise<void> {
  const walk = new Walk(region, file);
  try {
    await walk.run();
    for (const each of walk.found) if ('decode' in each) void each.decode();
  } finally {
    // Tasks read from the source, so all must end before the caller closes it.
    await Promise.allSettled(walk.started);
  }

  let previousIsSound = true;
  for (const each of walk.found) {
    if ('stray' in each) {
      // The rest of a damaged bundle looks like stray bytes.
      if (previousIsSound) file.fault(each.stray);
      continue;
    }
    const decoded = await each.decode();
    recordBundle(file, each.placement, decoded);
    previousIsSound = decoded.faults.every(({ rule }) => rule === 'total-size');
  }
}

class Walk {
  readonly found: BundleOrStray[] = [];
  readonly started: Promise<Decoded>[] = [];
  private readonly source: ByteSource;
  /** Those not yet passed, last first. */
  private readonly pointers: number[];
  private readonly pointedAt: Set<number>;
  /** The pointers that lead to a magic. No bundle reaches across one. */
  private readonly anchors: number[];

  constructor(
    private readonly region: Region,
    private readonly file: FileContext,
  ) {
    this.source = region.source;
    this.pointers = distinct(region.pointers ?? []).sort((a, b) => b - a);
    // Without wrappers to follow, as in a COFF object, the start is where one will point.
    this.pointedAt = new Set(this.pointers.length > 0 ? this.pointers : [0]);
    this.anchors = this.pointers.filter((pointer) => this.readerAt(pointer));
  }

  async run(): Promise<void> {
    const { source, pointers } = this;
    const earlier = this.file.record.bundles.length;
    checkLimit('bundles', earlier + pointers.length);
    // With no wrapper to say so, a section that is all zeros has still lost its first bundle.
    if (pointers.length === 0 && skipZeros(source, 0) === source.size) pointers.push(0);
    for (let position = 0; ;) {
      while (pointers.length > 0 && pointers.at(-1)! < position) {
        this.addStray(pointers.pop()!, "The host code's pointer to its GPU code leads into the middle of a bundle.");
      }
      const pointer = pointers.at(-1) ?? source.size;
      const start = this.region.pointersOnly ? pointer : skipZeros(source, position, pointer);
      if (start >= source.size) return;
      if (start === pointer) pointers.pop();
      while (this.anchors.length > 0 && this.anchors.at(-1)! <= start) this.anchors.pop();
      checkLimit('bundles', earlier + this.found.length + 1);

      const reader = this.readerAt(start);
      if (reader) {
        position = await this.readBundle(reader, start);
        continue;
      }
      // A pointer into the padding before a bundle must not hide that bundle.
      position = await this.resumeAfter(start, skipZeros(source, start, pointers.at(-1)) - start);
      if (start === pointer || (start === 0 && !this.region.pointers?.length)) {
        const error = corrupt(
          `it starts with the bytes ${source.peek(start, 8).toString('hex')}, which are no bundle's magic`,
        );
        const decoded = undecodable(error);
        this.add({ format: 'unknown' }, start, position, () => decoded);
      } else {
        this.addStray(start, 'Stray bytes lie where only zero padding or another bundle may follow.');
      }
    }
  }

  /** Gives the offset to go on from. */
  private async readBundle(reader: BundleReader, start: number): Promise<number> {
    const room = this.source.slice(start, (this.anchors.at(-1) ?? this.source.size) - start);
    const declared = reader.declaredSize?.(room.peek(0, 32));
    const { format } = reader;
    let extent: Extent;
    try {
      extent = await reader.measure(room);
    } catch (error) {
      const decoded = undecodable(error);
      return this.add({ format }, start, await this.resumeAfter(start, declared), () => decoded);
    }

    const { size, version, compression } = extent;
    const kind = { format, version, compression };
    const decode = this.decodingOf(extent);
    if (this.found.length < DECODED_AT_ONCE) void decode();
    if (declared === undefined || declared === BigInt(size)) return this.add(kind, start, start + size, decode);

    // Either the size field or the data is wrong. Data that decodes is right.
    const { bundle, faults, isWhole } = await decode();
    if (bundle.unreadable && !isWhole)
      return this.add(kind, start, await this.resumeAfter(start, size, declared), decode);
    const message = `The bundle declares a totalSize of ${declared} bytes, but its header and data measure ${size}.`;
    const fault: Fault = { rule: 'total-size', message, declared: String(declared), measured: String(size) };
    return this.add(kind, start, start + size, () => ({ bundle, faults: [fault, ...faults] }));
  }

  private decodingOf(extent: Extent): Decoding {
    return once(() => {
      const decoding = extent.decode(this.file);
      // Its failure is thrown when the walk is over.
      decoding.catch(() => {});
      this.started.push(decoding);
      return decoding;
    });
  }

  /** Where the next bundle may be after damage at `start`: at a size that fits, a wrapper's pointer, or a magic. */
  private async resumeAfter(start: number, ...sizes: (number | bigint | undefined)[]): Promise<number> {
    const { source } = this;
    const limit = this.pointers.at(-1) ?? source.size;
    for (const end of sizes.map((size) => start + Number(size ?? 0))) {
      if (end <= start || end > limit) continue;
      const next = skipZeros(source, end, limit);
      if (next === limit || this.readerAt(next)) return end;
    }
    if (this.region.pointers?.length) return limit;

    let guesses = 0;
    const magics = this.region.readers.filter(({ needsPointer }) => !needsPointer).map(({ magic }) => magic);
    for (const at of occurrences(source, magics, start + OWN_MAGIC_REACH)) {
      if (++guesses > MAX_GUESSES) break;
      try {
        await this.readerAt(at)!.measure(source.slice(at));
        return at;
      } catch (error) {
        if (!(error instanceof FormatError)) throw error;
      }
    }
    return limit;
  }

  private readerAt(offset: number): BundleReader | undefined {
    const head = this.source.peek(offset, 32);
    return this.region.readers.find(
      ({ magic, needsPointer }) => hasMagic(head, magic) && (!needsPointer || this.pointedAt.has(offset)),
    );
  }

  private add(kind: Omit<Placement, 'offset' | 'storedSize'>, start: number, end: number, decode: Decoding): number {
    this.found.push({ placement: { ...kind, offset: this.region.offset + start, storedSize: end - start }, decode });
    return end;
  }

  private addStray(at: number, message: string): void {
    this.found.push({ stray: { rule: 'corrupt-bundle', message, offset: this.region.offset + at } });
  }
}
