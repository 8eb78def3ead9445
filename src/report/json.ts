import type { Report } from './report.js';

/** Roughly the characters that are turned into one string at a time. */
const PIECE_SIZE = 2 ** 20;

/** In pieces, since a large report may not fit in one string. Each bundle takes one line, which keeps it small. */
export function* renderJson({ files, ...rest }: Report): Generator<string> {
  yield '{';
  yield* members(rest, '\n  ');
  yield ',\n  "files": [';
  for (const [index, { bundles, ...file }] of files.entries()) {
    yield `${index > 0 ? ',' : ''}\n    {`;
    yield* members(file, '');
    yield ',"bundles":[';
    for (const [index, bundle] of bundles.entries()) {
      yield `${index > 0 ? ',' : ''}\n      `;
      yield* pieces(bundle, '');
    }
    yield ']}';
  }
  yield '\n  ]\n}\n';
}

/** The escape means the same in JSON, and keeps a CI runner from reading a name as a command. */
export function json(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replaceAll('##[', '#\\u0023[');
}

/** What `json` gives. `line` is the line break and indent that the value stands at, or nothing for no layout. */
function* pieces(value: unknown, line: string): Generator<string> {
  if (typeof value !== 'object' || value === null || weigh(value) <= PIECE_SIZE) return yield whole(value, line);
  yield Array.isArray(value) ? '[' : '{';
  yield* members(value, line && `${line}  `);
  yield line + (Array.isArray(value) ? ']' : '}');
}

/** What lies between the brackets. */
function* members(container: object, line: string): Generator<string> {
  if (Array.isArray(container)) return yield* items(container, line);
  const fields = Object.entries(container).filter(([, value]) => value !== undefined);
  for (const [index, [key, value]] of fields.entries()) {
    yield `${index > 0 ? ',' : ''}${line}${json(key)}:${line && ' '}`;
    yield* pieces(value, line);
  }
}

/** Small items go many to a piece, since a column can have millions. */
function* items(list: unknown[], line: string): Generator<string> {
  const outer = line.slice(0, -'  '.length);
  for (let start = 0, end = 0; start < list.length; start = end) {
    let weight = weigh(list[end++]);
    while (end < list.length && (weight += weigh(list[end])) <= PIECE_SIZE) end++;
    if (start > 0) yield ',';
    if (end - start > 1) yield whole(list.slice(start, end), outer).slice(1, -outer.length - 1);
    else {
      yield line;
      yield* pieces(list[start], line);
    }
  }
}

function whole(value: unknown, line: string): string {
  return line ? json(value, 2).replaceAll('\n', line) : json(value);
}

/** An estimate of the characters that a value takes. It stops counting past one piece. */
function weigh(value: unknown): number {
  if (typeof value === 'string') return value.length + 8;
  if (typeof value !== 'object' || value === null) return 8;
  if (Array.isArray(value) && typeof value[0] === 'number') return 8 * value.length;
  let weight = 8;
  for (const each of Array.isArray(value) ? value : Object.values(value)) {
    if ((weight += weigh(each)) > PIECE_SIZE) break;
  }
  return weight;
}
