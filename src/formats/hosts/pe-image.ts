// What a 64-bit PE image has beyond an object (Microsoft, PE Format): the optional header and the import tables.
// Addresses in these count from the image's base.
import { Cursor } from '../../bytes/cursor.js';
import { cString } from '../../bytes/fields.js';
import { distinct } from '../../util/collections.js';
import { bytesAt, placeOf, type Section } from './host.js';

const PE32_PLUS = 0x20b;
const OPTIONAL = { imageBase: 24, directoryCount: 108 };
const MAX_DIRECTORIES = 16;
const MAX_LIBRARIES = 1024;
const MAX_NAMES = 65_536;
/** Enough of a name to tell whose function it is. */
const NAME_LENGTH = 64;
const MAX_FILE_NAME = 260;
const HINT_SIZE = 2;
const THUNK_SIZE = 8;
const BY_ORDINAL = 2 ** 63;

/** The ordinary and the delay-load table: their directory, and where a library's record has its two addresses. */
const IMPORT_TABLES = [
  { directory: 1, recordSize: 20, nameField: 12, thunksField: 0 },
  { directory: 13, recordSize: 32, nameField: 4, thunksField: 16 },
];

export interface OptionalHeader {
  imageBase: number;
  /** The address of each data directory, or 0. */
  directories: number[];
}

/** Undefined for a 32-bit image, which no GPU runtime loads. */
export function readOptionalHeader(bytes: Buffer): OptionalHeader | undefined {
  const cursor = new Cursor(bytes);
  if (bytes.length < OPTIONAL.imageBase + 8 || cursor.u16() !== PE32_PLUS) return undefined;
  const imageBase = cursor.seek(OPTIONAL.imageBase).u64();
  const count = cursor.seek(OPTIONAL.directoryCount).remaining >= 4 ? Math.min(cursor.u32(), MAX_DIRECTORIES) : 0;
  // Each directory is  address:u32  size:u32.
  const directories: number[] = [];
  for (; directories.length < count && cursor.remaining >= 8; cursor.skip(4)) directories.push(cursor.u32());
  return { imageBase, directories };
}

/** The DLLs that it imports, and the starts of the names of their functions. */
export function importsOf(
  sections: readonly Section[],
  { directories }: OptionalHeader,
): Record<'libraries' | 'names', string[]> {
  const read = (address: number, length: number): Buffer => bytesAt(placeOf(sections, address), length);
  const [libraries, names]: [string[], string[]] = [[], []];
  for (const { directory, recordSize, nameField, thunksField } of IMPORT_TABLES) {
    const records = new Cursor(read(directories[directory] ?? 0, MAX_LIBRARIES * recordSize));
    for (let at = 0; records.seek(at).remaining >= recordSize; at += recordSize) {
      const library = records.seek(at + nameField).u32();
      if (library === 0) break;
      libraries.push(cString(read(library, MAX_FILE_NAME)));
      for (
        let thunk = records.seek(at + thunksField).u32();
        thunk > 0 && names.length < MAX_NAMES;
        thunk += THUNK_SIZE
      ) {
        const address = new Cursor(read(thunk, THUNK_SIZE)).u64();
        if (address === 0) break;
        names.push(address < BY_ORDINAL ? cString(read(address + HINT_SIZE, NAME_LENGTH)) : '');
      }
    }
  }
  return { libraries: distinct(libraries.filter(Boolean)), names };
}
