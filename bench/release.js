// A build with as many kernels as a ROCm release: code objects for ten GPUs, with names as long as Tensile's.
import { linkSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeObject } from '../test/support/build/index.js';

const TARGETS = 'gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1151 gfx1200 gfx1201'.split(' ');
const KERNELS_PER_FILE = 1000;
const PARAMETERS = Array.from({ length: 70 }, (_, i) => (37 * (i + 1) ** 3).toString(26).replace(/./g, upperCase));

/** With the path of a `base`, it writes a head, in which every fifth problem type changed and the rest are links. */
export function writeRelease(path, kernelCount, base) {
  mkdirSync(path);
  for (let problem = 0; problem < kernelCount / KERNELS_PER_FILE / TARGETS.length; problem++) {
    const type = String(problem).padStart(3, '0').replace(/./g, upperCase);
    TARGETS.forEach((target, index) => {
      const name = `gemm_${type}_${target}.co`;
      if (base && problem % 5 !== 0) return linkSync(join(base, name), join(path, name));
      const kernels = kernelsOf(type, problem * TARGETS.length + index, base !== undefined);
      writeFileSync(join(path, name), codeObject(target, kernels, { stripped: true }));
    });
  }
}

/** No name occurs twice. In a changed file, one kernel in ten grows and one in fifty is replaced. */
function kernelsOf(type, fileNumber, isChanged) {
  let state = fileNumber + 1;
  const random = (bound) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 16) % bound;
  const common = PARAMETERS.map((key) => `${key}${random(3)}`);
  return Array.from({ length: KERNELS_PER_FILE }, (_, i) => {
    const words = common.map((word, at) => (at % 7 === 0 ? `${PARAMETERS[at]}${1 << random(3)}` : word));
    const tile = `MT${16 * (1 + (i % 32))}x${16 * (1 + (i >> 5))}x${isChanged && i % 50 === 1 ? 64 : 32}`;
    return {
      name: `Cijk_${type}_${tile}_${words.join('_')}`,
      size: 4 * (1 + random(32)) + (isChanged && i % 10 === 0 ? 128 : 0),
      sgprs: 20 + random(80),
      vgprs: 8 * (4 + random(29)),
      lds: 512 * random(65),
    };
  });
}

/** Digits in a file name could be taken for a version. */
function upperCase(digit) {
  return String.fromCharCode(65 + parseInt(digit, 26));
}
