// How many waves or warps of a kernel fit at once, by its registers and its shared memory. AMD's figures follow LLVM
// (AMDGPUBaseInfo.cpp), and NVIDIA's the table of compute capabilities in the CUDA programming guide.

export interface Usage {
  vgprs: number;
  sgprs: number;
  lds: number;
  /** The most threads in a block. 0: not stated. */
  threads: number;
  waveSize: number;
}

/** By processor: the most waves on a SIMD, its registers for waves of 64, the unit in which it hands them out, and KiB of LDS for four SIMDs. */
const AMD: [RegExp, waves: number, registers: number, granule: number, lds: number][] = [
  [/^gfx950/, 8, 512, 8, 160],
  [/^gfx(90a|94|9-4)/, 8, 512, 8, 64],
  [/^gfx[89]/, 10, 256, 4, 64],
  [/^gfx10-?1/, 20, 512, 4, 128],
  [/^gfx(110[01]|1151|120|12-generic)/, 16, 768, 12, 128],
  [/^gfx(10-?3|11)/, 16, 512, 8, 128],
];

/** The most warps on an SM, and its KiB of shared memory. */
const NVIDIA: [RegExp, warps: number, shared: number][] = [
  [/^sm_(5|60)/, 64, 64],
  [/^sm_(6|70|72)/, 64, 96],
  [/^sm_75/, 32, 64],
  [/^sm_80/, 64, 164],
  [/^sm_(90|10)/, 64, 228],
  [/^sm_(8[69]|12)/, 48, 100],
];

/** Undefined for a processor whose figures are not known. */
export function occupancyOn(target: string): ((usage: Usage) => number) | undefined {
  const amd = AMD.find(([name]) => name.test(target));
  if (amd) {
    const [, waves, registers, granule, kibibytes] = amd;
    return ({ vgprs, sgprs, lds, threads, waveSize }) => {
      const scale = waveSize === 32 ? 2 : 1;
      const bySgprs = waves > 10 ? waves : 10 - Number(sgprs > 80) - Number(sgprs > 88) - Number(sgprs > 100);
      const byLds = Math.ceil((fitting(1024 * kibibytes, lds, 1) * Math.ceil((threads || 1024) / (64 / scale))) / 4);
      return Math.max(1, Math.min(waves, fitting(scale * registers, vgprs, scale * granule), bySgprs, byLds));
    };
  }
  const [, warps, kibibytes] = NVIDIA.find(([name]) => name.test(target)) ?? [];
  if (!warps || !kibibytes) return undefined;
  return ({ vgprs, lds, threads }) => {
    const byShared = threads > 0 ? fitting(1024 * kibibytes, lds, 128) * Math.ceil(threads / 32) : warps;
    return Math.max(1, Math.min(warps, 4 * fitting(512, vgprs, 8), byShared));
  };
}

function fitting(room: number, wanted: number, granule: number): number {
  return Math.floor(room / (granule * Math.ceil(wanted / granule)));
}
