import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { decode } from '@msgpack/msgpack';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { concat, gzip, hex, MiB, tar, zeros, zip, zstd } from '../support/build/index.js';
import * as t from '../support/build/tensile.js';
import { folderWith, scan } from '../support/cli.js';
import { fixture, fixtures } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';

const MASTER = 'TensileLibrary.dat';
const SHARD = `${t.shardName('S', 'gfx1100')}.dat`;
const [A, B, C] = ['a', 'b', 'c'].map((name, i) => t.solution(10 + i, name));
const GOOD = t.index([A, B], t.table([A, B]));
const BOTH = [{ shards: [], assembly: ['a', 'b'] }];

async function recordOf(name, bytes) {
  return (await scanInProcess({ [name]: bytes })).files[0];
}

/** The routes, with names in the place of their numbers. */
function routesOf({ tensile: { routes, kernelNames, damage } }) {
  expect(damage).toBeUndefined();
  const named = (solutions) => solutions?.kernels.map((index) => kernelNames[index]);
  return routes.map((route) => ({ ...route, assembly: named(route.assembly), source: named(route.source) }));
}

function byName({ files }) {
  return Object.fromEntries(files.map((file) => [file.path.split('/').at(-1), file]));
}

describe('layouts', () => {
  const tuned = [t.kernelName('S', 32), t.kernelName('S', 64)];
  const fallback = { shards: [], source: [t.kernelName('D', 16, true)] };

  test('a merged master has a route for each processor, and one for all', async () => {
    expect(routesOf(byName(await scanInProcess(t.merged()))[MASTER])).toEqual([
      { processor: 'gfx1100', shards: [], assembly: tuned },
      { processor: 'gfx90a', shards: [], assembly: tuned },
      fallback,
    ]);
  });

  test('a separate master has its own processor only', async () => {
    const files = byName(await scanInProcess(t.separate(undefined, { fallbackOnly: ['gfx1010'] })));
    expect(routesOf(files['TensileLibrary_gfx90a.dat']).map(({ processor }) => processor)).toEqual([
      'gfx90a',
      undefined,
    ]);
    expect(routesOf(files['TensileLibrary_gfx1010.dat'])).toEqual([fallback]);
  });

  test('a lazy master names shards, and a shard its kernels by kind', async () => {
    const files = byName(await scanInProcess(t.lazy()));
    expect(routesOf(files['TensileLibrary_lazy_gfx1100.dat'])).toEqual([
      { processor: 'gfx1100', shards: [t.shardName('H', 'gfx1100'), t.shardName('S', 'gfx1100')] },
      { shards: [t.shardName('D', 'fallback')] },
    ]);
    expect(routesOf(files[`${t.shardName('H', 'gfx1100')}.dat`])).toEqual([
      { shards: [], assembly: [t.kernelName('H', 32)], source: [t.kernelName('H', 16, true)] },
    ]);
  });

  test.each([
    ['flat', t.lite(['gfx90a']), '', ''],
    ['of format version 2', t.lite(['gfx90a'], { version: 2 }), '', ''],
    ['compressed, in a subfolder', t.liteSubfolders(['gfx90a']), '_gfx90a', '.zlib'],
    ['in a wheel', { 'p.whl': zip(t.liteSubfolders(['gfx90a'], { version: 2 })) }, '_gfx90a', '.zlib'],
    ['in a tar stream', { 'p.tgz': gzip(tar(t.lite(['gfx90a']))) }, '', ''],
  ])('hipBLASLt, %s', async (_, tree, tail, zlib) => {
    const files = byName(await scanInProcess(tree));
    const shards = [t.shardName('H', 'gfx90a'), t.shardName('S', 'CU104_gfx90a'), t.shardName('S', 'gfx90a')];
    expect(routesOf(files[`TensileLibrary_lazy_gfx90a.dat${zlib}`])).toEqual([{ processor: 'gfx90a', shards }]);
    expect(files[`${shards[2]}.dat${zlib}`].tensile).toEqual({
      routes: [{ shards: [], assembly: { count: 3, kernels: [0, 1] } }],
      kernelNames: tuned,
    });
    expect(files[`TensileLiteLibrary_lazy${tail}_Mapping.dat${zlib}`].tensile).toEqual({ mapping: shards });
    expect(files[`hipblasltExtOpLibrary${tail}.dat${zlib}`].tensile).toEqual({
      operations: [{ processor: 'gfx90a', file: 'extop_gfx90a.co', kernels: ['Softmax_Demo'] }],
    });
  });

  test("what Python's msgpack wrote is read as its script says", async () => {
    const names = readdirSync(join(fixtures, 'stores/tensile'));
    const tree = Object.fromEntries(names.map((name) => [name, fixture(`stores/tensile/${name}`)]));
    const files = Object.values(byName(await scanInProcess(tree))).filter(({ kind }) => kind === 'index');
    const found = Object.fromEntries(
      files.map((file) => [file.path, file.tensile.routes ? routesOf(file) : file.tensile]),
    );
    expect(found).toEqual(JSON.parse(fixture('stores/tensile.json')));
  });

  test('without kernels, the counts stay and the names go', async () => {
    const files = byName(await scan(t.lite(['gfx1100']), '--no-kernels'));
    expect(files[SHARD].tensile).toEqual({ routes: [{ shards: [], assembly: { count: 3 } }] });
    expect(files['hipblasltExtOpLibrary.dat'].tensile.operations).toEqual([
      { processor: 'gfx1100', file: 'extop_gfx1100.co', kernels: [] },
    ]);
  });

  test('workers give what one thread gives', async () => {
    const large = t.index([{ ...A, padding: Buffer.alloc(26 * MiB) }, B], t.table([A, B]));
    const tree = Object.fromEntries([0, 1, 2, 3, 4, 5].map((i) => [`${t.shardName('S', i)}.dat`, large]));
    const { files } = await fatcheck.inspect(['.'], { root: folderWith(tree), jobs: 3 });
    expect(files.map(routesOf)).toEqual(Array(6).fill(BOTH));
  });
});

