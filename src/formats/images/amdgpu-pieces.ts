// Cuts the loaded sections of an AMDGPU code object into pieces: functions, variables, and the bytes between them.
import { checksum, checksumOf, checksumOfText, mix } from '../../bytes/checksum.js';
import { viewOf } from '../../bytes/fields.js';
import { isZero } from '../../bytes/search.js';
import { type ByteSource, CHUNK_SIZE } from '../../bytes/source.js';
import type { Elf, ElfSection } from '../elf.js';
import { endWithoutPadding, type Isa, isHollow, referencesIn } from './amdgpu-code.js';
import type { Placed, Variable } from './amdgpu-symbols.js';

/** Sections that the code cannot write to. There, two equal strings or tables can stand in for each other. */
const CONSTANT = /^\.(rodata|got|data\.rel\.ro)/;
/** Alignment may leave this many zeros after data. Any more are part of the data. */
const MAX_PADDING = 63;

export interface Piece {
  address: number;
  size: number;
  /** A checksum of its bytes, without the addresses in them. */
  sum: number;
  /** Where those addresses lead. */
  targets: number[];
  kind: 'code' | 'hollow code' | 'zeroed code' | 'data' | 'padding';
  firstWord: number;
  /** Whether a kernel, or another piece, leads to it. */
  isReached: boolean;
}

function newPiece(address: number, size: number, kind: Piece['kind'], firstWord = 0): Piece {
  return { address, size, sum: 0, targets: [], kind, firstWord, isReached: false };
}

/** Returns the pieces of a code section. They are searched for addresses only if `mayRefer`, which saves a pass. */
export function codePieces(elf: Elf, section: ElfSection, functions: Placed[], isa: Isa, mayRefer: boolean): Piece[] {
  const reader = new CodeReader(elf.window(section).recycling(), section.address, isa, mayRefer);
  for (const { value, size } of functions) reader.readFunction(value - section.address, size);
  reader.readUpTo(section.size);
  return reader.pieces;
}

class CodeReader {
  readonly pieces: Piece[] = [];
  private bytes: Buffer = Buffer.alloc(0);
  private view = viewOf(this.bytes);
  /** Where `bytes` start in the section, and how far it has been read. */
  private origin = 0;
  private reached = 0;

  constructor(
    private readonly source: ByteSource,
    private readonly address: number,
    private readonly isa: Isa,
    private readonly mayRefer: boolean,
  ) {}

  readFunction(offset: number, declaredSize: number): void {
    const size = Math.min(declaredSize, this.source.size - offset);
    // A symbol inside another function is an alias or a label, and is read with that function.
    if (offset < this.reached || size <= 0) return;
    this.readUpTo(offset);
    const start = this.load(size);
    this.addPiece(start, endWithoutPadding(this.view, start, start + size), size);
  }

  /** Reads what lies between functions: padding, or code whose symbols were stripped. */
  readUpTo(offset: number): void {
    while (this.reached < offset) {
      const size = Math.min(CHUNK_SIZE, offset - this.reached);
      const start = this.load(size);
      const end = endWithoutPadding(this.view, start, start + size);
      if (end > start) this.addPiece(start, end, size);
    }
  }

  private addPiece(start: number, end: number, size: number): void {
    const { view, isa } = this;
    const firstWord = end - start < 4 ? 0 : view.getInt32(start, true);
    const piece = newPiece(this.address + this.origin + start, size, 'code', firstWord);
    if (isHollow(view, start, end, isa)) piece.kind = 'hollow code';
    else if (firstWord === 0 && isZero(this.bytes.subarray(start, start + size))) piece.kind = 'zeroed code';
    const rest = this.mayRefer ? this.addReferences(piece, start, end) : start;
    piece.sum = checksum(view, rest, end, piece.sum);
    this.pieces.push(piece);
  }

  /** Notes where a piece's addresses lead, and sums up the code between them. Returns where the last address ends. */
  private addReferences(piece: Piece, start: number, end: number): number {
    const { view } = this;
    let from = start;
    for (const { literals, target } of referencesIn(view, start, end, this.isa)) {
      if ((target >= start && target < start + piece.size) || literals[0]! < from) continue;
      piece.targets.push(piece.address + target - start);
      // The high half of a distance is only its sign.
      for (const literal of literals.filter((at, half) => half === 0 || [0, -1].includes(view.getInt32(at, true)))) {
        piece.sum = checksum(view, from, literal, piece.sum);
        from = literal + 4;
      }
    }
    return from;
  }

  /** Loads the next `size` bytes, and returns their position in `view`. */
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

/**
 * Returns the pieces of a data section. `symbols` are in order, and those that are no variables are left out.
 * Strings and local tables have no symbol, so constant data is also cut at each of the `targets`, which are in order too.
 */
export function dataPieces(
  elf: Elf,
  section: ElfSection,
  symbols: (Variable | Placed)[],
  targets: number[],
  isStripped: boolean,
): Piece[] {
  const pieces: Piece[] = [];
  const sectionEnd = section.address + section.size;
  const cuts = CONSTANT.test(section.name) ? targets : [];
  let reached = section.address;
  let nextCut = 0;

  const bytesAt = (address: number, size: number): ByteSource =>
    elf.window(section).slice(section.stored ? address - section.address : 0, section.stored ? size : 0);
  const addPiece = (end: number, countedSize: number, seed: number): Piece => {
    const piece = newPiece(reached, end - reached, 'data');
    piece.sum = checksumOf(bytesAt(reached, countedSize), mix(mix(seed, section.flags), countedSize));
    pieces.push(piece);
    reached = end;
    return piece;
  };
  const addUnnamed = (upTo: number): void => {
    while (reached < upTo) {
      while ((cuts[nextCut] ?? Infinity) <= reached) nextCut++;
      const end = Math.min(upTo, cuts[nextCut] ?? Infinity);
      // In a stripped image, the zeros may be a variable that lost its symbol.
      const tail = isStripped ? 0 : Math.min(MAX_PADDING, end - reached);
      const last = bytesAt(end - tail, tail).peek(0, tail);
      const countedSize = end - tail - reached + last.findLastIndex(Boolean) + 1;
      addPiece(end, countedSize, 0).kind = countedSize > 0 ? 'data' : 'padding';
    }
  };

  for (const symbol of symbols) {
    addUnnamed(Math.min(symbol.value, sectionEnd));
    const end = Math.max(reached, Math.min(symbol.value + symbol.size, sectionEnd));
    if ('text' in symbol) {
      const isAlias = symbol.value < reached;
      const piece = addPiece(end, end - reached, checksumOfText(symbol.text, mix(symbol.size, symbol.binding)));
      if (isAlias) piece.targets.push(symbol.value);
    }
    reached = end;
  }
  addUnnamed(sectionEnd);
  return pieces;
}
