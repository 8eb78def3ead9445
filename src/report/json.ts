import { stringifyChunked } from '@discoveryjs/json-ext';
import type { Report } from './report.js';

/** In pieces, since a large report may not fit in one string. Each bundle takes one line, which keeps it small. */
export function* renderJson({ files, ...rest }: Report): Generator<string> {
  yield* unclosed(pieces(rest, 2), '\n}');
  yield ',\n  "files": [';
  for (const [index, { bundles, ...file }] of files.entries()) {
    yield `${index > 0 ? ',' : ''}\n    `;
    yield* unclosed(pieces(file), '}');
    yield ',"bundles":[';
    for (const [index, bundle] of bundles.entries()) {
      yield `${index > 0 ? ',' : ''}\n      `;
      yield* pieces(bundle);
    }
    yield ']}';
  }
  yield '\n  ]\n}\n';
}

/** The escape means the same in JSON, and keeps a CI runner from reading a name as a command. */
export function escapeJson(json: string): string {
  return json.replaceAll('##[', '#\\u0023[');
}

function* pieces(value: object, indent?: number): Generator<string> {
  for (const piece of stringifyChunked(value, null, indent)) yield escapeJson(piece);
}

/** An object's text without its `end`, so that more fields can follow. */
function* unclosed(all: Iterable<string>, end: string): Generator<string> {
  let held = '';
  for (const piece of all) {
    held += piece;
    yield held.slice(0, -end.length);
    held = held.slice(-end.length);
  }
}