describe('routes', () => {
  const master = (...pairs) => t.index([A, B, C], t.rows('Hardware', pairs));
  const either = { type: 'AMDGPU', value: { type: 'Or', value: [t.hardware('gfx900').value] } };

  test.each(['Matching', 'Nested', 'DecisionTree', 'GranularitySelection', 'FreeSize', 'Prediction'])(
    'a %s table leads to the solutions that it names, and to no other',
    async (style) => {
      expect(routesOf(await recordOf(SHARD, t.index([A, B, C], t.table([A, B], style))))).toEqual(BOTH);
    },
  );

  test.each([
    ['an empty table', t.index([A], t.table([])), []],
    ['a processor with nothing', master([t.hardware('gfx803'), t.table([])]), [{ processor: 'gfx803', shards: [] }]],
    ['bytes after the map', concat(GOOD, hex('c1c1')), BOTH],
    [
      'a null value',
      t.index([A, B], { type: 'DecisionTree', trees: [{ value: t.single(10) }], nullValue: t.single(11) }),
      BOTH,
    ],
    [
      'integer keys',
      t.packPairs([
        [7, 'x'],
        ['solutions', [A, B]],
        [70_000, 'y'],
        ['library', t.table([A, B])],
      ]),
      BOTH,
    ],
    [
      'rows for one processor, with and without a count of units',
      master([t.hardware('gfx90a', 104), t.single(10)], [t.hardware('gfx90a'), t.single(11)]),
      [{ processor: 'gfx90a', ...BOTH[0] }],
    ],
    [
      'a row that tests no processor',
      master([{ type: 'AMDGPU', value: { type: 'CUCount', value: 60 } }, t.table([A, B])]),
      BOTH,
    ],
    [
      'a row for one processor inside that of another',
      master([
        t.hardware('gfx900'),
        t.rows('Hardware', [
          [t.hardware('gfx906'), t.single(12)],
          [t.TRUE, t.table([A, B])],
        ]),
      ]),
      [{ processor: 'gfx900', ...BOTH[0] }],
    ],
    [
      'a TensileLite solution, whose kernel is in the .co file whatever its flag',
      t.index([t.solution(1, 'a', { lite: true, source: true })], t.single(1)),
      [{ shards: [], assembly: ['a'] }],
    ],
  ])('%s', async (_, bytes, routes) => {
    expect(routesOf(await recordOf(MASTER, bytes))).toEqual(routes);
  });

  const unknown = { table: 'of a new shape', type: 'MLPClassification' };
  test.each([
    [
      'a shard with an unknown node needs all that it lists',
      SHARD,
      t.index([A, B], unknown),
      BOTH,
      /`MLPClassification`/,
    ],
    ['a master with one needs nothing for it', MASTER, t.index([A, B], unknown), [], /`MLPClassification`/],
    [
      'the other rows of such a master are followed',
      MASTER,
      master([t.hardware('gfx900'), unknown], [t.TRUE, t.table([A, B])]),
      [{ processor: 'gfx900', shards: [] }, ...BOTH],
      /unknown type/,
    ],
    [
      'a row with processors to choose from is not for all',
      MASTER,
      master([either, t.single(10)]),
      [],
      /tests the processor/,
    ],
  ])('%s', async (_, name, bytes, routes, words) => {
    const record = await recordOf(name, bytes);
    expect(routesOf(record)).toEqual(routes);
    expect(record.tensile.unfollowed).toMatch(words);
  });
});

