import { BUNDLE_MAGIC, HOST_ID } from './bundle.js';
import { integer, layOut, noise, stringTable, u16, u32, u64, zeros } from './bytes.js';
import { elf, ET, SHF, SHT, STT, symbolSections } from './elf.js';
import { pe } from './pe.js';

const HIP_WRAPPER = 0x48495046;
const TEXT = { name: '.text', flags: SHF.ALLOC | SHF.EXEC, align: 16, data: noise(32) };

/** Options are those of `elf`, and `imports`, `hostDebug` and `entries` as for `library`. */
export function hostOnly(options = {}) {
  return elf([TEXT, ...hostSections(options)], options);
}

/**
 * A linked ELF file with these bundles in `.hip_fatbin`. Other options are those of `elf`, and:
 * - `pointers`: where a wrapper's address is: in the `field`, in a relocation's `addend`, or in a dynamic `symbol`
 * - `wrappers`: maps the bundles' offsets in the section to the offsets that wrappers point at
 * - `before`: sections that come ahead of the device code
 * - `sources`: for each wrapper, the source file that the symbol table names
 * - `imports`: the functions that it needs from other files (not with `pointers`)
 * - `linking`: what the dynamic loader sees, as for `linkingSections`
 * - `hostDebug`: the bytes of its own DWARF
 * - `entries`: its offload entries, each a HIP kernel's name or `{ name, kind, size, flags }`
 */
export function library(bundles, options = {}) {
  const {
    align = 4096,
    pointers = 'field',
    wrappers = (offsets) => offsets,
    before = [],
    bigEndian,
    machine,
  } = options;
  const [u32, u64] = [4, 8].map((width) => (value) => integer(width, value, bigEndian));
  const fatbin = layOut(bundles, align);
  const offsets = wrappers(fatbin.offsets);
  const records = ({ addressOf }) =>
    offsets.map((at) => [
      u32(HIP_WRAPPER),
      u32(1),
      u64(pointers === 'field' ? addressOf('.hip_fatbin') + at : 0),
      u64(0),
    ]);
  const [relative, absolute] = machine === 183 ? [1027, 257] : [8, 1];
  const relocations = ({ addressOf }) =>
    offsets.map((at, i) => [
      u64(addressOf('.hipFatBinSegment') + 24 * i + 8),
      (pointers === 'symbol' ? [(i + 1) * 2 ** 32 + absolute, 0] : [relative, addressOf('.hip_fatbin') + at]).map(u64),
    ]);
  const symbols = offsets.map((offset, i) => ({
    name: `__hip_fatbin_${i}`,
    type: STT.OBJECT,
    section: '.hip_fatbin',
    offset,
  }));
  const dynamic = () => [
    ...symbolSections(pointers === 'symbol' ? symbols : [], { dynamic: true, bigEndian }),
    {
      name: '.rela.dyn',
      type: SHT.RELA,
      flags: SHF.ALLOC,
      link: '.dynsym',
      align: 8,
      entrySize: 24,
      data: relocations,
    },
  ];
  return elf(
    [
      TEXT,
      ...before,
      ...(pointers === 'field' ? [] : dynamic()),
      { name: '.hip_fatbin', flags: SHF.ALLOC, align, data: fatbin.bytes },
      ...(offsets.length ? [{ name: '.hipFatBinSegment', flags: SHF.ALLOC | SHF.WRITE, align: 8, data: records }] : []),
      ...hostSections(options),
    ],
    options,
  );
}

function hostSections({ sources, imports, linking, hostDebug, entries }) {
  const locals = sources?.flatMap((name, i) => [
    { name, type: STT.FILE, local: true },
    {
      name: '__hip_fatbin_wrapper',
      type: STT.OBJECT,
      section: '.hipFatBinSegment',
      offset: 24 * i,
      size: 24,
      local: true,
    },
  ]);
  const needed = imports?.map((name) => ({ name, type: STT.FUNC }));
  return [
    locals && symbolSections(locals),
    needed && symbolSections(needed, { dynamic: true }),
    linking && linkingSections(linking),
    hostDebug && { name: '.debug_info', data: noise(hostDebug) },
    entries && entrySections(entries.map((entry) => (typeof entry === 'string' ? { name: entry } : entry))),
  ].flatMap((sections) => sections || []);
}

