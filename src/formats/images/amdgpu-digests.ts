// Checksums of the code and data of a linked AMDGPU code object, which do not depend on where anything lies.
// An address in code or data counts as what it leads to: a function's code, a variable's name, or unnamed bytes.
// A kernel's descriptor is  ldsSize:u32  scratchSize:u32  argumentsSize:u32  reserved:u32  entryOffset:i64  …
//   and at 52 the second word of its resources (u32), at 56 its properties (u16)
import { checksum, checksumOf, checksumOfText, mix } from '../../bytes/checksum.js';
import { viewOf } from '../../bytes/fields.js';
import { TRAITS } from '../../inventory/code.js';
import { memoised, once } from '../../util/collections.js';
import { type Elf, type ElfSection, SHF } from '../elf.js';
import { type FunctionBody, readCode } from './amdgpu-bodies.js';
import type { Isa } from './amdgpu-code.js';
import type { Pointer } from './amdgpu-relocations.js';
import { DESCRIPTOR_SIZE, ENTRY_OFFSET_FIELD, type Symbols, type Variable } from './amdgpu-symbols.js';
import type { KernelFacts } from './facts.js';

const DISPATCH_ID = 1 << 4;
const ALL_WORK_ITEM_IDS = 2;
/** Unnamed data, such as a string, is known by at most this many of its bytes. */
const MAX_UNNAMED = 2 ** 20;
/** Calls are followed this far, which also ends a recursion. What lies deeper counts as a device function of its own. */
const CALL_DEPTH = 4;

export interface Digests {
  /** Those of the device functions, the initialised variables and any code that has no symbol. */
  others: number[];
  /** A kernel whose code is all zeros. */
  zeroed?: KernelFacts;
}

/** Also fills in each kernel's digest and the traits that its code shows. */
export function digestsOf(elf: Elf, symbols: Symbols, kernels: KernelFacts[], pointers: Pointer[], isa: Isa): Digests {
  const { functions, variables } = symbols;
  const dataSize = elf.sections.reduce(
    (size, each) => size + (/^\.(rodata|data|got|bss)/.test(each.name) ? each.size : 0),
    0,
  );
  // Most images have only kernels and their descriptors, and then nothing needs to be looked for in the code.
  const mayRefer =
    functions.length > kernels.length ||
    variables.length > 0 ||
    dataSize > DESCRIPTOR_SIZE * kernels.length + symbols.markerSize;
  const { bodies, unnamed } = readCode(elf, functions, isa, mayRefer);
  const meaningOf = addressBook(elf, symbols, bodies, pointers);
  const digestOf = withCallees(bodies, meaningOf, CALL_DEPTH);

  const viewOfSection = memoised((section: ElfSection) => viewOf(elf.contents(section)));
  const digests: Digests = { others: unnamed };
  const ofKernels = new Set<FunctionBody>();
  kernels.forEach((kernel) => {
    const body = bodies.get(symbols.codeOf(kernel.name)?.value ?? -1);
    if (!body) return;
    ofKernels.add(body);
    if (body.isZero) digests.zeroed ??= kernel;
    if (body.isHollow) kernel.traits |= TRAITS.hollow;
    kernel.digest = digestOf(body);
    const descriptor = symbols.descriptorOf(kernel.name);
    const section = elf.sections[descriptor?.section ?? -1];
    const at = section?.stored ? descriptor!.value - section.address : -1;
    if (at >= 0 && at + DESCRIPTOR_SIZE <= section!.size)
      addDescriptor(kernel, viewOfSection(section!), at, body.firstWord === isa.frameSetup);
  });

  const { others } = digests;
  if (bodies.size > ofKernels.size) bodies.forEach((body) => ofKernels.has(body) || others.push(digestOf(body)));
  for (const variable of variables) others.push(...contentOf(elf, variable));
  for (const { at, isInTable } of pointers) if (!isInTable) others.push(mix(meaningOf(at), meaningOf(at, true)));
  return digests;
}

/** Gives the checksum of a function together with what it refers to. */
function withCallees(
  bodies: Map<number, FunctionBody>,
  meaningOf: (address: number) => number,
  depth: number,
): (body: FunctionBody) => number {
  const deeper = depth > 0 ? memoised(withCallees(bodies, meaningOf, depth - 1)) : undefined;
  const add = (state: number, address: number): number => {
    const callee = bodies.get(address);
    return mix(state, callee && deeper ? deeper(callee) : meaningOf(address));
  };
  return ({ sum, targets }) => (targets.length === 0 ? sum : targets.reduce(add, sum));
}

/** An unoptimised kernel starts by setting up a frame, and asks for every ID that there is. */
function addDescriptor(kernel: KernelFacts, view: DataView, at: number, setsUpFrame: boolean): void {
  const start = checksum(view, at, at + ENTRY_OFFSET_FIELD, kernel.digest);
  kernel.digest = checksum(view, at + ENTRY_OFFSET_FIELD + 8, at + DESCRIPTOR_SIZE, start);
  if (
    setsUpFrame &&
    view.getUint16(at + 56, true) & DISPATCH_ID &&
    ((view.getUint32(at + 52, true) >>> 11) & 3) === ALL_WORK_ITEM_IDS
  )
    kernel.traits |= TRAITS.unoptimised;
}

/** Gives a checksum of what lies at an address. With `isPointer`, that is a pointer, and what it leads to counts. */
function addressBook(
  elf: Elf,
  symbols: Symbols,
  bodies: Map<number, FunctionBody>,
  pointers: Pointer[],
): (address: number, isPointer?: boolean) => number {
  const pointerAt = new Map(pointers.map((pointer) => [pointer.at, pointer]));
  const variableAt = new Map(symbols.variables.map((variable) => [variable.value, variable]));
  const ascending = (addresses: Iterable<number>): Float64Array => Float64Array.from(new Set(addresses)).sort();
  const starts = once(() => ascending(variableAt.keys()));
  const edges = once(() =>
    ascending([
      ...[...symbols.variables, ...symbols.descriptors()].map(({ value }) => value),
      ...[...bodies.values()].flatMap(({ targets }) => targets),
      ...pointers.map(({ to }) => to),
    ]),
  );

  const plain = memoised((address: number): number => {
    if (bodies.has(address)) return bodies.get(address)!.sum;
    const variable = variableAt.get(starts()[countUpTo(starts(), address) - 1] ?? -1);
    if (variable && address < variable.value + Math.max(1, variable.size))
      return checksumOfText(variable.text, address - variable.value);
    const section = elf.sections.find(
      (each) => each.flags & SHF.alloc && address >= each.address && address < each.address + each.size,
    );
    if (!section) return 0;
    const length = Math.min(MAX_UNNAMED, (edges()[countUpTo(edges(), address)] ?? Infinity) - address);
    const bytes = elf.window(section).peek(address - section.address, length);
    return checksum(viewOf(bytes), 0, bytes.findLastIndex(Boolean) + 1);
  });
  return (address, isPointer) => {
    const pointer = pointerAt.get(address);
    return plain(pointer && (isPointer ?? pointer.isInTable) ? pointer.to : address);
  };
}

function countUpTo(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle]! <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Nothing for a variable that starts as zeros, and takes no room in the file. */
function contentOf(elf: Elf, { text, section: index, value, size }: Variable): number[] {
  const section = elf.sections[index];
  const offset = value - (section?.address ?? 0);
  if (!section?.stored || offset < 0 || offset + size > section.size) return [];
  return [checksumOf(elf.window(section).slice(offset, size), checksumOfText(text))];
}
