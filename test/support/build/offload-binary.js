import { alignUp, concat, layOut, padded, stringTable, u16, u32, u64, hex } from './bytes.js';

/**
 * An OffloadBinary of `{ arch, image, triple, imageKind, offloadKind, flags }` entries. Version 1 holds only one.
 * The layout is the header, the entries, their string records, the strings and the images.
 */
export function offloadBinary(entries, { version = 1 } = {}) {
  const recordSize = version === 1 ? 16 : 24;
  const recordsAt = 32 + 40 * entries.length;
  const stringsAt = recordsAt + 2 * recordSize * entries.length;
  const texts = entries.flatMap(({ triple = 'amdgcn-amd-amdhsa', arch }) => ['triple', triple, 'arch', arch]);
  const strings = stringTable(texts);
  const images = layOut(
    entries.map(({ image }) => image),
    8,
    stringsAt + strings.bytes.length,
  );
  const record = (key) => [
    [key, key + 1].map((i) => u64(stringsAt + strings.offsets[i])),
    version === 1 ? '' : u64(texts[key + 1].length),
  ];
  const totalSize = alignUp(stringsAt + strings.bytes.length + images.bytes.length, 8);
  return padded(
    concat(
      [hex('10ff10ad'), u32(version), [totalSize, 32, version === 1 ? 40 : entries.length].map(u64)],
      entries.map(({ image, imageKind = 1, offloadKind = 1, flags = 0 }, i) => [
        [u16(imageKind), u16(offloadKind), u32(flags)],
        [recordsAt + 2 * recordSize * i, 2, images.offsets[i], image.length].map(u64),
      ]),
      entries.map((_, i) => [record(4 * i), record(4 * i + 2)]),
      strings.bytes,
      images.bytes,
    ),
    8,
  );
}
