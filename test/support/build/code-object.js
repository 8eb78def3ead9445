import { createHash } from 'node:crypto';
import { encode } from '@msgpack/msgpack';
import { concat, hex, layOut, noise, padded, u32, u64, zeros } from './bytes.js';
import { dwarfSections } from './dwarf.js';
import { elf, SHF, SHT, STT, symbolSections } from './elf.js';

/** EF_AMDGPU_MACH, then whether the processor has xnack (x) and sramecc (s). */
const PROCESSORS = {
  gfx803: [0x2a, ''],
  gfx900: [0x2c, 'x'],
  gfx906: [0x2f, 'xs'],
  gfx908: [0x30, 'xs'],
  gfx90a: [0x3f, 'xs'],
  gfx942: [0x4c, 'xs'],
  gfx950: [0x4f, 'xs'],
  gfx1010: [0x33, 'x'],
  gfx1030: [0x36, ''],
  gfx1100: [0x41, ''],
  gfx1101: [0x46, ''],
  gfx1102: [0x47, ''],
  gfx1103: [0x44, ''],
  gfx1150: [0x43, ''],
  gfx1151: [0x4a, ''],
  gfx1200: [0x48, ''],
  gfx1201: [0x4e, ''],
  gfx1250: [0x49, 'xs'],
  'gfx1250-strict': [0xeb, ''],
  'gfx9-generic': [0x51, 'x'],
  'gfx9-4-generic': [0x5f, 'xs'],
  'gfx10-1-generic': [0x52, 'x'],
  'gfx10-3-generic': [0x53, ''],
  'gfx11-generic': [0x54, ''],
  'gfx12-generic': [0x59, ''],
};
const UNASSIGNED_PROCESSOR = [0xd7, ''];

/**
 * An AMDGPU code object. A kernel is a name or `{ name, size, symbolSize, sgprs, vgprs, sgprSpills, vgprSpills,
 * scratch, lds }`, where a null resource is left out of the metadata. `shared` and `debug` are sizes in bytes. Also:
 * - a kernel's `code`: its bytes, or a text that stands for them. Default: its name
 * - a kernel's `hostcall` and `dynamicStack`: whether it needs them
 * - `variables`: the names of device variables
 * - `sources`: the paths that its DWARF names; `dwarf` holds the options of `dwarfSections`
 * - `descriptorsOnly`: the kernels' code has no symbols
 * - `flags`: e_flags, in place of those for `target`
 */
export function codeObject(target, kernels = ['kernel'], options = {}) {
  const { version = 6, shared = 0, debug = 0, stripped = false, notePerKernel = false, sections = [] } = options;
  const { variables = [], sources, dwarf, descriptorsOnly = false } = options;
  const all = kernels.map((kernel) => ({ size: 64, ...(typeof kernel === 'string' ? { name: kernel } : kernel) }));
  const text = layOut(
    [
      ...all.map(({ name, size, code = name }) => (typeof code === 'string' ? codeOf(code, size) : code)),
      noise(shared),
    ],
    256,
  );
  const symbols = [
    ...all.flatMap(({ name, size, symbolSize = size }, i) => [
      ...(descriptorsOnly
        ? []
        : [{ name, type: STT.FUNC, section: '.text', offset: text.offsets[i], size: symbolSize }]),
      { name: `${name}.kd`, type: STT.OBJECT, section: '.rodata', offset: 64 * i, size: 64 },
    ]),
    ...variables.map((name, i) => ({ name, type: STT.OBJECT, section: '.data', offset: 8 * i, size: 8 })),
  ];
  const descriptors = ({ addressOf }) =>
    all.map((_, i) => [
      zeros(16),
      u64(addressOf('.text') + text.offsets[i] - addressOf('.rodata') - 64 * i),
      zeros(40),
    ]);
  const helper = { name: 'helper', type: STT.FUNC, section: '.text', offset: text.offsets.at(-1), size: shared };
  const groups = notePerKernel ? all.map((kernel) => [kernel]) : [all];
  const notes = options.notes ?? groups.map((group) => note('AMDGPU', 32, encode(metadata(target, group))));
  return elf(
    [
      { name: '.note', type: SHT.NOTE, flags: SHF.ALLOC, align: 4, data: notes },
      ...symbolSections(symbols, { dynamic: true }),
      { name: '.rodata', flags: SHF.ALLOC, align: 64, data: descriptors },
      { name: '.text', flags: SHF.ALLOC | SHF.EXEC, align: 256, data: text.bytes },
      ...(debug ? [{ name: '.debug_info', data: noise(debug) }] : []),
      ...(variables.length ? [{ name: '.data', flags: SHF.ALLOC, align: 8, data: zeros(8 * variables.length) }] : []),
      ...(sources ? dwarfSections(sources, dwarf) : []),
      ...sections,
      ...(stripped ? [] : symbolSections(shared ? [...symbols, helper] : symbols)),
    ],
    { machine: 224, osAbi: 64, abiVersion: version - 2, flags: options.flags ?? flagsOf(target, version) },
  );
}

/** Vector instructions, as far as a reader can tell, that differ with `text`. */
export function codeOf(text, size) {
  return Buffer.alloc(
    size,
    createHash('sha256')
      .update(text)
      .digest()
      .map((byte, at) => (at % 4 === 3 ? byte & 127 : byte)),
  );
}

export function note(owner, type, data) {
  return concat([owner.length + 1, data.length, type].map(u32), padded(`${owner}\0`, 4), padded(data, 4));
}

export function bitcode(length = 256) {
  return concat(hex('4243c0de'), noise(length - 4));
}

export function spirv(length = 256) {
  return concat(hex('0302230700000100'), noise(length - 8));
}

const ARGUMENTS = [{ '.name': 'y', '.offset': 0, '.size': 8, '.value_kind': 'global_buffer' }];

function metadata(target, kernels) {
  return {
    'amdhsa.kernels': kernels.map(
      ({
        name,
        args = ARGUMENTS,
        sgprs = 8,
        vgprs = 4,
        sgprSpills = 0,
        vgprSpills = 0,
        scratch = 0,
        lds = 0,
        ...traits
      }) => {
        const fields = {
          '.args': traits.hostcall ? [...args, { '.value_kind': 'hidden_hostcall_buffer' }] : args,
          '.group_segment_fixed_size': lds,
          '.name': name,
          '.private_segment_fixed_size': scratch,
          '.sgpr_count': sgprs,
          '.sgpr_spill_count': sgprSpills,
          '.symbol': `${name}.kd`,
          '.uses_dynamic_stack': traits.dynamicStack ?? null,
          '.vgpr_count': vgprs,
          '.vgpr_spill_count': vgprSpills,
        };
        return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
      },
    ),
    'amdhsa.target': `amdgcn-amd-amdhsa--${target}`,
    'amdhsa.version': [1, 2],
  };
}

function flagsOf(target, version) {
  const [processor, ...features] = target.split(':');
  const [number, supported] = PROCESSORS[processor] ?? UNASSIGNED_PROCESSOR;
  if (version < 4)
    return number | (features.includes('xnack+') ? 0x100 : 0) | (features.includes('sramecc+') ? 0x200 : 0);
  const mode = (name) =>
    features.includes(`${name}+`) ? 3 : features.includes(`${name}-`) ? 2 : Number(supported.includes(name[0]));
  return number | (mode('xnack') << 8) | (mode('sramecc') << 10) | (processor.endsWith('generic') ? 1 << 24 : 0);
}
