// What can be told from AMDGPU machine code without a disassembler (AMD's ISA manuals; LLVM, SOPInstructions.td).
// A scalar instruction is one word that starts with the bits 10, and then a literal if a source operand is 255:
//   SOP2  10 op:7 dst:7 src1:8 src0:8          SOPK  1011 op:5 dst:7 value:16
//   SOP1  101111101 dst:7 op:8 src0:8          SOPC  101111110 op:7 src1:8 src0:8          SOPP  101111111 op:7 value:16
const [SOP1, SOPC, SOPP] = [0x17d, 0x17e, 0x17f];
const SOPK = 0xb;
const [LITERAL, WIDE_LITERAL] = [255, 254];
const WITHOUT_DESTINATION = ~0x7f0000;
/** `s_nop`, `s_code_end` and zeros fill the room up to the next function. */
const [NOP, CODE_END] = [0xbf800000 | 0, 0xbf9f0000 | 0];
/** The adds that make an address follow `s_getpc_b64` within this many instructions. */
const ADDRESS_REACH = 6;
/** The longest trap, with the prologue that preloads arguments. */
const MAX_HOLLOW_SIZE = 400;

/** The sizes of `v_nop`, `global_wb` and `global_prefetch_b8`, by their first word without its scalar address. */
const GFX1250_PROLOGUE = new Map([
  [0x7e000000, 4],
  [0xee0b0000 | 0, 12],
  [0xee174000 | 0, 12],
]);

/** The encodings that differ between generations. */
export interface Isa {
  /** `s_getpc_b64` with no destination. */
  getPc: number;
  /** The top six bits of a scalar load, which takes two words. */
  scalarLoad: number;
  /** `s_mov_b32 s33, 0`, with which unoptimised kernels start. */
  frameSetup: number;
  /** The top nine bits of `s_setreg_imm32_b32`, which takes two words. Every kernel for gfx1250 starts with one. */
  setRegister: number;
}

export function isaOf(target: string): Isa {
  const generation = Number(/^gfx(1\d|\d)/.exec(target)?.[1] ?? 12);
  const isGfx10 = generation === 10 || generation < 8;
  return {
    getPc: 0xbe800000 | ((isGfx10 ? 0x1f : generation < 10 ? 0x1c : 0x47) << 8),
    scalarLoad: generation < 10 ? 0x30 : 0x3d,
    frameSetup: (isGfx10 ? 0xbea10380 : 0xbea10080) | 0,
    setRegister: (SOPK << 5) | (isGfx10 ? 0x15 : generation < 10 ? 0x14 : 0x13),
  };
}

/** An address relative to the program counter. All positions are in the view. */
export interface Reference {
  /** Where its literals are, which change whenever anything moves. */
  literals: number[];
  target: number;
}

export function referencesIn(view: DataView, start: number, end: number, { getPc }: Isa): Reference[] {
  const references: Reference[] = [];
  for (let at = start, last = end - 4; at <= last; at += 4) {
    // All code passes through this inner loop, which is twice as fast for having no call in it.
    while (at <= last && (view.getInt32(at, true) & WITHOUT_DESTINATION) !== getPc) at += 4;
    if (at > last) break;
    const literals = literalsAddedTo(view.getUint8(at + 2) & 127, view, at + 4, end);
    if (literals.length > 0) references.push({ literals, target: at + 4 + view.getInt32(literals[0]!, true) });
  }
  return references;
}

/** The low half's literal, and then the high half's. */
function literalsAddedTo(register: number, view: DataView, start: number, end: number): number[] {
  const literals: number[] = [];
  for (let at = start, count = 0; count < ADDRESS_REACH && at + 8 <= end && literals.length < 2; count++) {
    const word = view.getInt32(at, true);
    const size = scalarSize(word);
    if (size === 0 || at + size > end) break;
    const wanted = register + literals.length;
    if (word >>> 28 < SOPK && ((word & 255) === wanted || ((word >>> 8) & 255) === wanted))
      for (let literal = at + 4; literal < at + size; literal += 4) literals.push(literal);
    at += size;
  }
  return literals;
}

/** 0 if it is no scalar instruction. */
function scalarSize(word: number): number {
  const kind = word >>> 23;
  if (word >>> 30 !== 2) return 0;
  if (kind === SOPP || (word >>> 28 === SOPK && kind !== SOP1 && kind !== SOPC)) return 4;
  const source = Math.max(word & 255, kind === SOP1 ? 0 : (word >>> 8) & 255);
  return source === LITERAL ? 8 : source === WIDE_LITERAL ? 12 : 4;
}

/** Whether a kernel only traps or returns. Without a call, or a vector instruction past the prologue, it can write nothing. */
export function isHollow(view: DataView, start: number, end: number, { getPc, scalarLoad, setRegister }: Isa): boolean {
  if (end - start > MAX_HOLLOW_SIZE) return false;
  for (let at = start; at + 4 <= end;) {
    const word = view.getInt32(at, true);
    const size =
      word >>> 26 === scalarLoad || word >>> 23 === setRegister
        ? 8
        : (GFX1250_PROLOGUE.get(word & ~0x7f) ?? scalarSize(word));
    if (size === 0 || (word & WITHOUT_DESTINATION) === getPc) return false;
    at += size;
  }
  return end > start;
}

export function endWithoutPadding(view: DataView, start: number, end: number): number {
  for (; end - 4 >= start; end -= 4) {
    const word = view.getInt32(end - 4, true);
    if (word !== NOP && word !== CODE_END && word !== 0) break;
  }
  return end;
}
