// A digest tells whether GPU code changed, and people skip GPU tests by it. So it starts from everything in an image
// that the runtime reads. What belongs to a kernel goes into that kernel's digest, and the rest into the image's.
// These are the only things left out:
//
// Position, which changes when a neighbour grows or the link order changes, while the GPU does the same work
//   - Addresses in code, data and descriptors. Each counts as the thing that it leads to.
//   - The numbers of symbols and sections, the padding between things, and the tables that the linker derives from them.
// A build's identity, which differs between two builds of one source
//   - clang's `__hip_cuid_` symbol, build IDs, and nvcc's record of its command line.
//   - The hashes that compilers put into names: see `stableName`.
// What the runtime does not read
//   - Debug info, unwind tables, and the names of labels and of functions that are called by address.
//
// A kernel's own name is compared apart from its digest, so that a renamed kernel can be recognised.
// Bitcode, SPIR-V, LTO-IR and Tile IR are not parsed, so all their bytes count.

/** The first release with today's digests. Raise it whenever the same image would get another digest. */
export const DIGESTS_SINCE = '1.3.0';
