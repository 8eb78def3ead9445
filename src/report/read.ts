import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { parseJsonStream } from './json-stream.js';
import { notJson } from './refusals.js';
import type { Report } from './report.js';
import { shareStrings } from '../util/share-strings.js';
import { validateReport } from './validate.js';

const LONGEST_BOM = 3;

/** Like `parseReport`, for a report too large for one string. An error of `chunks` is passed on as it is. */
export async function readReport(chunks: AsyncIterable<Uint8Array>, name: string): Promise<Report> {
  try {
    return validateReport(await parseJsonStream(textOf(chunks), name, shareStrings), name);
  } catch (error) {
    throw error instanceof SyntaxError ? notJson(name) : error;
  }
}

/** UTF-8, or what a byte order mark announces, as PowerShell's `>` writes one. */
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
