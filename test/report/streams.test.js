// The reader and writer are not exported, and what they must survive is too large or too many for a process each.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { renderJson } from '../../src/report/json.ts';
import { readReport } from '../../src/report/read.ts';
import { MiB } from '../support/build/index.js';
import { scanInProcess } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';
import { GOOD } from '../support/samples.js';

const NAME = 'r.json';
const read = (text, step) => readReport(cut(Buffer.from(text), step), NAME);
const messageOf = (operation) =>
  Promise.resolve()
    .then(operation)
    .then(
      () => 'no error',
      ({ message }) => message,
    );

async function* cut(whole, step = 65_536) {
  for (let at = 0; at < whole.length; at += step) yield whole.slice(at, at + step);
}

/** Its lists pass the reader's window and the writer's pieces, at each depth. */
async function largeReport(kernels = 20_000) {
  const report = await scanInProcess({ 'a.so': GOOD, 'é😀"\\.so': GOOD });
  const numbers = [...Array(kernels).keys()];
  const names = numbers.map((i) => `kernel_${i}_${'x'.repeat(100)}`);
  const [file] = report.files;
  file.bundles[0].kernelNames = names;
  for (const image of file.bundles[0].images)
    image.kernels = { name: numbers, size: numbers, lds: numbers.map((i) => i || null) };
  file.otherMembers = names.map((name, i) => [name, i]);
  file.tensile = { routes: [{ shards: names }] };
  return { ...report, links: names.map((path) => ({ path, to: '##[error]' })) };
}

describe('reading', () => {
  test.each([
    ['as it is written', (report) => [...renderJson(report)].join('')],
    ['compact', (report) => JSON.stringify(report)],
    ['indented, with Windows line ends', (report) => JSON.stringify(report, undefined, '\t').replaceAll('\n', '\r\n')],
    [
      'with its keys in another order',
      (report) => JSON.stringify(Object.fromEntries(Object.entries(report).reverse())),
    ],
    ['as UTF-16', (report) => Buffer.from(`\ufeff${JSON.stringify(report)}`, 'utf16le')],
  ])('a large report, %s', async (_, write) => {
    const report = await largeReport();
    const found = await read(write(report), 65_537);
    expect(JSON.stringify(found) === JSON.stringify(fatcheck.parseReport(JSON.stringify(report)))).toBe(true);
  });

  test.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-16', (text) => Buffer.from(text, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(text, 'utf16le').swap16()],
  ])('%s with a byte order mark, one byte at a time', async (_, encode) => {
    const report = await scanInProcess({ 'é😀.so': GOOD });
    expect(await read(encode(`\ufeff${JSON.stringify(report)}`), 1)).toEqual(report);
  });

  test('a name is in memory once, however many bundles and reports have it', async () => {
    setFlagsFromString('--expose-gc');
    const heap = () => (runInNewContext('gc')(), process.memoryUsage().heapUsed);
    const report = await scanInProcess({ 'a.so': GOOD, 'b.so': GOOD });
    const names = Array.from({ length: 1000 }, (_, i) => String(i).padEnd(10_000, 'x'));
    for (const { bundles } of report.files) bundles[0].kernelNames = names;
    const bytes = Buffer.from(JSON.stringify(report));
    const before = heap();
    const reports = [await read(bytes), await read(bytes)];
    // Four copies would take 40 MB.
    expect(heap() - before).toBeLessThan(15e6);
    for (const { files } of reports) expect(files[1].bundles[0].kernelNames).toEqual(names);
  });

  test.each([
    ['', /not valid JSON/],
    ['not JSON', /not valid JSON/],
    ['{"schemaVersion":1', /cut short/],
    ['{} {}', /not valid JSON/],
    ['7', /its top level: .*expected object/],
    ['null', /its top level/],
    ['[]', /its top level/],
    ['{"name":"demo"}', /schemaVersion/],
    ['{"files":[7],"schemaVersion":2}', /newer than this release/],
  ])('%j gets the error of parseReport', async (text, words) => {
    const message = await messageOf(() => read(text));
    expect(message).toMatch(words);
    expect(message).toBe(await messageOf(() => fatcheck.parseReport(text, NAME)));
  });

  test.each([
    [
      (bundle) => (bundle.images[1].kernels.size = Array(2e6).fill(-1)),
      'files.1.bundles.0.images.1.kernels.size.0: Too small',
    ],
    [(bundle) => delete bundle.offset, 'files.1.bundles.0.offset: Invalid input: expected number'],
    [(bundle) => (bundle.kernelNames = []), 'files.1.bundles.0: a kernel table does not fit its names'],
  ])('the first wrong field is named: %#', async (change, words) => {
    const report = await scanInProcess({ 'a.so': GOOD, 'b.so': GOOD });
    change(report.files[1].bundles[0]);
    await expect(read(JSON.stringify(report))).rejects.toThrow(`${NAME} is not a valid fatcheck report: ${words}`);
  });
});

test('writing gives small pieces, in the layout of one JSON.stringify', async () => {
  const report = await largeReport();
  const pieces = [...renderJson(report)];
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(1.5 * MiB);

  const { files, ...rest } = report;
  const lines = files.map(({ bundles, ...file }) => {
    const rows = bundles.map((bundle) => `\n      ${JSON.stringify(bundle)}`);
    return `\n    ${JSON.stringify(file).slice(0, -1)},"bundles":[${rows.join()}]}`;
  });
  const expected = `${JSON.stringify(rest, undefined, 2).slice(0, -2)},\n  "files": [${lines.join()}\n  ]\n}\n`;
  expect(pieces.join('') === expected.replaceAll('##[', '#\\u0023[')).toBe(true);
});
