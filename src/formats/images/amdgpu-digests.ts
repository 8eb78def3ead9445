// The digests of a linked AMDGPU code object. inventory/digests.ts says what they leave out.
// A kernel's digest covers its metadata, its descriptor, and all the code and data that can be reached from there.
// A descriptor is  ldsSize:u32  scratchSize:u32  argumentsSize:u32  reserved:u32  entryOffset:i64  …
//   and at 52 the second word of its resources (u32), at 56 its properties (u16)
import { checksum, checksumOfText, mix } from '../../bytes/checksum.js';
import { viewOf } from '../../bytes/fields.js';
import { isZero } from '../../bytes/search.js';
import { TRAITS } from '../../inventory/code.js';
import { groupBy, memoised, sum } from '../../util/collections.js';
import { type Elf, type ElfSection, SHF, SHT } from '../elf.js';
import type { Isa } from './amdgpu-code.js';
import { codePieces, dataPieces, type Piece } from './amdgpu-pieces.js';
import type { Pointer } from './amdgpu-relocations.js';
import { DESCRIPTOR_SIZE, ENTRY_OFFSET_FIELD, type Placed, type Symbols } from './amdgpu-symbols.js';
import { type KernelFacts, SYMBOL_TYPES } from './facts.js';

/** Loaded sections that only hold positions, or that are digested by their own readers. */
const TABLE_TYPES = [...SYMBOL_TYPES, SHT.dynamic, SHT.rela, SHT.note];
const TABLE_NAMES = /^\.(relro_padding|eh_frame)/;
/** Bounds the call stack. A piece that lies deeper counts for the image. */
const MAX_DEPTH = 200;
const DISPATCH_ID = 1 << 4;
const ALL_WORK_ITEM_IDS = 2;

export interface Digests {
  /** The digests of the pieces that no kernel reaches. */
  others: number[];
  /** A kernel whose code or descriptor is all zeros. */
  zeroed?: { kernel: KernelFacts; part: 'code' | 'descriptor' };
}

/** Also completes each kernel's digest, and adds the traits that its code shows. */
export function digestsOf(elf: Elf, symbols: Symbols, kernels: KernelFacts[], pointers: Pointer[], isa: Isa): Digests {
  const descriptors = kernels.map(({ name }) => symbols.descriptorOf(name));
  const graph = new PieceGraph(piecesOf(elf, symbols, descriptors, pointers, isa), pointers);
  const viewOfSection = memoised((section: ElfSection) => viewOf(elf.contents(section)));
  let zeroed: Digests['zeroed'];

  kernels.forEach((kernel, index) => {
    let entry = symbols.codeOf(kernel.name)?.value ?? 0;
    const code = graph.pieceAt(entry);
    if (code?.kind === 'zeroed code') zeroed ??= { kernel, part: 'code' };
    if (code?.kind === 'hollow code') kernel.traits |= TRAITS.hollow;
    const descriptor = descriptors[index];
    if (descriptor) {
      const section = elf.sections[descriptor.section]!;
      const view = viewOfSection(section);
      const at = descriptor.value - section.address;
      entry = descriptor.value + Number(view.getBigInt64(at + ENTRY_OFFSET_FIELD, true));
      kernel.digest = checksum(view, at, at + ENTRY_OFFSET_FIELD, kernel.digest);
      kernel.digest = checksum(view, at + ENTRY_OFFSET_FIELD + 8, at + DESCRIPTOR_SIZE, kernel.digest);
      if (entry === descriptor.value && isZero(elf.window(section).read(at, DESCRIPTOR_SIZE)))
        zeroed ??= { kernel, part: 'descriptor' };
      // An unoptimised kernel starts by setting up a frame.
      if (code?.firstWord === isa.frameSetup && asksForAllIds(view, at)) kernel.traits |= TRAITS.unoptimised;
    }
    kernel.digest = mix(kernel.digest, graph.digestAt(entry));
  });
  const outside = symbols.variables.filter(({ section }) => !isData(elf.sections[section]));
  const others = outside.map(({ text, size, value }) => checksumOfText(text, mix(mix(1, size), value)));
  return { others: others.concat(graph.unreached()), zeroed };
}

function asksForAllIds(view: DataView, descriptor: number): boolean {
  const workItemIds = (view.getUint32(descriptor + 52, true) >>> 11) & 3;
  return (view.getUint16(descriptor + 56, true) & DISPATCH_ID) !== 0 && workItemIds === ALL_WORK_ITEM_IDS;
}

