import { demangle, familyOf } from '../demangle/demangle.js';
import { shorten } from '../util/words.js';
import type { Unit } from './unit.js';

/** Names a unit by its source file, or by its first kernel if the file is unknown or there are several. */
export function nameOfUnit(unit: Unit): string | undefined {
  if (unit.sources.length === 1) return shorten(unit.sources[0]!, 80);
  const [kernel] = unit.kernelNames();
  return kernel === undefined ? undefined : shorten(familyOf(kernel), 80);
}

const MAX_SIGNATURE = 100;

/** Names a kernel for a message: by its signature, or by its template if the signature is too long. */
export function nameOfKernel(mangled: string): string {
  // The return type is dropped, since every kernel returns void.
  const name = demangle(mangled).replace(/^void /, '');
  if (name.length <= MAX_SIGNATURE) return name;
  // A long Tensile name is cut after its tile size, since the rest is tuning parameters.
  return shorten(name === mangled ? name.replace(/(_MT[\dx]+_).*/, '$1…') : familyOf(mangled), MAX_SIGNATURE);
}
