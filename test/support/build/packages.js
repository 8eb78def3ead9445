// Each builder takes members as an object from name to content, or as a list of such pairs where a name repeats.
// A content is bytes, text, `{ link }` or `{ hardLink }`.
import { deflateRawSync } from 'node:zlib';
import { concat, hex, integer, layOut, overwrite, padded, u16, u32, u64, zeros } from './bytes.js';
import { crc32, gzip } from './compress.js';

function entriesOf(members) {
  return (Array.isArray(members) ? members : Object.entries(members)).map(([name, content]) =>
    content.length === undefined ? { name, data: zeros(0), ...content } : { name, data: concat(content) },
  );
}

export function ar(members, { style = 'gnu' } = {}) {
  const member = (name, data) => [
    `${name.padEnd(16)}${'0'.padEnd(12)}0     0     644     ${String(data.length).padEnd(10)}\`\n`,
    data,
    data.length % 2 ? '\n' : '',
  ];
  let longNames = '';
  const body = entriesOf(members).map(({ name, data }) => {
    if (style === 'bsd') return member(`#1/${Buffer.byteLength(name)}`, concat(name, data));
    if (/^[\w.-]{1,15}$/.test(name)) return member(`${name}/`, data);
    const offset = Buffer.byteLength(longNames);
    longNames += `${name}/\n`;
    return member(`/${offset}`, data);
  });
  return concat('!<arch>\n', longNames ? member('//', concat(longNames)) : '', body);
}

/** A member may also be `{ data, type, records }`, where `records` are pairs for a pax header. */
export function tar(members, { style = 'gnu', end = zeros(1024) } = {}) {
  const body = entriesOf(members).map(({ name, data, link, hardLink, type, records = [] }) => {
    const target = link ?? hardLink ?? '';
    const long = [
      ['path', name, 'L'],
      ['linkpath', target, 'K'],
    ].filter(([, text]) => Buffer.byteLength(text) > 100);
    const pax = [...records, ...(style === 'pax' ? long : [])].map(paxRecord);
    const kind = type ?? (link ? '2' : hardLink ? '1' : name.endsWith('/') ? '5' : '0');
    return [
      pax.length > 0 ? tarMember('PaxHeader', 'x', concat(pax), style) : '',
      style === 'pax' ? '' : long.map(([, text, flag]) => tarMember('././@LongLink', flag, concat(text, '\0'), style)),
      tarMember(name, kind, data, style, target),
    ];
  });
  return concat(body, end);
}

/** A member for `tar` in pax's sparse format 0.1. `map` is offsets and lengths, in turn. */
export function sparse(data, map, size) {
  return { data, records: Object.entries({ 'GNU.sparse.size': size, 'GNU.sparse.map': map.join() }) };
}

function paxRecord([key, value]) {
  const record = ` ${key}=${value}\n`;
  const length = Buffer.byteLength(record);
  return `${length + String(length + String(length).length).length}${record}`;
}

function tarMember(name, type, data, style, link = '') {
  const octal = (value, width) => `${value.toString(8).padStart(width - 1, '0')}\0`;
  const text = (value) => Buffer.concat([Buffer.from(value)], 100);
  const size = data.length < 8 ** 11 ? octal(data.length, 12) : [hex('80000000'), integer(8, data.length, true)];
  const header = padded(
    [
      [text(name), octal(0o644, 8), octal(0, 8), octal(0, 8), size, octal(0, 12), ' '.repeat(8), type, text(link)],
      style === 'gnu' ? 'ustar  \0' : ['ustar\0', '00'],
    ],
    512,
  );
  const checksum = header.reduce((total, byte) => total + byte, 0);
  return [overwrite(header, 148, octal(checksum, 7)), padded(data, 512)];
}

