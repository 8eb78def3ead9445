import { demangle, familyOf } from '../demangle/demangle.js';
import { shorten } from '../util/words.js';
import type { Unit } from './unit.js';

/** Its source file where the binary tells, and else one of its kernels. An rdc unit has too many sources to name. */
export function nameOfUnit(unit: Unit): string | undefined {
  if (unit.sources.length === 1) return shorten(unit.sources[0]!, 80);
  const [kernel] = unit.kernelNames();
  return kernel === undefined ? undefined : shorten(familyOf(kernel), 80);
}

const MAX_SIGNATURE = 100;

/** In a sentence, a template's name says more than the two ends of a long signature. */
export function nameOfKernel(mangled: string): string {
  // Every kernel returns void.
  const name = demangle(mangled).replace(/^void /, '');
  if (name.length <= MAX_SIGNATURE) return name;
  // After the tile size, Tensile's names go on with hundreds of tuning parameters.
  return shorten(name === mangled ? name.replace(/(_MT[\dx]+_).*/, '$1…') : familyOf(mangled), MAX_SIGNATURE);
}
