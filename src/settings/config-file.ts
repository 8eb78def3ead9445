import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { UserError } from '../util/errors.js';
import { withAliases } from './resolve.js';
import { describeIssue, settingsSchema } from './schema.js';
import type { Settings } from './settings.js';

/** The words that mean "no value" unless they are in quotes. */
export const NULLS = ['~', 'null'];

/** Parses a config file. Errors name the file and line. Scalars are read as text, so `9.0` equals `"9.0"`. */
export function parseConfig(text: string, name: string): Partial<Settings> {
  const lines = new LineCounter();
  const document = documentOf(text, lines);
  const refusal = (offset: number, message: string): UserError =>
    new UserError(`${name}, line ${Math.max(1, lines.linePos(offset).line)}: ${message}`);

  const [error] = document.errors;
  if (error) throw refusal(error.pos[0], `this is not valid YAML: ${error.message.replace(/\.$/, '')}.`);
  visit(document, {
    Alias(_, node) {
      if (!node.resolve(document)) throw refusal(node.range![0], 'a value that starts with "*" must be in quotes.');
    },
    Scalar(_, node) {
      const isNull = node.type === 'PLAIN' && NULLS.includes(String(node.value));
      node.value = isNull ? '' : String(node.value).trim();
    },
  });

  const given = document.toJS({ maxAliasCount: -1 }) as object;
  const { data, error: invalid } = settingsSchema('file').safeParse(given);
  if (data) return withAliases(data, given);
  // An unknown key is reported first, because it may be a misspelling of a required one.
  const issue = invalid.issues.find(({ code }) => code === 'unrecognized_keys') ?? invalid.issues[0]!;
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]!] : issue.path;
  throw refusal(offsetOf(document.contents, path), describeIssue(issue, 'the file'));
}

export function documentOf(file: string, lineCounter?: LineCounter): Document {
  // No-break spaces become plain spaces, since they come only from text that was copied from a web page.
  const text = file.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  return parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false, logLevel: 'error' });
}

/** Returns the offset in the file of the key or item at a path, or else of the nearest one around it. */
function offsetOf(root: unknown, path: PropertyKey[]): number {
  let [node, offset] = [root, 0];
  for (const part of path) {
    if (isAlias(node)) break;
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === part) : undefined;
    const item = isSeq(node) ? node.items[Number(part)] : undefined;
    const place = pair?.key ?? item;
    if (isNode(place)) [node, offset] = [pair?.value ?? item, place.range![0]];
  }
  return offset;
}
