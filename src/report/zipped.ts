// Reads a report from the zip in which GitHub hands over an artifact. The Action's own zip holds report.json beside
// leg.json. A zip that a workflow uploads by itself holds a JSON file of any name.
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { UserError } from '../util/errors.js';
import { listOf } from '../util/words.js';
import { checkJsonLimit } from './json-limits.js';

/** A zip with more entries than this is taken for a build. */
const MAX_ENTRIES = 2000;
const FIRST_NAME_OFFSET = 30;

/** Whether a zip holds reports, and is not a build that happens to have a JSON file. `head` is the start of the file. */
export async function holdsReports(path: string, head: Buffer): Promise<boolean> {
  try {
    const zip = await yauzl.openPromise(path, { autoClose: false });
    const files = [...(await filesIn(zip).finally(() => zip.close())).keys()];
    const hasNoBuild = files.every((name) => /\.(json|html|md|txt|xml)$/.test(name));
    return (hasNoBuild && files.some((name) => name.endsWith('.json'))) || storedReports(files).length > 1;
  } catch {
    // A truncated download has no directory, but still starts with the name of its first file.
    return /^([\w./-]*\/)?(report|leg)\.json/.test(head.toString('latin1', FIRST_NAME_OFFSET));
  }
}

export async function* unzipReport(path: string, name: string): AsyncGenerator<Buffer> {
  let zip: ZipFile | undefined;
  try {
    zip = await yauzl.openPromise(path, { autoClose: false });
    const entry = findReport(await filesIn(zip), name);
    checkJsonLimit('text', entry.uncompressedSize, name);
    let checksum = 0;
    for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw damaged(name);
  } catch (error) {
    throw error instanceof UserError ? error : damaged(name);
  } finally {
    zip?.close();
  }
}

/** Lists a zip's files, without what macOS adds when it zips. */
async function filesIn(zip: ZipFile): Promise<Map<string, Entry>> {
  const files = new Map<string, Entry>();
  for await (const entry of zip.entryCount <= MAX_ENTRIES ? zip.eachEntry() : []) {
    if (!/\/$|^__MACOSX\//.test(entry.fileName)) files.set(entry.fileName, entry);
  }
  return files;
}

function findReport(files: Map<string, Entry>, path: string): Entry {
  const names = [...files.keys()];
  const stored = storedReports(names);
  const found = stored.length > 0 ? stored : names.filter((name) => /(?<!(^|\/)leg)\.json$/.test(name));
  if (found.length === 1) return files.get(found[0]!)!;
  throw new UserError(
    found.length === 0
      ? `${path} is a zip with no fatcheck report in it. To compare two builds, use "fatcheck diff".`
      : `${path} holds several reports or other JSON files: ${listOf(found, 3)}. Unzip it and name the report that is meant.`,
  );
}

/** Returns each report.json that has a leg.json beside it. */
function storedReports(names: string[]): string[] {
  const all = new Set(names);
  return names.filter((name) => /(^|\/)report\.json$/.test(name) && all.has(name.replace(/report\.json$/, 'leg.json')));
}

function damaged(path: string): UserError {
  return new UserError(`Cannot read ${path}: it is not an intact zip file. Fetch it again.`);
}