/** Symbols may end in `@version`. `copies` are a program's copied variables, and `versionsNeeded` maps a library to versions. */
function linkingSections({ needed = [], soname, runPath, rpath, versionsNeeded = {}, ...lists }) {
  const { imports = [], copies = [], exports = [], weakExports = [] } = lists;
  const tagged = [...needed.map((name) => [1, name]), [14, soname], [15, rpath], [29, runPath]];
  const texts = tagged.filter(([, text]) => text);
  const all = [...imports, ...copies, ...exports, ...weakExports];
  const versionOf = (symbol) => symbol.split('@')[1];
  const defined = [...new Set([...exports, ...weakExports].flatMap((symbol) => versionOf(symbol) ?? []))];
  const wanted = Object.entries(versionsNeeded);
  const versions = [...defined, ...wanted.flatMap(([, own]) => own)];
  const indexOf = (version) => u16(version ? versions.indexOf(version) + 2 : 1);
  const symbols = all.map((symbol) => ({
    name: symbol.split('@')[0],
    type: STT.FUNC,
    section: imports.includes(symbol) ? undefined : '.text',
    offset: copies.indexOf(symbol) + 1,
    weak: weakExports.includes(symbol),
  }));
  const strings = [...symbols.map(({ name }) => name), ...tagged.map(([, text]) => text ?? ''), ...versions];
  const names = stringTable(strings);
  const at = (text) => names.offsets[strings.indexOf(text)];
  const next = (list, i, size) => u32(i < list.length - 1 ? size : 0);
  const table = (name, type, data) => ({ name, type, flags: SHF.ALLOC, link: '.dynstr', align: 8, data });
  const definitions = defined.map((version, i) => [
    [u16(1), u16(0), indexOf(version), u16(1), u32(0), u32(20), next(defined, i, 28)],
    [u32(at(version)), u32(0)],
  ]);
  const needs = wanted.map(([library, own], i) => [
    [u16(1), u16(own.length), u32(at(library)), u32(16), next(wanted, i, 16 + 16 * own.length)],
    own.map((version, j) => [u32(0), u16(0), indexOf(version), u32(at(version)), next(own, j, 16)]),
  ]);
  const relocations = ({ addressOf }) =>
    copies.map((symbol, i) => [u64(addressOf('.text') + i + 1), u32(5), u32(all.indexOf(symbol) + 1), u64(0)]);
  const dynamic = ({ addressOf }) =>
    [...texts.map(([tag, text]) => [tag, at(text)]), [5, addressOf('.dynstr')], [6, addressOf('.dynsym')], [0, 0]]
      .flat()
      .map(u64);
  return [
    symbolSections(symbols, { dynamic: true })[0],
    { name: '.dynstr', type: SHT.STRTAB, flags: SHF.ALLOC, data: names.bytes },
    table('.gnu.version', 0x6fffffff, [u16(0), all.map((symbol) => indexOf(versionOf(symbol)))]),
    table('.gnu.version_d', 0x6ffffffd, definitions),
    table('.gnu.version_r', 0x6ffffffe, needs),
    { ...table('.rela.bss', SHT.RELA, relocations), link: '.dynsym' },
    table('.dynamic', SHT.DYNAMIC, dynamic),
  ];
}

function entrySections(entries) {
  const names = stringTable(entries.map(({ name }) => name));
  const records = ({ addressOf }) =>
    entries.map(({ kind = 4, size = 0, flags = 0 }, i) => [
      [u64(0), u16(1), u16(kind), u32(flags)],
      [addressOf('.text'), addressOf('.llvm.rodata.offloading') + names.offsets[i], size, 0, 0].map(u64),
    ]);
  return [
    { name: '.llvm.rodata.offloading', flags: SHF.ALLOC, data: names.bytes },
    { name: 'llvm_offload_entries', flags: SHF.ALLOC | SHF.WRITE, align: 8, data: records },
  ];
}

/** A host object, whose wrapper holds no address until it is linked. */
export function object(bundle) {
  const relocation = [8, 2 ** 32 + 1, 0].map(u64);
  return elf(
    [
      TEXT,
      { name: '.hip_fatbin', flags: SHF.ALLOC, align: 4096, data: bundle },
      {
        name: '.hipFatBinSegment',
        flags: SHF.ALLOC | SHF.WRITE,
        align: 8,
        data: [u32(HIP_WRAPPER), u32(1), zeros(16)],
      },
      {
        name: '.rela.hipFatBinSegment',
        type: SHT.RELA,
        link: '.symtab',
        info: '.hipFatBinSegment',
        align: 8,
        entrySize: 24,
        data: relocation,
      },
      ...symbolSections([{ name: '', type: STT.SECTION, section: '.hip_fatbin' }]),
    ],
    { type: ET.REL },
  );
}

/** An object of `-fgpu-rdc`, with one section per `[entry ID, image]`. */
export function rdcObject(entries) {
  const sections = [[HOST_ID, zeros(1)], ...entries].map(([id, data]) => ({
    name: BUNDLE_MAGIC + id,
    flags: SHF.EXCLUDE,
    data,
  }));
  return elf([TEXT, ...sections], { type: ET.REL });
}

export function offloadHost(binaries, { type = ET.DYN, name = '.llvm.offloading' } = {}) {
  const flags = type === ET.REL ? SHF.EXCLUDE : SHF.ALLOC;
  return elf([TEXT, { name, type: SHT.OFFLOADING, flags, align: 8, data: layOut(binaries, 8).bytes }], { type });
}

/** `wrappers` is as for `library`. */
export function cudaLibrary(fatbins, { sections = [], wrappers = (offsets) => offsets, linking } = {}) {
  const { offsets, bytes } = layOut(fatbins, 8);
  const records = ({ addressOf }) =>
    wrappers(offsets).map((at) => [u32(0x466243b1), u32(1), u64(addressOf('.nv_fatbin') + at), u64(0)]);
  return elf([
    TEXT,
    ...sections,
    ...hostSections({ linking }),
    { name: '.nv_fatbin', flags: SHF.ALLOC, align: 8, data: bytes },
    { name: '.nvFatBinSegment', flags: SHF.ALLOC | SHF.WRITE, align: 8, data: records },
  ]);
}

export function dll(bundles, { name = '.hip_fat', imports } = {}) {
  const { offsets, bytes } = layOut(bundles, name === '.hip_fat' ? 4096 : 8);
  const records = ({ addressOf }) => offsets.map((at) => [u32(HIP_WRAPPER), u32(1), u64(addressOf(name) + at), u64(0)]);
  return pe(
    [
      { name: '.text', data: TEXT.data },
      { name, data: bytes },
      ...(name === '.hip_fat' ? [{ name: '.hipFatB', data: records }] : []),
    ],
    { imports },
  );
}
