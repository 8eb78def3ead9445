// One pass over the code of an AMDGPU code object, function by function.
import { checksum } from '../../bytes/checksum.js';
import { viewOf } from '../../bytes/fields.js';
import { isZero } from '../../bytes/search.js';
import { type ByteSource, CHUNK_SIZE } from '../../bytes/source.js';
import { type Elf, SHF } from '../elf.js';
import { endWithoutPadding, type Isa, isHollow, referencesIn } from './amdgpu-code.js';
import type { Placed } from './amdgpu-symbols.js';

export interface FunctionBody {
  /** Of its code, without the addresses in it. */
  sum: number;
  /** Where those addresses lead. */
  targets: readonly number[];
  firstWord: number;
  isHollow: boolean;
  isZero: boolean;
}

export interface Code {
  /** By their address. */
  bodies: Map<number, FunctionBody>;
  /** The checksums of code that has no symbol. */
  unnamed: number[];
}

const NONE: readonly number[] = [];

/** Reads each code section once, from front to back. Without `mayRefer`, no address is looked for. */
export function readCode(elf: Elf, functions: Placed[], isa: Isa, mayRefer: boolean): Code {
  const code: Code = { bodies: new Map(), unnamed: [] };
  const inOrder = functions.toSorted((a, b) => a.value - b.value);
  for (const section of elf.sections.filter(({ stored, flags }) => stored && flags & SHF.code)) {
    const reader = new CodeReader(elf.window(section).recycling(), section.address, code, isa, mayRefer);
    inOrder.forEach((each) => each.section === section.index && reader.readFunction(each));
    reader.readUpTo(section.size);
  }
  return code;
}

class CodeReader {
  private bytes: Buffer = Buffer.alloc(0);
  private view = viewOf(this.bytes);
  /** Where `bytes` start in the section, and how far it has been read. */
  private origin = 0;
  private reached = 0;

  constructor(
    private readonly source: ByteSource,
    private readonly address: number,
    private readonly code: Code,
    private readonly isa: Isa,
    private readonly mayRefer: boolean,
  ) {}

  readFunction({ value, size: declared }: Placed): void {
    const offset = value - this.address;
    const size = Math.min(declared, this.source.size - offset);
    // A symbol inside another function is an alias or a label, and is read with that function.
    if (offset < this.reached || size <= 0) return;
    this.readUpTo(offset);
    const start = this.load(size);
    const { view, isa } = this;
    const end = endWithoutPadding(view, start, start + size);
    const body: FunctionBody = {
      sum: 0,
      targets: NONE,
      firstWord: end - start < 4 ? 0 : view.getInt32(start, true),
      isHollow: isHollow(view, start, end, isa),
      isZero: end - start < 4 && isZero(this.bytes.subarray(start, start + size)),
    };
    const rest = this.mayRefer ? this.readReferences(body, start, end, size) : start;
    body.sum = checksum(view, rest, end, body.sum);
    this.code.bodies.set(value, body);
  }

  /** What lies between functions is nearly always padding. */
  readUpTo(offset: number): void {
    while (this.reached < offset) {
      const size = Math.min(CHUNK_SIZE, offset - this.reached);
      const start = this.load(size);
      const end = endWithoutPadding(this.view, start, start + size);
      if (end > start) this.code.unnamed.push(checksum(this.view, start, end));
    }
  }

  /** Sums the code up to its last address that leads out of it, and gives where the rest starts. */
  private readReferences(body: FunctionBody, start: number, end: number, size: number): number {
    const targets: number[] = [];
    let from = start;
    for (const { literals, target } of referencesIn(this.view, start, end, this.isa)) {
      if ((target >= start && target < start + size) || literals[0]! < from) continue;
      targets.push(this.address + this.origin + target);
      for (const literal of literals) {
        body.sum = checksum(this.view, from, literal, body.sum);
        from = literal + 4;
      }
    }
    if (targets.length > 0) body.targets = targets;
    return from;
  }

  /** Takes the next bytes, and gives their position in `view`. */
  private load(size: number): number {
    const offset = this.reached;
    if (offset + size > this.origin + this.bytes.length) {
      this.bytes = this.source.peek((this.origin = offset), Math.max(size, CHUNK_SIZE / 4));
      this.view = viewOf(this.bytes);
    }
    this.reached += size;
    return offset - this.origin;
  }
}
