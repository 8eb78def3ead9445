// Processor numbers are the low byte of e_flags (LLVM, BinaryFormat/ELF.h). x: has xnack. s: has sramecc.
const TABLE = `
  20 gfx600      21 gfx601      22 gfx700      23 gfx701      24 gfx702      25 gfx703      26 gfx704
  28 gfx801/x    29 gfx802      2a gfx803      2b gfx810/x    2c gfx900/x    2d gfx902/x    2e gfx904/x
  2f gfx906/xs   30 gfx908/xs   31 gfx909/x    32 gfx90c/x    33 gfx1010/x   34 gfx1011/x   35 gfx1012/x
  36 gfx1030     37 gfx1031     38 gfx1032     39 gfx1033     3a gfx602      3b gfx705      3c gfx805
  3d gfx1035     3e gfx1034     3f gfx90a/xs   40 gfx940/xs   41 gfx1100     42 gfx1013/x   43 gfx1150
  44 gfx1103     45 gfx1036     46 gfx1101     47 gfx1102     48 gfx1200     49 gfx1250/xs  4a gfx1151
  4b gfx941/xs   4c gfx942/xs   4e gfx1201     4f gfx950/xs   50 gfx1310     55 gfx1152     57 gfx1154
  58 gfx1153     5a gfx1251/xs  5c gfx1172     5d gfx1170     5e gfx1171     eb gfx1250-strict
  51 gfx9-generic/x      52 gfx10-1-generic/x   53 gfx10-3-generic     54 gfx11-generic     59 gfx12-generic
  5b gfx12-5-generic     5f gfx9-4-generic/xs   62 gfx11-7-generic     63 gfx13-generic`;

export interface Processor {
  name: string;
  number: number;
  xnack: boolean;
  sramecc: boolean;
}

export const PROCESSORS: ReadonlyMap<string, Processor> = new Map(
  [...TABLE.matchAll(/(\w\w) ([\w-]+)\/?(x?)(s?)/g)].map(([, number, name, xnack, sramecc]) => [
    name!,
    { name: name!, number: parseInt(number!, 16), xnack: xnack !== '', sramecc: sramecc !== '' },
  ]),
);

export const PROCESSOR_BY_NUMBER: ReadonlyMap<number, string> = new Map(
  [...PROCESSORS.values()].map(({ number, name }) => [number, name]),
);

/** What the HIP runtime loads each generic target for. The digits are no guide: gfx908 and gfx90a are in none. */
export const GENERIC_MEMBERS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    'gfx9-generic': 'gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c',
    'gfx9-4-generic': 'gfx942 gfx950',
    'gfx10-1-generic': 'gfx1010 gfx1011 gfx1012 gfx1013',
    'gfx10-3-generic': 'gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036',
    'gfx11-generic': 'gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153',
    'gfx11-7-generic': 'gfx1170',
    'gfx12-generic': 'gfx1200 gfx1201',
    'gfx12-5-generic': 'gfx1250',
    'gfx13-generic': '',
  }).map(([generic, members]) => [generic, members.split(' ').filter(Boolean)]),
);

/** Memberships that only some sources give. They count as served, and are never asked for. */
export const LIKELY_GENERIC: ReadonlyMap<string, string> = new Map([
  ['gfx940', 'gfx9-4-generic'],
  ['gfx941', 'gfx9-4-generic'],
  ['gfx1154', 'gfx11-generic'],
  ['gfx1171', 'gfx11-7-generic'],
  ['gfx1172', 'gfx11-7-generic'],
  ['gfx1251', 'gfx12-5-generic'],
  ['gfx1310', 'gfx13-generic'],
]);

/** Without the embedded parts, for which the usual rules of compatibility may not hold. */
export const NVIDIA_GPUS = [50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 103, 107, 120, 121].map((sm) => `sm_${sm}`);

/** Jetson and DRIVE parts. Their cubins run nowhere else, and only Orin may load another GPU's. */
export const EMBEDDED_SMS = [53, 62, 72, 87, 110];
export const ORIN = 'sm_87';

/** MI100 to MI350 report `sramecc+`, so code for `sramecc-` serves none of them. */
export const SRAMECC_ON = ['gfx908', 'gfx90a', 'gfx942', 'gfx950'];

/** Compilers differ in the xnack flag that they set for these, but the GPU has one mode. */
export const WITHOUT_XNACK_MODES = ['gfx1250', 'gfx1250-strict'];
