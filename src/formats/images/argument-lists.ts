// Argument lists are most of a metadata note, and a library has few different ones. Recognising one that was parsed
// before is several times quicker than parsing it again.
import { viewOf } from '../../bytes/fields.js';

const SLOTS = 32;
const SLOT_SIZE = 8192;
const WORD = 4;

const copies = Buffer.allocUnsafeSlow(SLOTS * SLOT_SIZE);
const copiesView = viewOf(copies);
const lengths = new Int32Array(SLOTS);
let lastFound = 0;
let oldest = 0;

/** The length of the remembered list that starts at `start`, or 0 if it is none of them. `view` is on `bytes`. */
export function knownListLength(bytes: Buffer, view: DataView, start: number): number {
  const room = bytes.length - start;
  for (let tried = 0; tried < SLOTS; tried++) {
    const slot = (lastFound + tried) % SLOTS;
    const length = lengths[slot]!;
    if (length === 0 || length > room) continue;
    const own = slot * SLOT_SIZE;
    // Lists start alike, so the end tells them apart sooner.
    if (copiesView.getInt32(own + length - WORD) !== view.getInt32(start + length - WORD)) continue;
    if (copies.compare(bytes, start, start + length, own, own + length) !== 0) continue;
    lastFound = slot;
    return length;
  }
  return 0;
}

/** The bytes must be one whole, valid value. */
export function rememberList(bytes: Buffer, start: number, end: number): void {
  if (end - start < WORD || end - start > SLOT_SIZE) return;
  lastFound = oldest = (oldest + 1) % SLOTS;
  lengths[oldest] = bytes.copy(copies, oldest * SLOT_SIZE, start, end);
}
