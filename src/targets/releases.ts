// What fatcheck knows of ROCm's and CUDA's releases. For ROCm it comes from the sources of HIP, comgr and ROCr at each
// release's tag, and for CUDA from NVIDIA's "Minor Version Compatibility" and its table of PTX versions.

export const PLATFORMS = ['rocm', 'cuda'] as const;
export type Platform = (typeof PLATFORMS)[number];
export const PLATFORM_NAMES = { rocm: 'ROCm', cuda: 'CUDA' };

/** The releases that load a form of code, or have a library. */
export interface Support {
  /** The first release that is confirmed to. Absent if none is. */
  from?: string;
  /** The releases before this one are confirmed not to. Default: `from`. `never` if no release does. */
  refusedBefore: string;
  /** The first release that no longer does. */
  removedIn?: string;
}

/** The first row that matches a form applies. `$1` is what the pattern captured. */
const RELEASES: [form: RegExp, Partial<Support>][] = [
  [/^code object version [0-3]$/, { from: '1.0' }],
  [/^code object version 4$/, { from: '4.1' }],
  [/^code object version 5$/, { from: '5.3' }],
  [/^code object version 6$/, { from: '6.2' }],
  [/^code object version/, { refusedBefore: '7.0' }],
  [/^CCOB version 1$/, { refusedBefore: 'never' }],
  [/^CCOB version 2$/, { from: '6.2' }],
  [/^CCOB version/, { from: '7.0', refusedBefore: '6.4' }],
  [/^gfx9-generic for gfx906$/, { from: '6.4', removedIn: '7.2' }],
  [/^gfx11-generic for gfx115[23]$/, { from: '7.2', refusedBefore: '7.0' }],
  [/^gfx(11-7|12-5|13)-generic( on Windows)?$/, { refusedBefore: '6.4' }],
  [/^gfx(12|9-4)-generic on Windows$/, { from: '7.14', refusedBefore: '6.4' }],
  [/(-generic|^amdgcnspirv)( on Windows)?$/, { from: '6.4' }],
  [/^amdhip ([45])$/, { from: '$1.0', removedIn: '6.0' }],
  [/^amdhip 6$/, { from: '6.0', removedIn: '7.0' }],
  [/^hip_6\.1$/, { from: '6.2' }],
  [/^hip_6\.5$/, { from: '7.0' }],
  [/^hip_(\d+\.\d+)$/, { from: '$1' }],
  [/^(?:amdhip|cudart|cublas) (\d+)$/, { from: '$1.0' }],
  [/^cubins from CUDA (1[1-9]|[2-9]\d)$/, { from: '$1.0' }],
  [/^zstd compression$/, { from: '12.4' }],
  [/^PTX 6\.3$/, { from: '10.0' }],
  [/^PTX 6\.4$/, { from: '10.1' }],
  [/^PTX 6\.5$/, { from: '10.2' }],
  [/^PTX 7\.(\d+)$/, { from: '11.$1' }],
  [/^PTX 8\.([0-5])$/, { from: '12.$1' }],
  [/^PTX 8\.6$/, { from: '12.7' }],
  [/^PTX 8\.7$/, { from: '12.8' }],
  [/^PTX 8\./, { from: '12.9' }],
  [/^PTX 9\.(\d+)$/, { from: '13.$1' }],
  [/^PTX [0-6]\./, { from: '9.0' }],
  [/^PTX /, { refusedBefore: '14.0' }],
];

/** ROCm went from 7 to 10, which still has HIP 7. Which libraries any other release lacks is not known. */
export const KNOWN_ROCM_MAJORS = [5, 6, 7, 10];

/** Jetson Orin loads the sm_80 and sm_86 cubins of this CUDA release and later ones, as PyTorch's builds for it show. */
export const ORIN_LOADS_FROM = '13.2';

/** Undefined for a form that asks for no release in particular. */
export function supportOf(form: string): Support | undefined {
  const [pattern, support] = RELEASES.find(([each]) => each.test(form)) ?? [];
  const from = support?.from?.replace('$1', pattern?.exec(form)?.[1] ?? '');
  const refusedBefore = support?.refusedBefore ?? from;
  return refusedBefore === undefined ? undefined : { ...support, from, refusedBefore };
}

/** The name of a generic target or of SPIR-V in the table. Windows got some of them later. */
export function fallbackForm(processor: string, path: string): string {
  return /\.(dll|exe|pyd|lib)$/i.test(path) ? `${processor} on Windows` : processor;
}

/** The oldest release that the user wants to support. */
export function oldestOf(settings: { minRocm?: string; minCuda?: string }, platform: Platform): string | undefined {
  return platform === 'rocm' ? settings.minRocm : settings.minCuda;
}

const VENDOR_LIBRARY =
  /^(?:lib|nv)?(cudart|cublas|cuda|nvidia-ml|amdhip|hsa-runtime)(?:lt)?(?:64)?(?:_(\d\d?)\d?)?(?:-[\da-f]+)*\.(?:dll$|so(?:\.(\d\d?))?\b)/;

/** Which of the GPU vendors' libraries a needed name is: `libcudart-1a2b3c4d.so.12.6` and `cudart64_12.dll` are cudart 12. */
export function vendorLibraryOf(name: string): { kind: string; major: number | undefined } | undefined {
  const [, kind, ofDll, major = ofDll] = VENDOR_LIBRARY.exec(name.toLowerCase()) ?? [];
  return kind === undefined ? undefined : { kind, major: major === undefined ? undefined : Number(major) };
}

export function isDriver(name: string): boolean {
  return ['cuda', 'nvidia-ml'].includes(vendorLibraryOf(name)?.kind ?? '');
}

/** Sorts releases part by part, so that 7.10 comes after 7.9. */
export function byRelease(a: string, b: string): number {
  const first = a.split('.').map(Number);
  const second = b.split('.').map(Number);
  return [0, 1, 2].map((part) => (first[part] ?? 0) - (second[part] ?? 0)).find(Boolean) ?? 0;
}

export function isOlder(release: string, other: string): boolean {
  return other === 'never' || byRelease(release, other) < 0;
}
