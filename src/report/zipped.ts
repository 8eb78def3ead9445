// GitHub hands an artifact over as a zip. The Action's holds report.json beside leg.json; one that a workflow uploads by
// itself holds a JSON file of any name.
import { crc32 } from 'node:zlib';
import type { Entry, ZipFile } from 'yauzl';
import type { ByteSource } from '../bytes/source.js';
import { UserError } from '../util/errors.js';
import { listOf } from '../util/words.js';
import { checkJsonLimit } from './json-limits.js';

/** A zip with more entries is no download of reports. The tail has room for the directory of as many. */
const MAX_ENTRIES = 2000;
const TAIL_SIZE = 2 ** 20;
const DIRECTORY_ENTRY = { magic: 'PK\x01\x02', nameLength: 28, size: 46 };
const LOCAL_HEADER = { nameLength: 26, size: 30 };

/** A wheel may have a report.json among its files, and is a build all the same. */
export function holdsReports(zip: ByteSource): boolean {
  const files = namesIn(zip).filter(isFile);
  const hasNoBuild = files.length < MAX_ENTRIES && files.every((name) => /\.(json|html|md|txt|xml)$/.test(name));
  return (hasNoBuild && files.some((name) => name.endsWith('.json'))) || storedReports(files).length > 1;
}

export async function* unzipReport(path: string): AsyncGenerator<Buffer> {
  const { openPromise } = (await import('yauzl')).default;
  let zip: ZipFile | undefined;
  try {
    zip = await openPromise(path, { autoClose: false });
    const entry = await findReport(zip, path);
    checkJsonLimit('text', entry.uncompressedSize, path);
    let checksum = 0;
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw damaged(path);
  } catch (error) {
    throw error instanceof UserError ? error : damaged(path);
  } finally {
    zip?.close();
  }
}

async function findReport(zip: ZipFile, path: string): Promise<Entry> {
  const entries = new Map<string, Entry>();
  if (zip.entryCount <= MAX_ENTRIES) for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
  const files = [...entries.keys()].filter(isFile);
  const stored = storedReports(files);
  const found = stored.length > 0 ? stored : files.filter((name) => /(?<!(^|\/)leg)\.json$/.test(name));
  if (found.length === 1) return entries.get(found[0]!)!;
  throw new UserError(
    found.length === 0
      ? `${path} is a zip with no fatcheck report in it. To compare two builds, use "fatcheck diff".`
      : `${path} holds several reports or other JSON files: ${listOf(found, 3)}. Unzip it and name the report that is meant.`,
  );
}

/** Each report.json that has a leg.json beside it. */
function storedReports(names: string[]): string[] {
  const all = new Set(names);
  return names.filter((name) => /(^|\/)report\.json$/.test(name) && all.has(name.replace(/report\.json$/, 'leg.json')));
}

/** Enough to tell reports from a build without waiting, which yauzl cannot do. A cut zip still has its first name. */
function namesIn(zip: ByteSource): string[] {
  const nameAt = (bytes: Buffer, at: number, { nameLength, size }: typeof LOCAL_HEADER): string =>
    bytes.toString('utf8', at + size, at + size + bytes.readUInt16LE(at + nameLength));
  const tail = zip.peek(Math.max(0, zip.size - TAIL_SIZE), TAIL_SIZE);
  const names: string[] = [];
  for (let at = -1; names.length < 2 * MAX_ENTRIES && (at = tail.indexOf(DIRECTORY_ENTRY.magic, at + 1)) >= 0;) {
    // The magic can also turn up in compressed data, where the high byte of the method is seldom zero.
    if (at + DIRECTORY_ENTRY.size <= tail.length && tail[at + 11] === 0) names.push(nameAt(tail, at, DIRECTORY_ENTRY));
  }
  if (names.length > 0) return names;
  return [nameAt(zip.peek(0, 1024), 0, LOCAL_HEADER)].filter((name) => /(^|\/)(report|leg)\.json$/.test(name));
}

/** macOS adds a folder of its own when it zips. */
function isFile(name: string): boolean {
  return !name.endsWith('/') && !name.startsWith('__MACOSX/');
}

function damaged(path: string): UserError {
  return new UserError(`Cannot read ${path}: it is not an intact zip file. Fetch it again.`);
}
