import { alignUp, concat, padded, stringTable, u16, u32, u64, zeros } from './bytes.js';

const IMAGE_BASE = 0x180000000;
const HEADERS_SIZE = 1024;

/**
 * A PE32+ DLL. A section is `{ name, data, virtualSize }`; `data` may be a function, as for `elf`.
 * `imports` is `{ library, names, delayed }`.
 */
export function pe(own, { imports } = {}) {
  const sections = imports ? [...own, importSection(imports)] : own;
  const contentOf = ({ data }, addressOf) => concat(typeof data === 'function' ? data({ addressOf }) : data);
  let [offset, address] = [HEADERS_SIZE, 4096];
  const placed = sections.map((section) => {
    const { length } = contentOf(section, () => 0);
    const place = { virtualSize: length, ...section, offset, address, rawSize: alignUp(length, 512) };
    offset += place.rawSize;
    address += alignUp(place.virtualSize, 4096);
    return place;
  });
  const addressOf = (name) => IMAGE_BASE + placed.find((section) => section.name === name).address;

  const directories = Array.from({ length: 16 }, (_, i) =>
    u64(imports && i === (imports.delayed ? 13 : 1) ? addressOf('.idata') - IMAGE_BASE : 0),
  );
  const optionalHeader = [u16(0x20b), zeros(22), u64(IMAGE_BASE), u32(4096), u32(512), zeros(16)];
  optionalHeader.push(u32(address), u32(HEADERS_SIZE), zeros(44), u32(16), directories);
  const headers = [
    ['MZ', zeros(58), u32(64), 'PE\0\0'],
    [u16(0x8664), u16(placed.length), zeros(12), u16(240), u16(0x2022)],
    optionalHeader,
    placed.map((section) => [
      padded(section.name, 8),
      [section.virtualSize, section.address, section.rawSize, section.offset, 0, 0, 0, 0x40000040].map(u32),
    ]),
  ];
  return concat(
    padded(headers, HEADERS_SIZE),
    placed.map((section) => padded(contentOf(section, addressOf), 512)),
  );
}

/** One library's record and an empty one, the addresses of the names, and the names, each after a 2-byte hint. */
function importSection({ library, names, delayed }) {
  const strings = stringTable([library, ...names.map((name) => `\0\0${name}`)]);
  const data = ({ addressOf }) => {
    const thunks = addressOf('.idata') - IMAGE_BASE + 64;
    const [name, ...functions] = strings.offsets.map((offset) => thunks + 8 * (names.length + 1) + offset);
    const record = delayed ? [1, name, 0, 0, thunks] : [thunks, 0, 0, name, thunks];
    return [padded(record.map(u32), 64), [...functions, 0].map(u64), strings.bytes];
  };
  return { name: '.idata', data };
}
