// JSON of any size and layout. The text is cut between the members of a list or object, and JSON.parse reads the runs
// between the cuts, so it alone decides what is valid. Only a member too large for the window is entered and cut again.
import { checkJsonLimit } from './json-limits.js';

const WINDOW = 2 ** 20;

type Container = unknown[] | Record<string, unknown>;

/**
 * Throws a SyntaxError for what is not JSON. `name` is for the error past a limit.
 * `onPart` gets each run of members once, and may change it.
 */
export async function parseJsonStream(
  text: AsyncIterable<string>,
  name: string,
  onPart: (part: Container) => void,
): Promise<unknown> {
  const pieces = text[Symbol.asyncIterator]();
  try {
    return await new Parser(pieces, name, onPart).document();
  } finally {
    await pieces.return?.();
  }
}

class Parser {
  /** What has arrived and is not yet parsed. */
  private text = '';
  private hasEnded = false;
  private readonly seen = { text: 0, values: 0, containers: 0 };

  constructor(
    private readonly pieces: AsyncIterator<string>,
    private readonly name: string,
    private readonly onPart: (part: Container) => void,
  ) {}

  async document(): Promise<unknown> {
    const first = await this.peek();
    const value = first === '{' || first === '[' ? await this.container(1) : JSON.parse(this.take(this.text.length));
    if ((await this.peek()) !== undefined) throw new SyntaxError('Text follows the value');
    return value;
  }

  private async container(depth: number): Promise<Container> {
    const opener = this.take(1);
    const closer = opener === '[' ? ']' : '}';
    // Without a prototype, `__proto__` is a key like any other.
    const whole: Container = opener === '[' ? [] : Object.create(null);
    if ((await this.peek()) === closer) {
      this.take(1);
      return whole;
    }

    let fields = 0;
    for (let separator: string | undefined = ','; separator !== closer; this.take(1)) {
      const next = await this.peek();
      if (separator !== ',' || next === ',' || next === ']' || next === '}')
        throw new SyntaxError('A value is missing');
      const part = await this.members(opener, closer, depth);
      if (Array.isArray(whole)) for (const item of part as unknown[]) whole.push(item);
      else {
        checkJsonLimit('fields', (fields += Object.keys(part).length), this.name);
        Object.assign(whole, part);
      }
      separator = await this.peek();
    }
    return whole;
  }

  /** The members that end within the window, or else the one large member that starts it. */
  private async members(opener: string, closer: string, depth: number): Promise<Container> {
    for (let size = WINDOW; ; size *= 2) {
      await this.fill(size);
      const { end, inner, levels, values, containers } = scan(this.text, size);
      checkJsonLimit('depth', depth + levels, this.name);
      this.count('values', values);
      this.count('containers', containers);
      if (end >= 0) {
        const part = JSON.parse(opener + this.take(end) + closer) as Container;
        this.onPart(part);
        return part;
      }
      if (inner >= 0) {
        // A stand-in for the value lets JSON.parse read the key, and refuse whatever else lies before the bracket.
        const [key] = Object.keys(JSON.parse(`${opener}${this.take(inner)}[]${closer}`) as Container);
        const value = await this.container(depth + 1);
        return opener === '[' ? [value] : { [key!]: value };
      }
      if (this.hasEnded && this.text.length <= size) throw new SyntaxError('The text is cut short');
      checkJsonLimit('value', size + 1, this.name);
    }
  }

  private count(limit: keyof Parser['seen'], more: number): void {
    checkJsonLimit(limit, (this.seen[limit] += more), this.name);
  }

  /** Drops white space, and gives the character after it. */
  private async peek(): Promise<string | undefined> {
    for (;;) {
      this.take(/^[ \t\r\n]*/.exec(this.text)![0].length);
      if (this.text !== '' || this.hasEnded) return this.text[0];
      await this.fill(WINDOW);
    }
  }

  private take(length: number): string {
    const taken = this.text.slice(0, length);
    this.text = this.text.slice(length);
    return taken;
  }

  private async fill(size: number): Promise<void> {
    while (this.text.length < size && !this.hasEnded) {
      const next = await this.pieces.next();
      if (next.done) this.hasEnded = true;
      else {
        this.count('text', next.value.length);
        this.text += next.value;
      }
    }
  }
}

interface Run {
  /** The comma or bracket after the last whole member, or -1. */
  end: number;
  /** Where the first list or object opens, or -1. */
  inner: number;
  /** How deep the members go. */
  levels: number;
  /** What lies before `end`, or else the one member that is to be entered. */
  values: number;
  containers: number;
}

const [QUOTE, BACKSLASH, COMMA, OPENER, CLOSER] = [0x22, 0x5c, 0x2c, 0x7b, 0x7d];
/** Turns a square bracket into a curly one. */
const CURLY = 0x20;

/** Looks at up to `size` characters that start with a member of a list or object. */
function scan(text: string, size: number): Run {
  const run: Run = { end: -1, inner: -1, levels: 0, values: 1, containers: 1 };
  const limit = Math.min(size, text.length);
  let [level, commas, containers] = [0, 0, 0];
  for (let at = 0; at < limit; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at, limit);
    else if ((code | CURLY) === OPENER) {
      if (containers++ === 0) run.inner = at;
      run.levels = Math.max(run.levels, ++level);
    } else if (code === COMMA || (code | CURLY) === CLOSER) {
      if (level === 0) {
        run.end = at;
        run.values = 1 + commas + containers;
        run.containers = containers;
      }
      if (code === COMMA) commas++;
      else if (level-- === 0) break;
    }
  }
  return run;
}

/** The closing quote, or `limit` if it has not come yet. Names are long, and `indexOf` is far quicker than a loop. */
function endOfString(text: string, start: number, limit: number): number {
  for (let at = start; (at = text.indexOf('"', at + 1)) >= 0;) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return limit;
}
