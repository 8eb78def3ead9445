// Inputs of gigabytes, or of as many parts as a limit allows.
import zlib from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  ar,
  bitcode,
  bundle,
  ccob,
  codeObject,
  concat,
  entryId,
  fatbin,
  flip,
  GiB,
  gzip,
  KiB,
  kpack,
  library,
  MiB,
  noise,
  object,
  overwrite,
  patch,
  tar,
  u64,
  unit,
  xz,
  zeros,
  zip,
  zstd,
  skippableFrame,
} from '../support/build/index.js';
import { expectRefusal, folderWith, run, scan } from '../support/cli.js';
import { fixtures } from '../support/fixtures.js';
import { preload } from '../support/preload.js';
import { bundlesOf, imagesOf, pathsWithCode, rulesOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const UNIT = unit(TWO);
const holding = (size) => bundle([[entryId('gfx942'), concat(codeObject('gfx942'), zeros(size))]]);

/** The report and the peak memory in bytes. */
async function measured(tree, ...flags) {
  const reportPeak = preload(`process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`);
  const { exit, stdout, stderr } = await run(folderWith(tree), ['scan', '.', '--format', 'json', ...flags], reportPeak);
  expect([0, 1], stderr).toContain(exit);
  return { report: JSON.parse(stdout), peak: KiB * Number(/peak (\d+)/.exec(stderr)[1]) };
}

describe('past 4 GiB', () => {
  const HUGE = 4 * GiB + 4096;
  const far = library([ccob(UNIT), UNIT], { before: [{ name: '.data', data: zeros(HUGE) }], pointers: 'addend' });

  test('a section that starts there is read in little memory', async () => {
    const { report, peak } = await measured({ 'a.so': far });
    expect(report).toMatchObject({ findings: [], files: [{ size: far.length }] });
    expect(bundlesOf(report).map(({ offset }) => offset > HUGE)).toEqual([true, true]);
    expect(peak).toBeLessThan(300 * MiB);
  });

  test('an image of that size hides no later bundle, and the section is past the link limit', async () => {
    const report = await scan({ 'a.so': library([holding(HUGE), ccob(unit(['gfx942']), { totalSize: 1 })]) });
    expect(imagesOf(report)[0].size).toBe(codeObject('gfx942').length + HUGE);
    expect(report.findings).toMatchObject([
      { rule: 'total-size', offset: bundlesOf(report)[1].offset },
      { rule: 'link-limit' },
    ]);
    expect(report.findings[0].offset).toBeGreaterThan(HUGE);
  });

  test('a totalSize of that much is a runtime hazard', async () => {
    // The magic ends the search for one early, which would otherwise read all the filler.
    const filler = skippableFrame(concat('CCOB', zeros(2 * GiB)));
    const report = await scan({ k: ccob(UNIT, { stream: concat(filler, filler, zstd(UNIT)) }) });
    expect(new Set(rulesOf(report))).toEqual(new Set(['runtime-hazard']));
    expect(report.findings.map(({ message }) => message).join()).toContain('4 GiB');
    expect(imagesOf(report)).toHaveLength(2);
  });

  test.each([
    [
      'a static archive',
      () => ar({ 'big.o': object(holding(HUGE)), 'next.o': object(unit(['gfx942'])) }),
      ['pkg!/big.o', 'pkg!/next.o'],
    ],
    ['a tar', () => tar({ 'big.so': far, 'next.so': GOOD }), ['pkg!/big.so', 'pkg!/next.so']],
    [
      'a zip64',
      () => zip({ big: { data: zeros(HUGE), crc: 0 }, 'next.so': GOOD }, { zip64: true, method: 0 }),
      ['pkg!/next.so'],
    ],
    ['a zstd stream', () => zstd(tar({ 'big.so': far, 'next.so': GOOD })), ['pkg!/big.so', 'pkg!/next.so']],
  ])('members of %s are read in little memory', async (_, build, paths) => {
    const { report, peak } = await measured({ pkg: build() });
    expect({ findings: report.findings, paths: pathsWithCode(report) }).toEqual({ findings: [], paths });
    expect(peak).toBeLessThan(500 * MiB);
  });
});

test('a compressed bundle is never held whole', async () => {
  const { report, peak } = await measured({ k: ccob(holding(600 * MiB)) });
  expect(report.findings).toEqual([]);
  expect(imagesOf(report)).toMatchObject([{ size: codeObject('gfx942').length + 600 * MiB, kernelCount: 1 }]);
  expect(peak).toBeLessThan(400 * MiB);
});

describe('link-limit', () => {
  const filling = (share) => holding(Math.round(share * 2 * GiB));

  test.each([
    ['79% in a library', library([filling(0.79)]), []],
    ['81% in a library', library([filling(0.81)]), ['link-limit']],
    ['81% in a loose bundle, which is not linked', filling(0.81), []],
  ])('%s', async (_, bytes, rules) => {
    expect(rulesOf(await scan({ file: bytes }))).toEqual(rules);
  });

  test('gives the cost of one more target', async () => {
    const bytes = library([
      bundle(TWO.map((target) => [entryId(target), concat(codeObject(target), zeros(900 * MiB))])),
    ]);
    expect((await scan({ file: bytes })).findings).toMatchObject([
      { severity: 'warning', message: expect.stringMatching(/900(\.0)? MiB/) },
    ]);
  });
});

describe('a claim that holds together and passes a limit names the limit', () => {
  const tarHeaderFor = (size) => tar({ filler: zeros(size) }).pieces.find(({ length }) => length === 512);
  const addUnits = ({ toc }) => Array.from({ length: 250_001 }, (_, i) => (toc[`a#${i}`] = {}));
  const unhashed = { hash: zeros(8) };
  const headerOf = (name) => tar({ [name]: '' }).subarray(0, -1024);
  const gzipTimes = (times, bytes) => concat(Array(times).fill(gzip(bytes)), gzip(zeros(1024)));
  const zipDeclaring = (count) => {
    const archive = zip({ filler: Buffer.alloc(46 * count) }, { zip64: true, method: 0 });
    return overwrite(archive, archive.lastIndexOf('PK\x06\x06') + 24, concat(u64(count), u64(count)));
  };
  // Only the start of each stream is right, so that unpacking one would show as damage.
  const startOfGiB = { data: zeros(0), stream: concat(zlib.deflateRawSync(GOOD), zeros(MiB)), size: GiB + 1 };
  const nest = (depth, pack) => Array.from({ length: depth }).reduce(pack, GOOD);
  test.each([
    ['nesting', () => nest(40, (inner) => zip({ inner }))],
    ['nesting', () => nest(40, (inner) => gzip(inner))],
    ['members', () => gzipTimes(1001, concat(Array(1000).fill(headerOf('folder/'))))],
    ['members', () => zipDeclaring(1_000_001)],
    ['path', () => gzipTimes(80, headerOf('a'.repeat(4 * MiB)))],
    ['path', () => tar({ 'a.so': { link: 'a/'.repeat(3000) } })],
    ['path', () => zip({ ['a'.repeat(5000)]: GOOD })],
    ['paths', () => gzipTimes(70, concat(Array(1000).fill(headerOf('a'.repeat(4000)))))],
    ['header', () => gzip(tar({ a: { records: [['comment', 'a'.repeat(9 * MiB)]] } }))],
    ['manifests', () => gzipTimes(17, tar({ 'index.json': `{"layers":${' '.repeat(4 * MiB - 99)}[]}` }, { end: '' }))],
    ['entries', () => bundle(Array(5000).fill([entryId('gfx942'), bitcode(8)]))],
    ['entries', () => fatbin(Array(5000).fill({ target: 'sm_80', image: bitcode(8) }))],
    ['bundles', () => kpack([], { editToc: addUnits })],
    ['bundle', () => ccob(holding(17 * GiB), unhashed)],
    ['bundle', () => kpack([{ target: 'gfx942', image: zeros(17 * GiB) }])],
    ['window', () => ccob(holding(2 * GiB), { ...unhashed, stream: zstd(holding(2 * GiB), { windowLog: 31 }) })],
    ['spooled', () => zstd(tar({ 'a.so': concat(GOOD, zeros(33 * GiB)) }))],
    ['unpacked', () => concat(zstd(tarHeaderFor(129 * GiB)), Array(129).fill(zstd(zeros(GiB))))],
    ['unpacked', () => zip(Array.from({ length: 129 }, (_, i) => [`${i}.so`, startOfGiB]))],
    ['unpacked', () => concat(Array(130).fill(zstd(concat(tarHeaderFor(GiB), zeros(GiB)), { contentSize: null })))],
    ['dictionary', () => xz(Buffer.alloc(65 * MiB), { dictionary: 30 })],
    ['table', () => codeObject('gfx942', ['k'], { notes: zeros(600 * MiB) })],
  ])('%s (%#)', async (limit, build) => {
    const { report, peak } = await measured({ file: build(), 'other/a.so': GOOD });
    expect(report.findings).toMatchObject([
      { rule: 'limit-exceeded', severity: 'error', message: expect.stringContaining(`"${limit}"`) },
    ]);
    expect(pathsWithCode(report)).toContain('other/a.so');
    expect(peak).toBeLessThan(700 * MiB);
  });
});
describe('jobs', () => {
  const heavy = ccob(holding(17 * MiB));
  const busy = library([...Array(8).fill(heavy), flip(heavy, 24), patch(heavy, 8, 8, 5), heavy, UNIT]);
  const countWorkers = preload(`process.on('worker', () => console.error('a worker started'));`);

  test('any number gives the same output', async () => {
    const blocks = xz(tar({ 'a.so': GOOD, filler: noise(3 * MiB), 'b.so': GOOD }), { blockSize: 256 * KiB });
    const folder = folderWith({
      'busy.so': busy,
      'p.zip': zip({ 'busy.so': busy, 'good.so': GOOD }),
      'p.tar.xz': blocks,
    });
    const outputWith = (jobs) => run(folder, ['scan', '.', fixtures, '--format', 'json', '--jobs', jobs], countWorkers);
    const [one, four] = [await outputWith('1'), await outputWith('4')];
    expect(one.stderr).not.toContain('a worker started');
    expect(four.stderr).toContain('a worker started');
    expect(JSON.parse(four.stdout)).toEqual(JSON.parse(one.stdout));
    expect(four.stdout).toBe(one.stdout);
  });

  test('a small scan starts no worker', async () => {
    expect(await run(fixtures, ['scan', 'builds', 'packages/xz.deb', '--jobs', '8'], countWorkers)).toMatchObject({
      exit: 0,
      stderr: '',
    });
  });

  test('a worker that dies is exit 2', async () => {
    const killWorkers = preload(`process.on('worker', (worker) => worker.once('online', () => worker.terminate()));`);
    expectRefusal(await run(folderWith({ 'busy.so': busy }), ['scan', '.', '--jobs', '2'], killWorkers), /worker/i);
  });
});

test('deep paths take memory by the size of their names', async () => {
  const deep = Array.from({ length: 600 }, (_, i) => [`${i}/${'a/'.repeat(2000)}k.so`, GOOD]);
  const folder = folderWith({ 'p.tar': tar({ ...Object.fromEntries(deep), 'b.so': GOOD, link: { link: 'b.so' } }) });
  const command = [process.execPath, '--max-old-space-size=150'];
  expect(await run(folder, ['scan', '.'], { command })).toMatchObject({ exit: 0, stderr: '' });
});
