// Clang offload bundle, little-endian (LLVM, OffloadBundler.cpp):
//   magic[24]  count:u64  then per entry, unaligned:  offset:u64  size:u64  idLength:u64  id
// It has no total size: it ends with its table or its last payload.
import { Cursor } from '../../bytes/cursor.js';
import { hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt } from '../../bytes/format-error.js';
import { skipZeros } from '../../bytes/search.js';
import type { ByteSource } from '../../bytes/source.js';
import { quote } from '../../util/words.js';
import type { ReadOptions } from '../format.js';
import { type BundleReader, bundleTask, Contents, readingCost } from './contents.js';
import { type Container, parseEntryId } from './entry-id.js';

export const PLAIN_MAGIC = '__CLANG_OFFLOAD_BUNDLE__';
const HEADER_SIZE = 32;
const RECORD_SIZE = 24;
const MAX_ID_LENGTH = 4096;
const STARTS_ID = /^(host|hip|hipv4|hcc|openmp)-/;

interface EntryTable {
  entries: { id: string; offset: number; size: number }[];
  dataStart: number;
  /** Where the last payload that fits ends. */
  end: number;
}

export const plain: BundleReader = {
  format: 'plain',
  magic: PLAIN_MAGIC,
  measure(source) {
    const table = readTable(source);
    const whole = source.slice(0, table.end);
    return { size: whole.size, decode: (file) => file.run(plainTask, whole, table, readingCost(whole, file.options)) };
  },
};

export const plainTask = bundleTask<EntryTable>('plain', (contents, source, table) =>
  addEntries(contents, source, table, 'plain'),
);

/** Reads what a CCOB unpacks to, which must be exactly one plain bundle. */
export function readUnpackedBundle(source: ByteSource, options: ReadOptions): Contents {
  if (!hasMagic(source.peek(0, PLAIN_MAGIC.length), PLAIN_MAGIC)) throw corrupt('its data is not an offload bundle');
  const table = readTable(source);
  const contents = new Contents(options);
  addEntries(contents, source, table, 'compressed');
  if (skipZeros(source, table.end) < source.size) {
    contents.fail(
      corrupt(`it unpacks to ${source.size} bytes, but its entries end at ${table.end}`, source.size, table.end),
    );
  }
  return contents;
}

function readTable(source: ByteSource): EntryTable {
  const declared = new Cursor(source.read(0, HEADER_SIZE, 'its header')).skip(PLAIN_MAGIC.length).exactU64();
  const count = Number(declared);
  if (count > (source.size - HEADER_SIZE) / RECORD_SIZE) {
    throw corrupt(`it declares ${declared} entries, more than ${source.size} bytes can hold`, declared);
  }

  const entries: EntryTable['entries'] = [];
  let at = HEADER_SIZE;
  while (entries.length < count) {
    const record = new Cursor(source.read(at, RECORD_SIZE, 'its entry table'));
    const { offset, size, idLength } = { offset: record.u64(), size: record.u64(), idLength: record.u64() };
    if (idLength === 0 || idLength > MAX_ID_LENGTH) {
      throw corrupt(
        `it declares ${count} entries, but entry ${entries.length + 1} has no valid ID`,
        count,
        entries.length,
      );
    }
    const id = source
      .read(at + RECORD_SIZE, idLength, 'an entry ID')
      .toString()
      .replace(/\0+$/, '');
    checkLimit('entries', entries.push({ id, offset, size }));
    at += RECORD_SIZE + idLength;
  }
  if (STARTS_ID.test(source.peek(at + RECORD_SIZE, 7).toString('latin1'))) {
    throw corrupt(`it declares ${count} entries, but its table holds more`, count);
  }
  const ends = entries.map(({ offset, size }) => offset + size).filter((end) => end <= source.size);
  return { entries, dataStart: at, end: Math.max(at, ...ends) };
}

function addEntries(contents: Contents, source: ByteSource, table: EntryTable, container: Container): void {
  for (const { id, offset, size } of table.entries) {
    try {
      const label = parseEntryId(id, container);
      if (!label && size === 0) continue;
      if (size > 0 && offset < table.dataStart)
        throw corrupt(`its entry ${quote(id)} starts inside the entry table`, offset);
      const payload = source.slice(offset, size, `its entry ${quote(id)}`);
      if (label) contents.add(payload, label);
    } catch (error) {
      contents.fail(error);
    }
  }
}
