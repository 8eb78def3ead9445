import { byText, memoised } from '../util/collections.js';

export const SPIRV = 'amdgcnspirv';

export type Mode = '+' | '-';
export type Vendor = 'amd' | 'nvidia';
export type Target = AmdTarget | NvidiaTarget;

export interface AmdTarget {
  vendor: 'amd';
  processor: string;
  sramecc?: Mode;
  xnack?: Mode;
}

export interface NvidiaTarget {
  vendor: 'nvidia';
  /** A cubin, PTX, or LTO-IR. */
  code: 'sm' | 'compute' | 'lto';
  /** 10 × major + minor */
  number: number;
  suffix: '' | 'a' | 'f';
}

const AMD = /^(gfx\d{1,2}\d[\da-f](?:-strict)?|gfx\d+(?:-\d+)?-generic|amdgcnspirv)((?::(?:sramecc|xnack)[+-])*)$/;
const NVIDIA = /^(sm|compute|lto)_([1-9]\d{1,2})([af]?)$/;

/** Undefined for what is neither vendor's, such as generic SPIR-V or a CPU offload image. */
export const parseTarget: (name: string) => Readonly<Target> | undefined = memoised(parse, 1024);

function parse(name: string): Target | undefined {
  const amd = AMD.exec(name);
  if (amd) {
    const mode = (feature: string): Mode | undefined => amd[2]!.split(feature)[1]?.[0] as Mode | undefined;
    return { vendor: 'amd', processor: amd[1]!, sramecc: mode('sramecc'), xnack: mode('xnack') };
  }
  const nvidia = NVIDIA.exec(name);
  if (!nvidia) return undefined;
  const code = nvidia[1] as NvidiaTarget['code'];
  return { vendor: 'nvidia', code, number: Number(nvidia[2]), suffix: nvidia[3] as NvidiaTarget['suffix'] };
}

export function formatTarget(target: Target): string {
  if (target.vendor === 'nvidia') return `${target.code}_${target.number}${target.suffix}`;
  const { processor, sramecc, xnack } = target;
  return `${processor}${sramecc ? `:sramecc${sramecc}` : ''}${xnack ? `:xnack${xnack}` : ''}`;
}

/** Puts features in their usual order. A name that we do not know stays as it is. */
export function normaliseTarget(name: string): string {
  const target = parseTarget(name);
  return target ? formatTarget(target) : name;
}

export function vendorOf(name: string): Vendor | undefined {
  return parseTarget(name)?.vendor;
}

/** The name without features or suffix. */
export function processorOf(name: string): string {
  return name.replace(/:.*|(?<=^[a-z]+_\d+)[af]$/, '');
}

/** Ranks how many of a GPU's features NVIDIA code may use: 2 for `sm_90a`, 1 for `sm_100f`, and otherwise 0. */
export function featureRankOf(name: string): number {
  return ['f', 'a'].indexOf(/^(?:sm|compute)_\d+([af])$/.exec(name)?.[1] ?? '') + 1;
}

/** The target that a file or folder name holds, where features are written `-xnack+`. */
export function targetInName(name: string): string | undefined {
  const pattern =
    /(?<![a-z\d])(gfx\d+(?:-\d+)?-generic|gfx(?:1\d|[6-9])\d[\da-f](?:-strict)?)((?:[-:](?:sramecc|xnack)[+-])*)(?![a-z\d])/g;
  const found = [...name.matchAll(pattern)];
  if (found.length !== 1) return undefined;
  const [, processor, features] = found[0]!;
  return normaliseTarget(processor! + features!.replace(/-(?=[sx])/g, ':'));
}

/** For people: by generation, so that gfx942 comes before gfx1100. */
export function byTarget(a: string, b: string): number {
  return rank(a) - rank(b) || byText(a, b);
}

function rank(name: string): number {
  const target = parseTarget(name);
  if (!target) return 3000;
  if (target.vendor === 'nvidia') return 1000 + target.number + (target.code === 'sm' ? 0 : 1000);
  return Number(/^gfx(1\d|\d)/.exec(name)?.[1] ?? 999);
}
