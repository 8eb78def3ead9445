import { type OnChunk, parseChunked } from '@discoveryjs/json-ext';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { shareStrings } from '../util/share-strings.js';
import { countOf } from '../util/words.js';
import { checkJsonLimit } from './json-limits.js';
import type { Report } from './report.js';
import { explainSyntaxError, validateReport } from './validate.js';

const LONGEST_BOM = 3;

/** Reads a report from a stream, since it may be too large for one string. An error of the stream is passed on. */
export async function readReport(chunks: AsyncIterable<Uint8Array>, name: string): Promise<Report> {
  const seen = { text: 0, values: 0, containers: 0, files: 0 };
  const onChunk: OnChunk = (_, chunk, pending, { currentRootValue: root }) => {
    const text = chunk ?? '';
    checkJsonLimit('text', (seen.text += text.length), name);
    checkJsonLimit('value', pending?.length ?? 0, name);
    // Commas and brackets inside strings are counted too, which errs on the safe side.
    checkJsonLimit('values', (seen.values += countOf(',', text)), name);
    checkJsonLimit('containers', (seen.containers += countOf('[', text) + countOf('{', text)), name);
    checkOpenParts(root, name);
    const files: unknown = root?.files;
    while (Array.isArray(files) && seen.files < files.length - 1) shareStrings(files[seen.files++]);
  };
  try {
    const report = validateReport(await parseChunked(textOf(chunks), { onChunk }), name);
    shareStrings(report.files.slice(seen.files));
    return report;
  } catch (error) {
    throw explainSyntaxError(error, name);
  }
}

/** Checks the lists and objects that are still being read, the last of each level. Only they can outgrow a chunk. */
function checkOpenParts(root: unknown, name: string): void {
  for (let part = root, depth = 1; typeof part === 'object' && part !== null; depth++) {
    checkJsonLimit('depth', depth, name);
    const members: unknown[] = Array.isArray(part) ? part : Object.values(part);
    if (!Array.isArray(part)) checkJsonLimit('fields', members.length, name);
    part = members.at(-1);
  }
}

/** Decodes UTF-8, or what a byte order mark announces. PowerShell's `>` writes UTF-16 with one. */
async function* textOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let start: Uint8Array = new Uint8Array();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of chunks) {
    if (decoder) yield decoder.decode(chunk, { stream: true });
    else if ((start = Buffer.concat([start, chunk])).length >= LONGEST_BOM) {
      decoder = new TextDecoder(getBOMEncoding(start) ?? 'utf-8');
      yield decoder.decode(start, { stream: true });
    }
  }
  yield decoder?.decode() ?? new TextDecoder().decode(start);
}
