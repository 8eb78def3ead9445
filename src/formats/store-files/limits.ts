import { FormatError } from '../../bytes/format-error.js';
import { formatCount } from '../../util/words.js';

/** Bounds on one index or pack, each far above what real ones hold. docs/formats.md lists them. */
const STORE_LIMITS = {
  'index-depth': [64, 'nodes and predicates inside each other in a Tensile index'],
  'index-entries': [1_000_000, 'solutions, shards and references to them in a Tensile index'],
  'index-processors': [4096, 'processors that a Tensile index has rows for'],
  'index-rereading': [2 ** 30, 'bytes of a Tensile index that must be read again'],
  'index-name': [8192, 'bytes of one name in a Tensile index'],
  'pack-entries': [65_536, 'entries of one AOTriton pack'],
} as const;

export function checkStoreLimit(name: keyof typeof STORE_LIMITS, value: number): void {
  const [max, what] = STORE_LIMITS[name];
  if (value > max) throw new FormatError('limit', `it passes the "${name}" limit of ${formatCount(max)} on ${what}`);
}
