import { bundle, ccob, codeObject, entryId, library, unit } from './build/index.js';
import { separate } from './build/tensile.js';
import { under } from './tree.js';

export const TWO = ['gfx942', 'gfx1100'];

/** A library with one compressed unit per key. The key names its kernels, separated by spaces. */
export function libraryOf(targetsByKernels) {
  return library(Object.entries(targetsByKernels).map(([names, targets]) => ccob(unit(targets, names.split(' ')))));
}

export const GOOD = libraryOf({ gemm: TWO });
export const UNEVEN = libraryOf({ gemm: TWO, axpy: ['gfx942'] });

/** A whole rocBLAS folder for one target. Those for several targets can be laid over each other. */
export function tensileFiles(folder, target) {
  return under(folder, separate([target]));
}

/** Code objects for one target, as a project that loads them by name ships them. */
export function codeObjects(folder, target) {
  const name = target.replace(':', '-');
  return {
    [`${folder}/gemm_${name}.co`]: ccob(bundle([[entryId(target), codeObject(target, ['gemm'])]])),
    [`${folder}/beta_${name}.hsaco`]: codeObject(target, ['beta_only']),
  };
}
