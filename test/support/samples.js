import { bundle, ccob, codeObject, entryId, library, unit } from './build/index.js';

export const TWO = ['gfx942', 'gfx1100'];

/** A library with one compressed unit per key. The key names its kernels, separated by spaces. */
export function libraryOf(targetsByKernels) {
  return library(Object.entries(targetsByKernels).map(([names, targets]) => ccob(unit(targets, names.split(' ')))));
}

export const GOOD = libraryOf({ gemm: TWO });
export const UNEVEN = libraryOf({ gemm: TWO, axpy: ['gfx942'] });

/** The files that Tensile writes for one target. */
export function tensileFiles(folder, target) {
  const name = target.replace(':', '-');
  return {
    [`${folder}/TensileLibrary_Type_SS_${name}.co`]: ccob(bundle([[entryId(target), codeObject(target, ['Cijk_SS'])]])),
    [`${folder}/Kernels.so-000-${name}.hsaco`]: codeObject(target, ['beta_only']),
  };
}
