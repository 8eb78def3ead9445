// Demangles C++ names. No library fits: gecko-profiler-demangle rejects current clang's `Tn` mangling, and takes
// exponential time on some names.
import { Parser } from './parser.js';

/** The C++ signature as `llvm-cxxfilt` writes it. A name that is not mangled, or cannot be read, comes back as it is. */
export function demangle(name: string): string {
  if (!name.startsWith('_Z')) return name;
  try {
    return new Parser(name).symbol();
  } catch {
    return name;
  }
}

/** What a kernel shares with its variants: its name without template arguments, parameters or Tensile's tuning. */
export function familyOf(name: string): string {
  if (name.startsWith('_Z')) return outlineOf(name) || name;
  const tuning = name.search(/_MT\d/);
  return tuning < 0 ? name : `${name.slice(0, tuning)}_…`;
}

function outlineOf(name: string): string {
  const outline: string[] = [];
  try {
    new Parser(name).name(outline);
  } catch {
    // What was read up to the fault still groups the instances.
  }
  return outline.join('::');
}
