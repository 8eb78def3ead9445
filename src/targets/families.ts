const DCGPU = 'gfx908 gfx90a gfx942 gfx950 gfx1250';
const RDNA1 = 'gfx1010 gfx1011 gfx1012';
const RDNA2_DGPU = 'gfx1030 gfx1031 gfx1032 gfx1034';
const RDNA2_IGPU = 'gfx1033 gfx1035 gfx1036';
const RDNA3_DGPU = 'gfx1100 gfx1101 gfx1102';
const RDNA35 = 'gfx1150 gfx1151 gfx1152 gfx1153';
const RDNA4 = 'gfx1200 gfx1201';

/** TheRock's families (cmake/therock_amdgpu_targets.cmake, August 2026), in lower case. They are tables, not globs. */
export const FAMILIES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    'gfx900-dgpu': 'gfx900',
    'gfx906-dgpu': 'gfx906',
    'gfx908-dcgpu': 'gfx908',
    'gfx90a-dcgpu': 'gfx90a',
    'gfx90c-igpu': 'gfx90c',
    'gfx94x-dcgpu': 'gfx942',
    'gfx94x-all': 'gfx942',
    'gfx950-dcgpu': 'gfx950',
    'gfx950-all': 'gfx950',
    'gfx101x-dgpu': RDNA1,
    'gfx101x-all': RDNA1,
    'gfx103x-dgpu': RDNA2_DGPU,
    'gfx103x-igpu': RDNA2_IGPU,
    'gfx103x-all': `${RDNA2_DGPU} ${RDNA2_IGPU}`,
    'gfx110x-dgpu': RDNA3_DGPU,
    'gfx110x-igpu': 'gfx1103',
    'gfx110x-all': `${RDNA3_DGPU} gfx1103`,
    'gfx115x-igpu': RDNA35,
    'gfx115x-all': RDNA35,
    'gfx120x-all': RDNA4,
    'gfx125x-dcgpu': 'gfx1250',
    'gfx125x-all': 'gfx1250',
    'dcgpu-all': DCGPU,
    'dgpu-all': `gfx900 gfx906 ${RDNA1} ${RDNA2_DGPU} ${RDNA3_DGPU} ${RDNA4}`,
    'igpu-all': `gfx90c ${RDNA2_IGPU} gfx1103 ${RDNA35}`,
  }).map(([family, members]) => [family, members.split(' ')]),
);
