import type { Report } from '../model/report.js';

/** In pieces, since a large report may not fit in one string. Lists of plain values take one line each. */
export function* renderJson({ files, ...rest }: Report): Generator<string> {
  yield `${format(rest, '').slice(0, -2)},\n  "files": [`;
  for (const [index, file] of files.entries()) yield `${index > 0 ? ',' : ''}\n    ${format(file, '    ')}`;
  yield '\n  ]\n}\n';
}

function format(value: unknown, indent: string): string {
  const isPlain = (each: unknown): boolean => typeof each !== 'object' || each === null;
  if (isPlain(value) || (Array.isArray(value) && value.every(isPlain))) {
    // The same text as JSON, which a CI runner does not read as a command.
    return JSON.stringify(value).replaceAll('##[', '#\\u0023[');
  }
  const inner = `${indent}  `;
  if (Array.isArray(value)) return `[\n${value.map((item) => inner + format(item, inner)).join(',\n')}\n${indent}]`;
  const fields = Object.entries(value as object).filter(([, each]) => each !== undefined);
  return `{\n${fields.map(([key, each]) => `${inner}"${key}": ${format(each, inner)}`).join(',\n')}\n${indent}}`;
}
