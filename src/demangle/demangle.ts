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

/** What all instances of a template share, such as `ns::attn_fwd<…>`. Undefined for other names. */
export function templateOf(name: string): string | undefined {
  if (!name.startsWith('_Z')) return undefined;
  const outline: string[] = [];
  try {
    new Parser(name).name(outline);
  } catch {
    // What was read up to the fault still groups the instances.
  }
  return outline.some((part) => part.endsWith('<…>')) ? outline.join('::') : undefined;
}
