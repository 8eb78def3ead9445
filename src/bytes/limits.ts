const MiB = 2 ** 20;
const GiB = 2 ** 30;

/** Bounds on what a scan takes on, each far above what real builds hold. docs/formats.md lists them. */
export const LIMITS = {
  nesting: { max: 16, unit: 'count', what: 'packages nested in each other' },
  members: { max: 1_000_000, unit: 'count', what: 'members of one file, nested ones included' },
  path: { max: 4096, unit: 'bytes', what: "a member's name or a link's target" },
  paths: { max: 256 * MiB, unit: 'bytes', what: 'the paths of all members of one file' },
  header: { max: 8 * MiB, unit: 'bytes', what: "one tar member's extended header or sparse map" },
  manifests: { max: 64 * MiB, unit: 'bytes', what: 'the image manifests in one file' },
  entries: { max: 4096, unit: 'count', what: 'entries of one bundle' },
  bundles: { max: 250_000, unit: 'count', what: 'bundles of one file, nested ones included' },
  unpacked: { max: 128 * GiB, unit: 'bytes', what: 'bytes unpacked from one package' },
  spooled: { max: 32 * GiB, unit: 'bytes', what: 'one unpacked member' },
  bundle: { max: 16 * GiB, unit: 'bytes', what: 'one unpacked bundle' },
  table: { max: 512 * MiB, unit: 'bytes', what: 'one symbol table, index or fatbin entry' },
  window: { max: GiB, unit: 'bytes', what: 'a zstd window' },
  dictionary: { max: 64 * MiB, unit: 'bytes', what: 'an xz dictionary' },
  'index-depth': { max: 64, unit: 'count', what: 'nodes and predicates inside each other in a Tensile index' },
  'index-entries': { max: 1_000_000, unit: 'count', what: 'solutions, shards and references in a Tensile index' },
  'index-processors': { max: 4096, unit: 'count', what: 'processors that a Tensile index has rows for' },
  'index-rereading': { max: GiB, unit: 'bytes', what: 'bytes of a Tensile index that must be read again' },
  'index-name': { max: 8192, unit: 'bytes', what: 'one name in a Tensile index' },
  'pack-entries': { max: 65_536, unit: 'count', what: 'entries of one AOTriton pack' },
} as const;