test.each([
  ['TensileLibrary.yaml', '---\nsolutions: []\n', /YAML/],
  [`${MASTER}.zst`, zstd(GOOD), /another method/],
  [MASTER, t.index([A], t.single(10), { version: 3 }), /format_version 3/],
  [MASTER, t.pack({ solutions: 'of a new shape', format_version: 4 }), /format_version 4/],
])('%s is not followed: %#', async (name, bytes, words) => {
  expect((await recordOf(name, bytes)).tensile).toEqual({ unfollowed: expect.stringMatching(words) });
});

test('a UidMapping file is only sized', async () => {
  const record = await recordOf('TensileLiteLibrary_lazy_gfx950_UidMapping.dat', t.pack([1, 2]));
  expect(record).toMatchObject({ kind: 'index', size: 3 });
  expect(record.tensile).toBeUndefined();
});

describe('damage is a fact of the index, and no fault', () => {
  const MAPPING = 'TensileLiteLibrary_lazy_Mapping.dat';
  const spans = (change) =>
    t.edit({ x: t.index([A, B], t.table([A, B]), { version: 2 }) }, 'x', (value) => change(value.solutions_index)).x;

  test.each([
    ['empty', SHARD, '', /is empty/],
    ['empty YAML', 'TensileLibrary.yaml', '', /is empty/],
    ['a pointer', SHARD, 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n', /Git LFS/],
    ['text', SHARD, '<html>Not found</html>', /not MessagePack/],
    ['zeros', SHARD, Buffer.alloc(999), /not MessagePack/],
    ['zlib under a plain name', SHARD, deflateSync(GOOD), /not MessagePack/],
    ['cut', SHARD, GOOD.subarray(0, -1), /cut short/],
    ['cut zlib', `${SHARD}.zlib`, deflateSync(GOOD).subarray(0, -2), /zlib data is cut short/],
    ['no zlib', `${SHARD}.zlib`, GOOD, /zlib data does not decode/],
    ['a byte that is no type', SHARD, hex('81a178c1'), /not valid MessagePack/],
    ['a count past the end', SHARD, concat(hex('81a9'), 'solutions', hex('ddffffffff80')), /cut short/],
    ['arrays a million deep', SHARD, concat(hex('81a178'), Buffer.alloc(1e6, 0x91), hex('00')), /no "solutions"/],
    ['another map', SHARD, t.lite()[MAPPING], /no "solutions"/],
    ['no library', SHARD, t.pack({ solutions: [] }), /no "library"/],
    ['a node without a type', SHARD, t.index([], {}), /no type/],
    ['a node without its content', SHARD, t.index([], { type: 'Matching' }), /no "table"/],
    ['a solution without a name', SHARD, t.index([{ index: 1 }], t.single(1)), /no name/],
    ['a solution without a number', SHARD, t.index([{ name: 'a' }], t.single(-1)), /no number/],
    ['an unlisted solution', SHARD, t.index([A], t.table([A, B])), /solution 11, which it does not list/],
    ['spans not in threes', SHARD, spans((list) => list.pop()), /not in threes/],
    ['a span past the blob', SHARD, spans((list) => list[5]++), /solution 11 passes the end/],
    ['a span that is too short', SHARD, spans((list) => list[2]--), /solution 10 is longer/],
    ['a number twice', SHARD, spans((list) => (list[3] = 10)), /solution 10 is listed twice/],
    ['a shard as the Mapping file', MAPPING, GOOD, /no map from numbers to shards/],
    ['a shard as the ExtOp index', 'hipblasltExtOpLibrary.dat', GOOD, /expected shape/],
  ])('%s', async (_, name, bytes, words) => {
    const { tensile, faults } = await recordOf(name, bytes);
    expect({ tensile, faults }).toEqual({ tensile: { damage: expect.stringMatching(words) } });
  });

  test('an index that is cut anywhere is damaged', async () => {
    const whole = t.index([A], t.rows('Hardware', [[t.hardware('gfx900'), t.table([A])]]));
    const tree = Object.fromEntries(Array.from(whole, (_, at) => [`TensileLibrary_${at}.dat`, whole.subarray(0, at)]));
    const { files } = await scanInProcess(tree);
    expect(files.filter(({ tensile }) => tensile.damage)).toHaveLength(whole.length);
  });
});

describe('limits', () => {
  const nest = (depth, inner, wrap) => (depth === 0 ? inner : wrap(nest(depth - 1, inner, wrap)));
  const deep = (depth, inner) => nest(depth, inner, (node) => ({ map: { x: node }, type: 'ProblemMap' }));
  const manyRows = Array.from({ length: 4097 }, (_, i) => [t.hardware(`gfx${i}`), t.single(-1)]);
  const deepPredicate = nest(70, t.TRUE, (term) => ({ type: 'And', value: [term] }));

  test.each([
    ['index-depth', () => t.index([], deep(64, t.single(-1)))],
    ['index-depth', () => t.index([], t.rows('Hardware', [[deepPredicate, t.single(-1)]]))],
    ['index-entries', () => t.index([], { type: 'Prediction', table: [...Array(1_000_001).keys()] })],
    ['index-processors', () => t.index([], t.rows('Hardware', manyRows))],
    ['index-rereading', () => t.index([], deep(60, { ...t.single(-1), padding: Buffer.alloc(18 * MiB) }))],
    ['index-name', () => t.index([t.solution(1, 'x'.repeat(8193))], t.single(1))],
    ['table', () => concat(GOOD, zeros(512 * MiB))],
  ])('%s', async (limit, make) => {
    const { faults } = await recordOf(MASTER, make());
    expect(faults).toMatchObject([{ rule: 'limit-exceeded', message: expect.stringContaining(`"${limit}" limit`) }]);
  });
});

test('skimming agrees with decoding, in any key order and wherever a window ends', async () => {
  const anything = fc.anything({ maxDepth: 2, withUint8Array: true, withUnicodeString: true });
  const noise = anything.filter((value) => !JSON.stringify([value]).includes('__proto__'));
  const numbers = [0, 127, 128, 255, 256, 65_535, 65_536, 1_086_326_478, 2 ** 32 - 1, 2 ** 40];
  const number = fc.constantFrom(...numbers);
  const mapOf = (fields) =>
    fc
      .record({ ...fields, other: noise })
      .chain((map) => fc.shuffledSubarray(Object.entries(map), { minLength: Object.keys(map).length }))
      .map(Object.fromEntries);
  const typed = (type, fields) => mapOf({ type: fc.constant(type), ...fields });
  const list = (item) => fc.array(item, { maxLength: 3 });
  const sizes = fc.array(fc.oneof(fc.nat(), fc.double(), fc.integer(), noise), { maxLength: 17 });
  const plainEntry = fc.record({ key: sizes, index: number, speed: noise }, { requiredKeys: ['key', 'index'] });
  const predicate = fc.constantFrom(t.TRUE, t.hardware('gfx900'), t.hardware('gfx906', 60));
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 3 },
      typed('Single', { index: number }),
      typed('Placeholder', { value: fc.string() }),
      typed('Matching', {
        table: fc.array(fc.oneof(plainEntry, plainEntry, mapOf({ index: number })), { maxLength: 20 }),
      }),
      typed('Matching', { table: list(mapOf({ value: tie('node') })) }),
      typed('Problem', { rows: list(mapOf({ predicate: noise, library: tie('node') })) }),
    ),
  }));
  const solutionOf = (index) =>
    mapOf({
      index: fc.constant(index),
      name: fc.string({ unit: 'grapheme', maxLength: 300, size: 'max' }),
      sizeMapping: mapOf({ sourceKernel: fc.boolean() }),
    });
  const indexes = mapOf({
    solutions: fc.tuple(...numbers.map(solutionOf)),
    library: typed('Hardware', { rows: list(mapOf({ predicate, library: node })) }),
  });

  const tree = {};
  for (const [i, [value, shift]] of fc.sample(fc.tuple(indexes, fc.nat(4000)), { seed: 11, numRuns: 120 }).entries()) {
    // The first window ends somewhere in the index, and the second has room for the quick way through tables.
    const pairs = [
      ['before', Buffer.alloc(256 * 1024 - shift)],
      ...Object.entries(value),
      ['after', Buffer.alloc(999)],
    ];
    tree[`TensileLibrary_${i}.dat`] = t.packPairs(pairs);
  }
  const { files } = await scanInProcess(tree);
  expect(files).toHaveLength(120);
  for (const file of files) expect(routesOf(file), file.path).toEqual(decodedRoutes(decode(tree[file.path])));
});

function decodedRoutes({ solutions, library }) {
  const leaves = (node) =>
    node.type === 'Single' || node.type === 'Placeholder'
      ? [node]
      : (node.rows ?? node.table).flatMap((each) => ('index' in each ? [each] : leaves(each.library ?? each.value)));
  const processorOf = ({ predicate }) => JSON.stringify(predicate).match(/gfx\d+/)?.[0];
  const sorted = (items) => [...new Set(items)].map(String).sort();
  return ['gfx900', 'gfx906', undefined].flatMap((processor) => {
    const rows = library.rows.filter((row) => processorOf(row) === processor);
    const reached = leaves({ rows });
    if ((processor ? rows : reached).length === 0) return [];
    const [assembly, source] = [false, true].map((isSource) => {
      const chosen = solutions.filter(({ index }) => reached.some((leaf) => leaf.index === index));
      const names = chosen.filter(({ sizeMapping }) => sizeMapping.sourceKernel === isSource).map(({ name }) => name);
      return names.length > 0 ? sorted(names) : undefined;
    });
    return [{ processor, shards: sorted(reached.flatMap(({ value }) => value ?? [])), assembly, source }];
  });
}