function piecesOf(
  elf: Elf,
  { functions, variables, markers }: Symbols,
  descriptors: (Placed | undefined)[],
  pointers: Pointer[],
  isa: Isa,
): Piece[] {
  const codeSections = elf.sections.filter(({ stored, flags }) => stored && flags & SHF.code);
  const dataSections = elf.sections.filter(isData);
  const leftOut = [...descriptors.filter((each) => each !== undefined), ...markers];
  const functionsIn = bySection(functions);
  const readCode = (mayRefer: boolean): Piece[] =>
    codeSections.flatMap((section) => codePieces(elf, section, functionsIn(section), isa, mayRefer));

  // Most images hold only kernels and their descriptors, so their code has nothing to refer to.
  const hasData = variables.length > 0 || sum(dataSections, ({ size }) => size) > sum(leftOut, ({ size }) => size);
  const mayRefer = hasData || functions.length > descriptors.length;
  let code = readCode(mayRefer);
  if (!mayRefer && code.length > functions.length) code = readCode(true);
  if (!hasData) return code;

  const targets = [...code.flatMap((piece) => piece.targets), ...pointers.map(({ to }) => to)].sort((a, b) => a - b);
  const symbolsIn = bySection([...leftOut, ...variables]);
  const isStripped = !elf.sectionOfType(SHT.symtab);
  return code.concat(dataSections.flatMap((each) => dataPieces(elf, each, symbolsIn(each), targets, isStripped)));
}

function isData(section: ElfSection | undefined): boolean {
  if (!section || (section.flags & (SHF.alloc | SHF.code)) !== SHF.alloc) return false;
  return !TABLE_TYPES.includes(section.type) && !TABLE_NAMES.test(section.name);
}

function bySection<T extends Placed>(symbols: T[]): (section: ElfSection) => T[] {
  const groups = groupBy(symbols, ({ section }) => section);
  return ({ index }) => groups.get(index)?.sort((a, b) => a.value - b.value) ?? [];
}

/** Follows the addresses in the pieces. Once a piece is reached, its `sum` includes all that it leads to. */
class PieceGraph {
  private pieces: Piece[];
  /** The digests of pointers that lie in no piece. */
  private readonly strays: number[] = [];

  constructor(pieces: Piece[], pointers: Pointer[]) {
    this.pieces = pieces.sort((a, b) => a.address - b.address);
    for (const { at, to, type, undefinedSymbol = '' } of pointers.toSorted((a, b) => a.at - b.at)) {
      const piece = this.pieceAt(at);
      const own = checksumOfText(undefinedSymbol, mix(type, at - (piece?.address ?? 0)));
      if (!piece) {
        this.strays.push(mix(own, to));
        continue;
      }
      piece.sum = mix(piece.sum, own);
      if (!undefinedSymbol) piece.targets.push(to);
      if (piece.kind === 'padding') piece.kind = 'data';
    }
    this.pieces = pieces.filter(({ kind }) => kind !== 'padding');
  }

  pieceAt(address: number): Piece | undefined {
    const piece = this.pieces[this.countUpTo(address) - 1];
    return piece && address < piece.address + piece.size ? piece : undefined;
  }

  /** The address for `table[i - 1]` lies before the table. So unless a piece starts at the address, the next piece counts too. */
  digestAt(address: number, depth = 0): number {
    const piece = this.pieceAt(address);
    const digest = piece ? mix(this.digestOf(piece, depth), address - piece.address) : 0;
    if (piece?.address === address) return digest;
    const next = this.pieces[this.countUpTo(address)];
    if (!next) return piece ? digest : address;
    return mix(mix(digest, next.address - address), this.digestOf(next, depth));
  }

  unreached(): number[] {
    const pieces = this.pieces.filter((piece) => !piece.isReached);
    return [...pieces.map((piece) => this.digestOf(piece, 0)), ...this.strays];
  }

  /** In a recursion, the way back counts as the bytes that it leads to. */
  private digestOf(piece: Piece, depth: number): number {
    if (depth > MAX_DEPTH || piece.isReached) return piece.sum;
    piece.isReached = true;
    let digest = piece.sum;
    for (const target of piece.targets) digest = mix(digest, this.digestAt(target, depth + 1));
    return (piece.sum = digest);
  }

  /** Returns how many pieces start at or before the address. */
  private countUpTo(address: number): number {
    let low = 0;
    for (let high = this.pieces.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.pieces[middle]!.address <= address) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
