// The oldest release that loads each form of code: for ROCm from the sources of HIP, comgr and ROCr at each release's
// tag, and for CUDA from NVIDIA's "Minor Version Compatibility" and its table of PTX versions.

export const PLATFORMS = ['rocm', 'cuda'] as const;
export type Platform = (typeof PLATFORMS)[number];
export const PLATFORM_NAMES = { rocm: 'ROCm', cuda: 'CUDA' };

/** What the user declares as the oldest release to support. */
export function oldestOf(settings: { minRocm?: string; minCuda?: string }, platform: Platform): string | undefined {
  return platform === 'rocm' ? settings.minRocm : settings.minCuda;
}

export interface Support {
  /** Releases before this one are confirmed not to load it. `never`: no release does. */
  refusedBefore: string;
  /** From this one on it is confirmed to load. Between the two it is not known. Absent: in no release yet. */
  loadedFrom?: string;
}

export function since(release: string): Support {
  return { refusedBefore: release, loadedFrom: release };
}

export function codeObjectSupport(version: number): Support {
  return version > 6 ? { refusedBefore: '7.0' } : since({ 4: '4.1', 5: '5.3', 6: '6.2' }[version] ?? '1.0');
}

export function ccobSupport(version: number): Support {
  if (version === 1) return { refusedBefore: 'never' };
  return version === 2 ? since('6.2') : { refusedBefore: '6.4', loadedFrom: '7.0' };
}

/** For a generic target or SPIR-V. The newest generics, and two on Windows, came with builds of 2026. */
export function fallbackSupport(processor: string, path: string): Support {
  const isWindows = /\.(dll|exe|pyd|lib)$/i.test(path);
  if (/^gfx(11-7|12-5|13)-/.test(processor)) return { refusedBefore: '6.4' };
  return isWindows && /^gfx(12|9-4)-generic/.test(processor)
    ? { refusedBefore: '6.4', loadedFrom: '7.14' }
    : since('6.4');
}

export const ZSTD_ENTRIES = since('12.4');

/** PTX 9.n came with CUDA 13.n, and so on down. CUDA 12.6 had no new version. */
export function ptxSupport(version: string): Support {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (major < 7) return since(major === 6 && minor >= 3 ? `10.${minor - 3}` : '9.0');
  return since(`${major + 4}.${major === 8 && minor >= 6 ? minor + 1 : minor}`);
}

/** The platform and major version of a runtime library, by the name that a file asks for. auditwheel adds a hash. */
export function runtimeIn(name: string): { platform: Platform; major: number } | undefined {
  const [, library, major] =
    /^lib(amdhip64|cudart)(?:-[\da-f]{8})*\.so\.(\d\d?)\b/.exec(name) ??
    /^(amdhip|cudart)64_(\d\d?)\d?(?:-[\da-f]+)?\.dll$/.exec(name.toLowerCase()) ??
    [];
  return library ? { platform: library === 'cudart' ? 'cuda' : 'rocm', major: Number(major) } : undefined;
}

export function isDriver(name: string): boolean {
  return /^(libcuda\.so|libnvidia-ml\.so|nvcuda\.dll|nvml\.dll)/i.test(name);
}

/** Which driver or GPU runtime a library is, in any version. */
export function runtimeOf(name: string): string | undefined {
  return /^(?:lib|nv)?(cudart|cuda|nvidia-ml|amdhip|hsa-runtime)(?:64)?(?:[-_][\da-f]+)*\.(?:so|dll)/.exec(
    name.toLowerCase(),
  )?.[1];
}

export function newestOf(releases: string[]): string | undefined {
  return releases.reduce((a, b) => (isOlder(a ?? '0', b) ? b : a), releases[0]);
}

/** Compares part by part, so that 7.10 comes after 7.9. */
export function isOlder(release: string, other: string): boolean {
  if (other === 'never') return true;
  const [a, b] = [release, other].map((text) => text.split('.').map(Number)) as [number[], number[]];
  return ([0, 1, 2].map((part) => (a[part] ?? 0) - (b[part] ?? 0)).find(Boolean) ?? 0) < 0;
}
