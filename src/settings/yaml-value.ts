import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { UserError } from '../util/errors.js';
import { listOf, shorten, suggestion } from '../util/words.js';
import type { Value } from './value.js';

interface Source {
  name: string;
  document: Document;
  lines: LineCounter;
}

/** A place in a YAML file, whose errors name the file and line. Every scalar is text, so `9.0` and `"9.0"` are the same. */
export class YamlValue implements Value {
  private readonly node: unknown;

  private constructor(
    private readonly source: Source,
    node: unknown,
    private readonly offset: number,
    /** The key that it is under. */
    readonly label: string,
  ) {
    this.node = isAlias(node) ? node.resolve(source.document) : node;
    if (isAlias(node) && !this.node) this.fail(`${label}: a value that starts with "*" must be in quotes.`);
  }

  static parse(file: string, name: string): YamlValue {
    // A no-break space comes with text that is copied from a web page, and is never meant.
    const text = file.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
    const lines = new LineCounter();
    const document = parseDocument(text, { schema: 'failsafe', lineCounter: lines, prettyErrors: false });
    const source = { name, document, lines };
    const [error] = document.errors;
    if (error)
      new YamlValue(source, null, error.pos[0], '').fail(
        `this is not valid YAML: ${error.message.replace(/\.$/, '')}.`,
      );
    return new YamlValue(source, document.contents, 0, 'the file');
  }

  isEmpty(): boolean {
    const { node } = this;
    return !node || (isScalar(node) && node.type === 'PLAIN' && ['', '~', 'null'].includes(String(node.value)));
  }

  /** Any other key is an error. */
  fields<Key extends string>(names: Partial<Record<Key, string>>): Partial<Record<Key, YamlValue>> {
    const keys = Object.values<string | undefined>(names).filter((key) => key !== undefined);
    if (this.isEmpty()) return {};
    if (!isMap(this.node)) return this.fail(`${this.label} must hold "key: value" lines.`);
    const fields: Partial<Record<Key, YamlValue>> = {};
    for (const { key, value } of this.node.items) {
      const name = this.child(key, 'a key').text();
      const known = (Object.keys(names) as Key[]).find((each) => names[each] === name);
      if (!known)
        this.child(key, name).fail(
          `unknown key "${shorten(name, 80)}".${suggestion(name, keys) || ` Known are ${listOf(keys)}.`}`,
        );
      else fields[known] = this.child(value, name, key);
    }
    return fields;
  }

  items(): YamlValue[] {
    if (this.isEmpty()) return [];
    return isSeq(this.node) ? this.node.items.map((item) => this.child(item, this.label)) : [this];
  }

  text(): string {
    if (this.isEmpty()) return '';
    return isScalar(this.node) ? String(this.node.value).trim() : this.fail(`${this.label} must be a single value.`);
  }

  as<T>(parse: (text: string, label: string) => T, text = this.text()): T {
    try {
      return parse(text, this.label);
    } catch (error) {
      if (error instanceof UserError) this.fail(error.message);
      throw error;
    }
  }

  fail(message: string): never {
    throw new UserError(
      `${this.source.name}, line ${Math.max(1, this.source.lines.linePos(this.offset).line)}: ${message}`,
    );
  }

  private child(node: unknown, label: string, placedAt = node): YamlValue {
    return new YamlValue(this.source, node, (isNode(placedAt) ? placedAt.range?.[0] : undefined) ?? this.offset, label);
  }
}
