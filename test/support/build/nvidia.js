import { codeOf } from './code-object.js';
import { concat, padded, u16, u32, u64 } from './bytes.js';
import { lz4, zstd } from './compress.js';
import { elf, ET, SHF, STT, symbolSections } from './elf.js';

const COMPRESSIONS = { lz4: [0x2000, lz4], zstd: [0x8000, zstd] };
const SUFFIX_FLAGS = { a: 0x100000, f: 0x200000 };
const STO_CUDA_ENTRY = 0x10;

/** The fatbin of one source file, for targets such as `sm_90a` and `compute_90`. */
export function cudaUnit(targets, kernels, { compression, source } = {}) {
  const imageFor = (target) => (target.startsWith('sm_') ? cubin : ptx)(target, kernels);
  return fatbin(targets.map((target) => ({ target, image: imageFor(target), compression, source })));
}

/** A container of `{ target, image, compression, kind, stream, source, version }` entries. The first entry's header is at 16. */
export function fatbin(entries, { version = 1 } = {}) {
  const body = concat(entries.map(entry));
  return concat(u32(0xba55ed50), u16(version), u16(16), u64(body.length), body);
}

function entry({ target, image, compression, kind = target.startsWith('sm_') ? 2 : 1, ...fields }) {
  const [flag, compress] = COMPRESSIONS[compression] ?? [0, (bytes) => bytes];
  const stream = fields.stream ?? compress(image);
  const payload = padded(stream, 8);
  const { source = '', version: [major, minor] = kind === 1 ? [8, 0] : [1, 8] } = fields;
  const name = padded(source, 8);
  return [
    [u16(kind), u16(0x101), u32(64 + name.length), u64(payload.length), u32(flag && stream.length), u32(0)],
    [u16(minor), u16(major), u32(numberOf(target)), u32(source ? 64 : 0), u32(source.length)],
    [0x11 | flag | (SUFFIX_FLAGS[target.at(-1)] ?? 0), 0, flag && image.length].map(u64),
    name,
    payload,
  ];
}

/** A kernel is a name or `{ name, size, scratch, code }`, where `scratch` is its stack frame and `code` is as for a code object. */
export function cubin(target, kernels = ['kernel'], { oldToolkit = false, sections = [] } = {}) {
  const all = kernels.map((kernel) => ({ size: 128, ...(typeof kernel === 'string' ? { name: kernel } : kernel) }));
  const symbols = all.map(({ name, size }) => ({
    name,
    size,
    type: STT.FUNC,
    section: `.text.${name}`,
    other: STO_CUDA_ENTRY,
  }));
  const code = all.map(({ name, size, code = name }) => ({
    name: `.text.${name}`,
    flags: SHF.ALLOC | SHF.EXEC,
    align: 128,
    data: typeof code === 'string' ? codeOf(code, size) : code,
  }));
  const frames = all.flatMap(({ scratch }, i) =>
    scratch === undefined ? [] : [u16(0x1104), u16(8), u32(i + 1), u32(scratch)],
  );
  const info = frames.length > 0 ? [{ name: '.nv.info', data: frames }] : [];
  const [osAbi, abiVersion, flags] = oldToolkit ? [51, 7, numberOf(target)] : [65, 8, numberOf(target) << 8];
  return elf([...symbolSections(symbols), ...code, ...info, ...sections], {
    machine: 190,
    type: ET.EXEC,
    osAbi,
    abiVersion,
    flags,
  });
}

/** `prelude` is text that goes ahead of the entries. */
export function ptx(target, kernels = ['kernel'], { prelude = '' } = {}) {
  const entries = kernels.map(
    (name) => `.visible .entry ${name}(\n\t.param .u64 y\n)\n{\n\tst.global.u32 [y], 1;\n\tret;\n}\n`,
  );
  const header = `\n.version 9.0\n.target ${target.replace('compute', 'sm')}\n.address_size 64\n\n`;
  return padded([header, prelude, entries, '\0'], 8);
}

function numberOf(target) {
  return Number(/\d+/.exec(target)[0]);
}
