/** Uses arithmetic, since `&` wraps at 32 bits. */
export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

/** The text up to the first NUL. The cap keeps a table without NULs from costing its whole size per name. */
export function cString(bytes: Buffer, offset = 0, maxLength = 65_536): string {
  const text = bytes.subarray(offset, offset + maxLength);
  const end = text.indexOf(0);
  return text.toString('utf8', 0, end < 0 ? text.length : end);
}

/** Where the text at `offset` ends: at its NUL, or with the bytes. */
export function cStringEnd(bytes: Buffer, offset: number): number {
  const nul = bytes.indexOf(0, offset);
  return nul < 0 ? Math.max(offset, bytes.length) : nul;
}

/** `magic` is written with one character per byte. */
export function hasMagic(bytes: Buffer, magic: string, offset = 0): boolean {
  for (let i = 0; i < magic.length; i++) if (bytes[offset + i] !== magic.charCodeAt(i)) return false;
  return true;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** For ranges so short that a call of `Buffer.compare` costs more. */
export function sameBytes(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  if (length < 4) {
    for (let at = 0; at < length; at++) if (a.getUint8(aStart + at) !== b.getUint8(bStart + at)) return false;
    return true;
  }
  // The last word may overlap the one before it.
  for (let at = length - 4; at > 0; at -= 4)
    if (a.getInt32(aStart + at, true) !== b.getInt32(bStart + at, true)) return false;
  return a.getInt32(aStart, true) === b.getInt32(bStart, true);
}
