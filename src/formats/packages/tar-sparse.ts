// A sparse member stores only a file's pieces, and a map of their offsets and lengths (GNU tar's manual, "Sparse Formats").
//   GNU, type S   4 pairs of 12-byte numbers at 386, a flag for more at 482, the file's size at 483;
//                 then blocks of 21 pairs, each with its flag at 504, which the member's size does not count
//   pax 0.0       the records GNU.sparse.offset and GNU.sparse.numbytes, in turn
//   pax 0.1       the record GNU.sparse.map, with commas between the numbers
//   pax 1.0       lines of text before the data, padded to a block: the count of pairs, then the numbers
import { checkLimit, corrupt, unsupported } from '../../bytes/format-error.js';
import { CHUNK_SIZE } from '../../bytes/source.js';
import { StreamReader } from '../../bytes/stream.js';
import { quote } from '../../util/words.js';
import type { FileContext, Member } from '../format.js';
import { streamedMember } from './members.js';
import { BLOCK, decimal, numberAt, type TarHeader } from './tar-header.js';

const NUMBER_WIDTH = 12;
const IN_HEADER = { start: 386, flag: 482 };
const IN_EXTENSION = { start: 0, flag: 504 };
const FILE_SIZE = 483;

export interface SparseMap {
  fileSize: number;
  /** Offsets and lengths, in turn. */
  numbers: number[];
  /** The bytes of the pieces, which follow the map. */
  stored: number;
}

export function isSparse({ type, records }: TarHeader): boolean {
  return type === 'S' || records.some(([key]) => key.startsWith('GNU.sparse.'));
}

export async function readSparseMap(header: TarHeader, stream: StreamReader): Promise<SparseMap> {
  const map = header.type === 'S' ? await readGnuMap(header, stream) : await readPaxMap(header, stream);
  if (!holdsTogether(map)) throw invalidMap(header.name);
  return map;
}

export function sparseMember(name: string, map: SparseMap, stream: StreamReader, file: FileContext): Member {
  const member = streamedMember(name, map.fileSize, new StreamReader(expand(map, stream)));
  return {
    ...member,
    open() {
      file.spend(map.fileSize - map.stored);
      return member.open();
    },
  };
}

async function readGnuMap({ block, size }: TarHeader, stream: StreamReader): Promise<SparseMap> {
  const numbers: number[] = [];
  const mapStart = stream.position;
  for (let [part, { start, flag }] = [block, IN_HEADER]; ; { start, flag } = IN_EXTENSION) {
    // A pair that is not in use is all zeros, and a used one starts with a digit.
    for (let at = start; at < flag && part[at] !== 0; at += 2 * NUMBER_WIDTH)
      numbers.push(numberAt(part, at, NUMBER_WIDTH), numberAt(part, at + NUMBER_WIDTH, NUMBER_WIDTH));
    if (part[flag] === 0) return { fileSize: numberAt(block, FILE_SIZE, NUMBER_WIDTH), numbers, stored: size };
    checkLimit('header', stream.position - mapStart);
    part = await stream.read(BLOCK, 'a sparse map');
  }
}

async function readPaxMap({ name, records, size }: TarHeader, stream: StreamReader): Promise<SparseMap> {
  const values = (...names: string[]): string[] =>
    records.filter(([key]) => names.some((name) => key === `GNU.sparse.${name}`)).map(([, value]) => value);
  const fileSize = decimal(values('size', 'realsize')[0]);
  const [major = '0'] = values('major');
  if (major === '0') {
    const numbers = values('offset', 'numbytes', 'map').flatMap((value) => value.split(',').map(decimal));
    return { fileSize, numbers, stored: size };
  }
  if (major !== '1') throw unsupported(`version ${quote(major)} of the sparse tar format`);

  const mapStart = stream.position;
  const lines: number[] = [];
  for (let rest = ''; lines.length === 0 || lines.length <= 2 * lines[0]!;) {
    checkLimit('header', stream.position - mapStart);
    const texts = (rest + (await stream.read(BLOCK, 'a sparse map')).toString('latin1')).split('\n');
    rest = texts.pop()!;
    lines.push(...texts.map(decimal));
    if (rest.length >= BLOCK) throw invalidMap(name);
  }
  return { fileSize, numbers: lines.slice(1, 1 + 2 * lines[0]!), stored: size - (stream.position - mapStart) };
}

/** The pieces are in order, lie within the file, and are all that is stored. */
function holdsTogether({ fileSize, numbers, stored }: SparseMap): boolean {
  let [end, total] = [0, 0];
  for (let at = 0; at < numbers.length; at += 2) {
    const [offset, length] = [numbers[at]!, numbers[at + 1] ?? NaN];
    if (!(offset >= end)) return false;
    end = offset + length;
    total += length;
  }
  return Number.isSafeInteger(fileSize) && end <= fileSize && total === stored;
}

function invalidMap(name: string): Error {
  return corrupt(`its member ${quote(name)} has an invalid sparse map`);
}

async function* expand({ fileSize, numbers }: SparseMap, stream: StreamReader): AsyncGenerator<Buffer> {
  let position = 0;
  for (let at = 0; at <= numbers.length; at += 2) {
    const [offset = fileSize, length = 0] = numbers.slice(at, at + 2);
    const zeros = Buffer.alloc(Math.min(offset - position, CHUNK_SIZE));
    for (; position < offset; position += CHUNK_SIZE) yield zeros.subarray(0, offset - position);
    yield* stream.chunks(length);
    position = offset + length;
  }
}
