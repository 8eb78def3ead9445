// How many waves or warps of a kernel fit at once, by its registers and its shared memory. AMD's figures follow LLVM
// (AMDGPUBaseInfo.cpp), and NVIDIA's follow the toolkit's cuda_occupancy.h, which counts whole blocks.

export interface KernelUsage {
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

/** By processor: the most warps and blocks on an SM, its KiB of shared memory, and the bytes reserved for each block. */
const NVIDIA: [RegExp, warps: number, blocks: number, shared: number, reserved: number][] = [
  [/^sm_(50|53|60|62)/, 64, 32, 64, 0],
  [/^sm_(52|61|70|72)/, 64, 32, 96, 0],
  [/^sm_75/, 32, 16, 64, 0],
  [/^sm_80/, 64, 32, 164, 1024],
  [/^sm_86/, 48, 16, 100, 1024],
  [/^sm_87/, 48, 16, 164, 1024],
  [/^sm_89/, 48, 24, 100, 1024],
  // From sm_90 on, a cubin's own figure includes the reserved bytes.
  [/^sm_(90|10[03])/, 64, 32, 228, 0],
  [/^sm_(101|110)/, 48, 24, 228, 0],
  [/^sm_12/, 48, 24, 100, 0],
];

/** Undefined for a processor whose figures are not known. */
export function occupancyOn(target: string): ((usage: KernelUsage) => number) | undefined {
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
  const nvidia = NVIDIA.find(([name]) => name.test(target));
  if (!nvidia) return undefined;
  const [, warps, blocks, kibibytes, reserved] = nvidia;
  const partitions = target.startsWith('sm_60') ? 2 : 4;
  const granule = /^sm_[567]/.test(target) ? 256 : 128;
  return ({ vgprs, lds, threads }) => {
    const room = Math.min(warps, partitions * fitting(2048 / partitions, vgprs, 8));
    // With no stated block size, this is the most that any launch can reach.
    if (threads === 0) return Math.max(1, room);
    const perBlock = Math.ceil(threads / 32);
    const resident = Math.min(blocks, Math.floor(room / perBlock), fitting(1024 * kibibytes, lds + reserved, granule));
    return Math.max(1, resident * perBlock);
  };
}

function fitting(room: number, wanted: number, granule: number): number {
  return Math.floor(room / (granule * Math.ceil(wanted / granule)));
}
