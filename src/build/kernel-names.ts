import type { Bundle } from '../inventory/code.js';

/** A bundle's `kernelNames`, in their order, as they are in every build. */
export function stableNames({ kernelNames = [] }: Bundle): string[] {
  return kernelNames.map(withoutBuildHash);
}

/** Both compilers make internal kernels unique with a hash of the command line. Lengths are kept, for the demangler. */
function withoutBuildHash(name: string): string {
  if (!/intern|static|anon|_GLOBAL__N__|_INTERNAL_/.test(name)) return name;
  return name
    .replace(/(\.|__)(intern|static|anon)(\.|__)[\da-f]+$/, '')
    .replace(
      /(_GLOBAL__N__|_INTERNAL_)[\da-f]{8}(_\w{1,200}?_)[\da-f]{8}/g,
      (_, prefix: string, file: string) => `${prefix}00000000${file}00000000`,
    );
}
