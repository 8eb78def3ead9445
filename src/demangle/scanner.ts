/** A position in a mangled name. It only moves forward, so reading takes time in proportion to the length. */
export class Scanner {
  private offset = 0;

  constructor(private readonly text: string) {}

  peek(length = 1): string {
    return this.text.slice(this.offset, this.offset + length);
  }

  eat(code: string): boolean {
    const found = this.text.startsWith(code, this.offset);
    if (found) this.offset += code.length;
    return found;
  }

  expect(code: string): void {
    if (!this.eat(code)) this.fail();
  }

  /** `pattern` must be sticky. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (match) this.offset = pattern.lastIndex;
    return match;
  }

  /** Consumes a code of `table`, if one is next. */
  lookUp<T>(table: ReadonlyMap<string, T>, length: number): T | undefined {
    const value = table.get(this.peek(length));
    if (value !== undefined) this.offset += length;
    return value;
  }

  /** A length, then that many characters. */
  identifier(): string {
    const length = Number((this.match(/[1-9]\d*/y) ?? this.fail())[0]);
    const name = this.peek(length);
    if (name.length < length) this.fail();
    this.offset += length;
    return name.startsWith('_GLOBAL__N') ? '(anonymous namespace)' : name;
  }

  /** Reads items up to and including the `E` that closes them. */
  untilEnd<T>(read: () => T): T[] {
    const items: T[] = [];
    while (!this.eat('E')) items.push(read());
    return items;
  }

  fail(): never {
    throw new SyntaxError(`unknown mangling at ${this.offset}`);
  }
}
