import { stringifyChunked } from '@discoveryjs/json-ext';
import type { Report } from './report.js';

/** Yields a report's JSON in pieces, since it may not fit in one string. Each bundle takes one line, to save space. */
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

/** Escapes `##[`, which a CI runner would read as a command. The JSON still means the same. */
export function escapeJson(json: string): string {
  return json.replaceAll('##[', '#\\u0023[');
}

function* pieces(value: object, indent?: number): Generator<string> {
  for (const piece of stringifyChunked(value, null, indent)) yield escapeJson(piece);
}

/** Yields an object's text without its `end`, so that more fields can follow. */
function* unclosed(all: Iterable<string>, end: string): Generator<string> {
  let held = '';
  for (const piece of all) {
    held += piece;
    yield held.slice(0, -end.length);
    held = held.slice(-end.length);
  }
}