/** A member may also be `{ data, stream, method, crc, size }`, to store fields as given. */
export function zip(members, { method: usual = 8, zip64 = false } = {}) {
  const entries = entriesOf(members).map(({ name, link, data: content, method = usual, ...fields }) => {
    const data = link ? concat(link) : content;
    const { stream = method === 8 ? deflateRawSync(data) : data, crc = crc32(data), size = data.length } = fields;
    const header = (extra) => [
      [zip64 ? 45 : 20, 0x800, method, 0, 0x21].map(u16),
      [crc, zip64 ? -1 : stream.length, zip64 ? -1 : size].map(u32),
      [Buffer.byteLength(name), extra.length].map(u16),
    ];
    const extraOf = (...more) =>
      zip64 ? concat(u16(1), u16(16 + 8 * more.length), [size, stream.length, ...more].map(u64)) : '';
    const mode = link ? 0o120777 : 0o100644;
    return {
      local: concat('PK\x03\x04', header(extraOf()), name, extraOf(), stream),
      central: (offset) => [
        ['PK\x01\x02', u16(0x31e), header(extraOf(offset)), zeros(6), u32(mode * 0x10000), u32(zip64 ? -1 : offset)],
        [name, extraOf(offset)],
      ],
    };
  });
  const { offsets, bytes } = layOut(
    entries.map(({ local }) => local),
    1,
  );
  const directory = concat(entries.map(({ central }, i) => central(offsets[i])));
  const totals = [entries.length, entries.length, directory.length, bytes.length];
  const end64 = [
    ['PK\x06\x06', u64(44), u16(45), u16(45), zeros(8), totals.map(u64)],
    ['PK\x06\x07', u32(0), u64(bytes.length + directory.length), u32(1)],
  ];
  const short = totals.map((value, i) => (i < 2 ? u16 : u32)(zip64 ? -1 : value));
  return concat(bytes, directory, zip64 ? end64 : '', 'PK\x05\x06', u32(0), short, u16(0));
}

export function deb(data, name = 'data.tar.gz') {
  const control = gzip(tar({ './control': 'Package: demo\n' }));
  return ar({ 'debian-binary': '2.0\n', 'control.tar.gz': control, [name]: data });
}

export function cpio(members) {
  const entries = entriesOf(members);
  const body = [...entries, { name: 'TRAILER!!!', data: '' }].map(({ name, data, link, hardLink }) => {
    const content = concat(link ?? data);
    const holder = hardLink ?? name;
    const inode = entries.findIndex((entry) => entry.name === holder) + 1;
    const count = 1 + entries.filter((entry) => entry.hardLink === holder).length;
    const mode = link ? 0o120777 : 0o100644;
    const fields = [inode, mode, 0, 0, count, 0, content.length, 0, 0, 0, 0, Buffer.byteLength(name) + 1, 0];
    const header = fields.map((value) => value.toString(16).padStart(8, '0'));
    return [padded(['070701', header, name, '\0'], 4), padded(content, 4)];
  });
  return concat(body);
}

/** The lead, a signature header, a main header that names the payload's form, and the payload. */
export function rpm(payload, compressor = 'gzip') {
  const be32 = (value) => integer(4, value, true);
  const header = (tags) => {
    const { offsets, bytes } = layOut(
      tags.map(([, text]) => concat(text, '\0')),
      1,
    );
    const index = tags.map(([tag], i) => [tag, 6, offsets[i], 1].map(be32));
    return [hex('8eade80100000000'), be32(tags.length), be32(bytes.length), index, bytes];
  };
  const lead = [hex('edabeedb030000000001'), padded('demo-1.0-1', 66), hex('00010005'), zeros(16)];
  const main = [
    [1000, 'demo'],
    [1124, 'cpio'],
    [1125, compressor],
  ];
  return concat(lead, padded(header([[1000, 'signature']]), 8), header(main), payload);
}

/** Gives each header of a changed tar the checksum that fits it. */
export function resealTar(archive) {
  const bytes = Buffer.from(archive);
  for (let at = 0; at + 512 <= bytes.length; at += 512) {
    const header = bytes.subarray(at, at + 512);
    if (header.toString('latin1', 257, 262) !== 'ustar') continue;
    const checksum = header.fill(' ', 148, 156).reduce((total, byte) => total + byte, 0);
    header.write(`${checksum.toString(8).padStart(6, '0')}\0`, 148, 'latin1');
  }
  return bytes;
}
