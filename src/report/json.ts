import type { Report } from './report.js';

/** In pieces, since a large report may not fit in one string. Each bundle takes one line, which keeps it small. */
export function* renderJson({ files, ...rest }: Report): Generator<string> {
  yield `${json(rest, 2).slice(0, -'\n}'.length)},\n  "files": [`;
  for (const [index, { bundles, ...file }] of files.entries()) {
    yield `${index > 0 ? ',' : ''}\n    ${json(file).slice(0, -1)},"bundles":[`;
    for (const [index, bundle] of bundles.entries()) yield `${index > 0 ? ',' : ''}\n      ${json(bundle)}`;
    yield ']}';
  }
  yield '\n  ]\n}\n';
}

/** The escape means the same in JSON, and keeps a CI runner from reading a name as a command. */
export function json(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replaceAll('##[', '#\\u0023[');
}
