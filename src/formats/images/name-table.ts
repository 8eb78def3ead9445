import { checkLimit } from '../../bytes/format-error.js';

const MAX_KEPT = 16 * 2 ** 20;

let spare: Buffer | undefined;

/**
 * Numbers the names of one bundle's kernels and functions by their bytes.
 * Each name is hundreds of bytes long and occurs twice in every image, so making and hashing a string each time would
 * be a third of the work of reading a code object. Here a name becomes a string once, and only if it is a kernel's.
 */
export class NameTable {
  private pool = spare ?? Buffer.allocUnsafe(1024);
  private poolView = viewOf(this.pool);
  /** Where each name starts in the pool, and then where the last one ends. */
  private readonly starts = [0];
  private readonly byHash = new Map<number, number>();
  /** The names whose hash was taken, so that a file full of such names costs no more than strings would. */
  private readonly byText = new Map<string, number>();
  private input: Buffer = this.pool;
  private inputView = this.poolView;

  constructor() {
    spare = undefined;
  }

  idOf(bytes: Buffer, start = 0, end = bytes.length): number {
    if (bytes !== this.input) [this.input, this.inputView] = [bytes, viewOf(bytes)];
    const hash = hashOf(this.inputView, start, end);
    const known = this.byHash.get(hash);
    if (known === undefined) return this.add(this.byHash, hash, start, end);
    if (this.equals(known, start, end)) return known;
    const text = bytes.toString('latin1', start, end);
    return this.byText.get(text) ?? this.add(this.byText, text, start, end);
  }

  textOf(id: number): string {
    return this.pool.toString('utf8', this.starts[id], this.starts[id + 1]);
  }

  /** Lets the next table have its memory. This one must not be used again. */
  close(): void {
    if (this.pool.length <= MAX_KEPT) spare = this.pool;
  }

  private add<Key>(index: Map<Key, number>, key: Key, start: number, end: number): number {
    const id = this.starts.length - 1;
    const used = this.starts[id]!;
    const needed = used + end - start;
    if (needed > this.pool.length) {
      checkLimit('table', needed);
      const larger = Buffer.allocUnsafe(4 * needed);
      this.pool.copy(larger, 0, 0, used);
      [this.pool, this.poolView] = [larger, viewOf(larger)];
    }
    if (end > start) this.input.copy(this.pool, used, start, end);
    this.starts.push(needed);
    index.set(key, id);
    return id;
  }

  private equals(id: number, start: number, end: number): boolean {
    const { poolView, inputView } = this;
    let own = this.starts[id]!;
    if (this.starts[id + 1]! - own !== end - start) return false;
    let at = start;
    for (; at + 4 <= end; at += 4, own += 4)
      if (poolView.getInt32(own, true) !== inputView.getInt32(at, true)) return false;
    for (; at < end; at++, own++) if (poolView.getUint8(own) !== inputView.getUint8(at)) return false;
    return true;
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

function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
