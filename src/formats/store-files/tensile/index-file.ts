import { checksumOf } from '../../../bytes/checksum.js';
import { hasMagic } from '../../../bytes/fields.js';
import { checkLimit, corrupt, FormatError } from '../../../bytes/format-error.js';
import type { ByteSource } from '../../../bytes/source.js';
import { spool } from '../../../bytes/spool.js';
import { estimateSaving, inflate } from '../../../bytes/zlib.js';
import { isZstd } from '../../../bytes/zstd-frames.js';
import type { FileRecord } from '../../../inventory/inventory.js';
import type { TensileIndex } from '../../../inventory/store-files.js';
import { byText, entryOf } from '../../../util/collections.js';
import { baseName } from '../../../util/paths.js';
import type { Format, Task } from '../../format.js';
import { PLACEHOLDER_WORDS, placeholderOf } from '../../passed-over.js';
import { IndexReader } from './index-reader.js';
import { readLibrary } from './library.js';

const INDEX_NAME = /(^|\/)(Tensile|hipblaslt|hipsparselt)\w*Library[^/]*\.(dat|yaml)(\.(zlib|zstd?|gz))?$/;
const MASTER_NAME = /^TensileLibrary(_lazy)?(_gfx[^_]*)?\.dat/;
/** Indexes repeat themselves, and zlib shrinks them about this many times. */
const USUAL_RATIO = 20;

/** Tensile's solution tables. They hold no device code and have no magic, so their names tell what they are. */
export const tensileIndex: Format = {
  kind: 'index',
  matches: (_, path) => INDEX_NAME.test(path),
  async read(source, file) {
    const name = baseName(file.record.path);
    const cost = source.size * (name.endsWith('.zlib') ? USUAL_RATIO : 1);
    const { unpacked, ...facts } = await file.run(tensileIndexTask, source, name, cost);
    Object.assign(file.record, facts);
    file.spend(unpacked);
  },
};

interface IndexFacts extends Pick<FileRecord, 'tensile' | 'compressible' | 'digest'> {
  /** The bytes that were inflated. */
  unpacked: number;
}

export const tensileIndexTask: Task<string, IndexFacts> = {
  name: 'tensile-index',
  async run(source, name, { kernels }) {
    const facts: IndexFacts = { unpacked: 0 };
    if (!isCompressed(source)) facts.compressible = estimateSaving(source);
    if (kernels) facts.digest = checksumOf(source) >>> 0;
    if (name.includes('_UidMapping.')) return facts;
    try {
      facts.tensile = await follow(source, name, kernels, facts);
    } catch (error) {
      // A stale index that no loader opens does no harm, so damage is a fact and not yet a fault.
      if (!(error instanceof FormatError) || error.kind !== 'corrupt') throw error;
      facts.tensile = { damage: error.message };
    }
    return facts;
  },
};

async function follow(source: ByteSource, name: string, kernels: boolean, facts: IndexFacts): Promise<TensileIndex> {
  const placeholder = placeholderOf(source);
  if (placeholder) return { damage: PLACEHOLDER_WORDS[placeholder] };
  if (/\.yaml(\.\w+)?$/.test(name)) return { unfollowed: 'it is YAML' };
  if (name.endsWith('.dat')) return skim(source, name, kernels);
  if (!name.endsWith('.zlib')) return { unfollowed: 'it is compressed with another method than zlib' };

  const unpacked = await spool(inflateCounting(source, facts));
  try {
    if (kernels) facts.digest = checksumOf(unpacked.source) >>> 0;
    return skim(unpacked.source, name, kernels);
  } finally {
    unpacked.close();
  }
}

async function* inflateCounting(source: ByteSource, facts: IndexFacts): AsyncGenerator<Buffer> {
  for await (const chunk of inflate(source, USUAL_RATIO * source.size)) {
    checkLimit('table', (facts.unpacked += chunk.length));
    yield chunk;
  }
}

function skim(source: ByteSource, name: string, kernels: boolean): TensileIndex {
  checkLimit('table', source.size);
  const reader = new IndexReader(source);
  if (!reader.isMap()) return { damage: 'it is not MessagePack, or not the map that an index is' };
  if (name.includes('_Mapping.')) return { mapping: readMapping(reader) };
  if (name.includes('ExtOpLibrary')) return { operations: readOperations(reader, kernels) };
  return readLibrary(reader, kernels, !MASTER_NAME.test(name));
}

function isCompressed(source: ByteSource): boolean {
  const head = source.peek(0, 4);
  const isZlib = head.length >= 2 && head[0] === 0x78 && head.readUInt16BE(0) % 31 === 0;
  return isZlib || isZstd(head) || hasMagic(head, '\x1f\x8b');
}

/** hipBLASLt's Mapping index: `{ first solution number: shard prefix }`. A number may be a string of digits. */
function readMapping(reader: IndexReader): string[] {
  const shards = new Set<string>();
  for (let left = reader.mapLength(); left > 0; left--) {
    const isNumber = reader.isString() ? /^\d+$/.test(reader.name()) : reader.count() !== undefined;
    if (!isNumber || !reader.isString()) throw corrupt('it is MessagePack, but no map from numbers to shards');
    reader.keep();
    shards.add(reader.name());
  }
  return [...shards].sort();
}

/** hipBLASLt's ExtOp index: `{ processor: { operation: { type: [{ func_name, co_path, … }] } } }` */
function readOperations(reader: IndexReader, withKernels: boolean): TensileIndex['operations'] {
  const operations: NonNullable<TensileIndex['operations']> = [];
  for (let left = reader.mapLength(); left > 0; left--) {
    const processor = reader.name();
    for (const [file, kernels] of readKernelsByFile(reader)) {
      operations.push({ processor, file, kernels: withKernels ? [...kernels].sort() : [] });
    }
  }
  return operations.sort((a, b) => byText(a.processor, b.processor) || byText(a.file, b.file));
}

function readKernelsByFile(reader: IndexReader): Map<string, Set<string>> {
  const kernelsByFile = new Map<string, Set<string>>();
  const readKernel = (): void => {
    const kernel: { func_name?: string; co_path?: string } = {};
    reader.fields(['func_name', 'co_path'], (key) => (kernel[key] = reader.name()));
    if (kernel.func_name === undefined || kernel.co_path === undefined) {
      throw corrupt('one of its operations has no func_name or no co_path');
    }
    reader.keep();
    entryOf(kernelsByFile, kernel.co_path, () => new Set()).add(kernel.func_name);
  };
  reader.values(() => reader.values(() => reader.items(readKernel)));
  return kernelsByFile;
}
