// The calls by which an x86-64 library registers its kernels. Each has the address of a kernel's name in rcx and rdx:
//   48 8D 0D or 15 rel32   lea rcx or rdx, [name]
//   E8 or E9 rel32         call or jump to the PLT entry, which is  FF 25 rel32:  a jump through the function's GOT slot
//   FF 15 or 25 rel32      with -fno-plt, a call or jump through that slot
import { viewOf } from '../../bytes/fields.js';
import { CHUNK_SIZE } from '../../bytes/source.js';
import { type Elf, type ElfSection, EM_X86_64, SHF, SHT } from '../elf.js';
import { importsNamed } from './elf-linking.js';

const FUNCTIONS = ['__hipRegisterFunction\0', '__cudaRegisterFunction\0'];
/** How far before a call its arguments are loaded. */
const REACH = 96;
const LEA_SIZE = 7;
/** A PLT entry may start with `endbr64`, and its jump with a `bnd` prefix. */
const ENTRY_PREFIXES = [0, 1, 4, 5];

/** The address of the name for each call, or undefined for a call whose name is not found. Empty if there is none to read. */
export function registerCalls(elf: Elf): (number | undefined)[] {
  const slots = elf.header.machine === EM_X86_64 && elf.wordSize === 8 ? slotsOf(elf) : [];
  if (slots.length === 0) return [];
  const code = elf.sections.filter(({ stored, flags }) => stored && flags & SHF.code);
  const isPlt = ({ name }: ElfSection): boolean => name.startsWith('.plt');
  const entries: number[] = [];
  for (const section of code.filter(isPlt))
    eachBranch(elf, section, [], slots, (address) => entries.push(...entriesAround(address - 2)));

  const names: (number | undefined)[] = [];
  for (const section of code.filter((each) => !isPlt(each)))
    eachBranch(elf, section, entries, slots, (address, bytes, at) => names.push(nameBefore(address, bytes, at)));
  return names;
}

/** Entries are aligned to 8 bytes. */
function entriesAround(jump: number): number[] {
  return ENTRY_PREFIXES.map((size) => jump - size).filter((address) => address % 8 === 0);
}

/** The addresses of the GOT slots of the register functions. */
function slotsOf(elf: Elf): number[] {
  const symbols = importsNamed(elf, elf.sectionOfType(SHT.dynsym), FUNCTIONS);
  if (symbols.length === 0) return [];
  const slots: number[] = [];
  for (const table of elf.dynamicRelocations())
    elf.eachRelocation(table, ({ at, symbol }) => symbols.includes(symbol) && slots.push(at));
  return slots.slice(0, 8);
}

/** Visits the `rel32` of each branch to one of `entries` or through one of `slots`. `at` is its place in `bytes`. */
function eachBranch(
  elf: Elf,
  section: ElfSection,
  entries: number[],
  slots: number[],
  visit: (address: number, bytes: Buffer, at: number) => void,
): void {
  const source = elf.window(section).recycling();
  for (let start = 0; start < source.size; start += CHUNK_SIZE) {
    const origin = Math.max(0, start - REACH);
    const bytes = source.peek(origin, start - origin + CHUNK_SIZE + 3);
    const base = section.address + origin;
    for (const target of [...entries.slice(0, 8), ...slots]) {
      for (const at of fieldsLeadingTo(target - base, viewOf(bytes), start - origin)) {
        const [first, second] = [bytes[at - 2], bytes[at - 1]];
        const isBranch = slots.includes(target)
          ? first === 0xff && (second === 0x15 || second === 0x25)
          : second === 0xe8 || second === 0xe9;
        if (isBranch) visit(base + at, bytes, at);
      }
    }
  }
}

/** The offsets of the 32-bit fields that give the distance from their own end to `target`. */
function fieldsLeadingTo(target: number, view: DataView, from: number): number[] {
  const found: number[] = [];
  const wanted = (target - 4) | 0;
  for (let at = from, last = view.byteLength - 4; at <= last; at++) {
    // This inner loop skips to the next match. It has no call in it, which makes it several times faster.
    while (at <= last && view.getInt32(at, true) !== ((wanted - at) | 0)) at++;
    if (at <= last) found.push(at);
  }
  return found;
}

function nameBefore(address: number, bytes: Buffer, call: number): number | undefined {
  for (let at = call - 1 - LEA_SIZE; at >= Math.max(0, call - REACH); at--) {
    if (bytes[at] === 0x48 && bytes[at + 1] === 0x8d && (bytes[at + 2] === 0x0d || bytes[at + 2] === 0x15))
      return address - call + at + LEA_SIZE + bytes.readInt32LE(at + 3);
  }
  return undefined;
}
