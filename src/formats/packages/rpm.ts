// An rpm is a 96-byte lead, a signature header padded to 8, the main header, and a compressed cpio archive.
// A header, big-endian:  magic[8]  count:u32  dataSize:u32  count × (tag type offset count: u32 each)  data
import { alignUp, cString, hasMagic } from '../../bytes/fields.js';
import { corrupt, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { createHash } from '../../util/hash.js';
import { type Format, HEAD_SIZE } from '../format.js';
import { compressed, decompress } from './compressed.js';
import { cpio, enterCpio } from './cpio.js';

const LEAD_SIZE = 96;
const TAG_PAYLOAD_DIGEST = 5092;

export const rpm: Format = {
  kind: 'package',
  matches: (head) => hasMagic(head, '\xed\xab\xee\xdb'),
  async read(source, file) {
    const signature = readHeader(source, LEAD_SIZE);
    const header = readHeader(source, alignUp(signature.end, 8));
    const payload = source.slice(header.end);
    verify(payload, header.string(TAG_PAYLOAD_DIGEST));

    const head = payload.peek(0, HEAD_SIZE);
    if (hasMagic(head, '0707')) return cpio.read(payload, file);
    if (compressed.matches(head, ''))
      return decompress(
        payload,
        file,
        () => true,
        ({ stream, again }) => enterCpio(file, stream, again),
      );
    throw payload.size < 10
      ? corrupt('it is cut short')
      : unsupported('an rpm payload other than gzip, bzip2, xz or zstd');
  },
};

function readHeader(source: ByteSource, start: number): { end: number; string(tag: number): string | undefined } {
  const intro = source.read(start, 16, 'an rpm header');
  if (!hasMagic(intro, '\x8e\xad\xe8')) throw corrupt('an rpm header in it is invalid');
  const tags = source.read(start + 16, 16 * intro.readUInt32BE(8), 'an rpm header');
  const data = source.slice(start + 16 + tags.length, intro.readUInt32BE(12), 'an rpm header');
  return {
    end: start + 16 + tags.length + data.size,
    string(tag) {
      for (let at = 0; at < tags.length; at += 16) {
        if (tags.readUInt32BE(at) === tag) return cString(data.peek(tags.readUInt32BE(at + 8), 256));
      }
      return undefined;
    },
  };
}

/** rpm's zstd frames have no checksum, so this SHA-256 is the only one. Packages from before rpm 4.14 lack it. */
function verify(payload: ByteSource, declared: string | undefined): void {
  if (declared === undefined || !/^[\da-f]{64}$/.test(declared)) return;
  const hash = createHash('sha256');
  for (const chunk of payload.chunks()) hash.update(chunk);
  const measured = hash.digest('hex');
  if (measured !== declared) throw corrupt('its payload is cut short or fails its checksum', declared, measured);
}
