// A zip is found from its end (APPNOTE.TXT 4.3.14 to 4.3.16), little-endian:
//   zip64 record[56]?   zip64 locator[20]?: magic[4] disk:u32 recordOffset:u64 disks:u32
//   end record: magic[4] disks[4] counts[4] directorySize:u32 directoryOffset:u32 commentLength:u16   comment
import { hasMagic } from '../../bytes/fields.js';
import { isZero } from '../../bytes/search.js';
import type { ByteSource } from '../../bytes/source.js';

const END = { magic: 'PK\x05\x06', directorySize: 12, directoryOffset: 16, commentLength: 20, size: 22 };
const LOCATOR = { magic: 'PK\x06\x07', recordOffset: 8, size: 20 };
const RECORD_64 = { magic: 'PK\x06\x06', size: 56 };
const MAX_COMMENT = 65_535;
const PADDING_STEP = 4096;
const MAX_PADDING = 16 * 2 ** 20;

export interface ZipPlace {
  /** What its offsets count from. Absent if no directory with members lies where the end record says. */
  start?: number;
  /** Only padding follows. */
  end: number;
}

export function locateZip(source: ByteSource): ZipPlace | undefined {
  let dataEnd = source.size;
  const limit = Math.max(PADDING_STEP, source.size - MAX_PADDING);
  while (dataEnd > limit && isZero(source.read(dataEnd - PADDING_STEP, PADDING_STEP))) dataEnd -= PADDING_STEP;

  const tailStart = Math.max(0, dataEnd - PADDING_STEP - MAX_COMMENT - END.size);
  const tail = source.peek(tailStart, dataEnd + END.size - tailStart);
  for (let at = tail.length - END.size + 1; at > 0 && (at = tail.lastIndexOf(END.magic, at - 1, 'latin1')) >= 0;) {
    const length = END.size + tail.readUInt16LE(at + END.commentLength);
    const end = tailStart + at + length;
    if (end > source.size) continue;
    const [start, rest] = [startOf(source, tailStart + at), tail.subarray(at + length)];
    // Other bytes may follow too, such as a signature, but not what is left of a zip that this one is a member of.
    if (isZero(rest) || (start === 0 && !rest.includes('PK\x03\x04', 0, 'latin1'))) return { start, end };
  }
  return undefined;
}

/** Some tools count a prefix in the offsets, and `cat` does not. The directory ends where the end records begin. */
function startOf(source: ByteSource, endRecord: number): number | undefined {
  const record64 = endRecord - LOCATOR.size - RECORD_64.size;
  if (record64 >= 0 && hasMagic(source.read(record64, 4), RECORD_64.magic)) {
    const locator = source.read(endRecord - LOCATOR.size, LOCATOR.size);
    const start = record64 - Number(locator.readBigUInt64LE(LOCATOR.recordOffset));
    return hasMagic(locator, LOCATOR.magic) && start >= 0 ? start : undefined;
  }
  const record = source.read(endRecord, END.size);
  const directory = endRecord - record.readUInt32LE(END.directorySize);
  const start = directory - record.readUInt32LE(END.directoryOffset);
  return start >= 0 && hasMagic(source.read(directory, 4), 'PK\x01\x02') ? start : undefined;
}
