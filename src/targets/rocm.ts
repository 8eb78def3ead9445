// The oldest ROCm that loads each form of code, from the HIP and ROCr runtimes' sources at each release tag.

export interface Support {
  /** Releases before this one are confirmed not to load it. `never`: no release does. */
  refusedBefore: string;
  /** From this one on it is confirmed to load. Between the two it is not known. Absent: in no release yet. */
  loadedFrom?: string;
}

const since = (release: string): Support => ({ refusedBefore: release, loadedFrom: release });

export function codeObjectSupport(version: number): Support {
  return version > 6 ? { refusedBefore: '7.0' } : since({ 4: '4.1', 5: '5.2', 6: '6.2' }[version] ?? '1.0');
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

/** Compares part by part, so that 7.10 comes after 7.9. */
export function isOlder(release: string, other: string): boolean {
  if (other === 'never') return true;
  const [a, b] = [release, other].map((text) => text.split('.').map(Number)) as [number[], number[]];
  return ([0, 1, 2].map((part) => (a[part] ?? 0) - (b[part] ?? 0)).find(Boolean) ?? 0) < 0;
}
