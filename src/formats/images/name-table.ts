import { cStringEnd, sameBytes, viewOf } from '../../bytes/fields.js';
import { checkLimit } from '../../bytes/format-error.js';

/**
 * Numbers the names of one bundle's kernels and functions by their bytes.
 * Each name is hundreds of bytes long and occurs twice in every image, so making and hashing a string each time would
 * be a third of the work of reading a code object. Here a name becomes a string once, and only if it is a kernel's.
 */
export class NameTable {
  private pool = Buffer.allocUnsafe(1024);
  private poolView = viewOf(this.pool);
  /** Where each name starts in the pool, and then where the last one ends. */
  private readonly starts = [0];
  private readonly byHash = new Map<number, number>();
  /** The names whose hash was taken, so that a file full of such names costs no more than strings would. */
  private readonly byText = new Map<string, number>();
  private input: Buffer = this.pool;
  private inputView = this.poolView;
  /** Notes and symbols list their names in one order in every image, so the next is nearly always known. */
  private expected = 0;

  get count(): number {
    return this.starts.length - 1;
  }

  idOf(bytes: Buffer, start = 0, end = bytes.length): number {
    const id = this.isExpected(bytes, start, end) ? this.expected : this.lookUp(start, end);
    this.expected = id + 1;
    return id;
  }

  /** For a name in a string table, which ends at a NUL or with the table. The expected name spares the search. */
  idAt(bytes: Buffer, start: number): number {
    const end = start + this.lengthOf(this.expected);
    if (bytes[end] === 0 && this.isExpected(bytes, start, end)) return this.expected++;
    return this.idOf(bytes, start, cStringEnd(bytes, start));
  }

  lengthOf(id: number): number {
    return id < this.count ? this.starts[id + 1]! - this.starts[id]! : 0;
  }

  textOf(id: number): string {
    return this.pool.toString('utf8', this.starts[id], this.starts[id + 1]);
  }

  private isExpected(bytes: Buffer, start: number, end: number): boolean {
    if (bytes !== this.input) this.inputView = viewOf((this.input = bytes));
    return this.expected < this.count && this.equals(this.expected, start, end);
  }

  private lookUp(start: number, end: number): number {
    // A kernel's descriptor nearly always follows the kernel, and has its name.
    if (this.expected > 0 && this.equals(this.expected - 1, start, end)) return this.expected - 1;
    const hash = hashOf(this.inputView, start, end);
    const known = this.byHash.get(hash);
    if (known === undefined) return this.add(this.byHash, hash, start, end);
    if (this.equals(known, start, end)) return known;
    const text = this.input.toString('latin1', start, end);
    return this.byText.get(text) ?? this.add(this.byText, text, start, end);
  }

  private add<Key>(index: Map<Key, number>, key: Key, start: number, end: number): number {
    const id = this.count;
    const used = this.starts[id]!;
    const needed = used + end - start;
    if (needed > this.pool.length) {
      checkLimit('table', needed);
      const larger = Buffer.allocUnsafe(4 * needed);
      this.pool.copy(larger, 0, 0, used);
      this.poolView = viewOf((this.pool = larger));
    }
    if (end > start) this.input.copy(this.pool, used, start, end);
    this.starts.push(needed);
    index.set(key, id);
    return id;
  }

  private equals(id: number, start: number, end: number): boolean {
    const length = end - start;
    return this.lengthOf(id) === length && sameBytes(this.poolView, this.starts[id]!, this.inputView, start, length);
  }
}

/** Four bytes at a step. 30 bits are kept, which V8 stores without a box. */
function hashOf(view: DataView, start: number, end: number): number {
  if (end - start < 4) return end - start;
  let hash = view.getInt32(end - 4, true) + end - start;
  for (let at = start; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash >>> 2;
}
