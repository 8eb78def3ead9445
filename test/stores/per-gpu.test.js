import { describe, expect, test } from 'vitest';
import { ccob, codeObject, cubin, cudaLibrary, cudaUnit, gzip, library, unit, zip } from '../support/build/index.js';
import { checkInProcess as check } from '../support/in-process.js';
import { alarmsOf } from '../support/report.js';
import { codeObjects, libraryOf, TWO } from '../support/samples.js';

const LISTED = { targets: TWO };
const each = (targets, entryOf) => Object.fromEntries(targets.map(entryOf));
const plugins = (...targets) => each(targets, (target) => [`lib/libconv_${target}.so`, libraryOf({ conv: [target] })]);

describe('libraries for one GPU each', () => {
  test.each([
    ['plugins', plugins(...TWO), TWO],
    ['folders', each(TWO, (target) => [`lib/${target}/libconv.so`, libraryOf({ conv: [target] })]), TWO],
    ['wheels', each(TWO, (target) => [`p_${target}-1.0.whl`, zip({ 'p/_C.so': libraryOf({ conv: [target] }) })]), TWO],
    [
      'extension modules',
      each([80, 90], (sm) => [`p/_ext_sm${sm}.so`, cudaLibrary([cudaUnit([`sm_${sm}`], ['k'])])]),
      ['sm_80', 'sm_90'],
    ],
  ])('pass as a complete set of %s', async (_, tree, targets) => {
    expect((await check(tree, { targets })).findings).toEqual([]);
    expect((await check(tree)).findings).toEqual([]);
  });

  test('lack a listed GPU once, together', async () => {
    expect(alarmsOf(await check(plugins(...TWO), { targets: [...TWO, 'gfx950'] }))).toEqual([
      'missing-target lib/libconv_*.so gfx950',
    ]);
  });

  test('the one that is named for a GPU must serve it, whatever the others hold', async () => {
    const tree = {
      'lib/libconv_gfx942.so': libraryOf({ conv: TWO }),
      'lib/libconv_gfx1100.so': libraryOf({ conv: ['gfx942'] }),
    };
    expect(alarmsOf(await check(tree, LISTED))).toEqual(['missing-target lib/libconv_gfx1100.so gfx1100']);
  });

  test.each([
    ['one of three', plugins(...TWO, 'gfx950'), plugins(...TWO)],
    ['one of two', plugins('gfx942', 'gfx950'), plugins('gfx942')],
  ])('lose a target with %s, although another library has it', async (_, base, head) => {
    const other = { 'lib/libdnn.so': libraryOf({ k: [...TWO, 'gfx950'] }) };
    const report = await check({ ...head, ...other }, {}, { ...base, ...other });
    expect(alarmsOf(report)).toEqual(['lost-target lib/libconv_gfx950.so gfx950']);
    expect(report.comparison.causes.map(({ label }) => label)).toEqual(['`libconv_gfx950.so`, removed']);
  });

  test.each(['lib/libconv_gfx11-generic.so', 'lib/libconv_generic.so', 'lib/libconv.so'])(
    'may be replaced by %s',
    async (path) => {
      expect(
        alarmsOf(await check({ [path]: libraryOf({ conv: ['gfx11-generic'] }) }, {}, plugins('gfx1100', 'gfx1101'))),
      ).toEqual([]);
    },
  );

  test('one may be replaced by one that is called generic, beside the others', async () => {
    const head = { ...plugins('gfx942'), 'lib/libconv_generic.so': libraryOf({ conv: ['gfx11-generic'] }) };
    expect(alarmsOf(await check(head, LISTED, plugins(...TWO)))).toEqual([]);
  });

  test('an override or waiver for one does not reach the others', async () => {
    const overrides = [{ path: '**/libconv_gfx942.so', targets: ['gfx942'], coverage: 'any-bundle' }];
    const other = (bytes) => ({ ...plugins('gfx942'), 'lib/libconv_gfx1100.so': bytes });
    const lost = ['lost-target lib/libconv_gfx1100.so gfx1100'];
    expect(alarmsOf(await check(other(libraryOf({ conv: ['gfx1101'] })), { overrides }, plugins(...TWO)))).toEqual(
      lost,
    );
    const gap = other(libraryOf({ conv: ['gfx1100'], pool: ['gfx1101'] }));
    expect(alarmsOf(await check(gap, { ...LISTED, overrides }))).toEqual([
      'missing-target lib/libconv_gfx1100.so gfx1100',
    ]);

    const waivers = [{ rule: 'runtime-hazard', path: '**/libconv_gfx942.so', reason: 'old' }];
    const old = other(library([ccob(unit(['gfx1100'], ['conv']), { version: 1 })]));
    expect((await check(old, { waivers, failOn: 'warning' })).passed).toBe(false);
  });

  test('overrides and waivers that name the single files still apply', async () => {
    const overrides = TWO.map((target) => ({ path: `**/libconv_${target}.so`, targets: [target] }));
    expect((await check(plugins(...TWO), { targets: [...TWO, 'gfx950'], overrides })).findings).toEqual([]);
    const waivers = [{ rule: 'missing-target', path: '**/libconv_gfx942.so', reason: 'later' }];
    expect((await check(plugins(...TWO), { targets: [...TWO, 'gfx950'], waivers })).passed).toBe(true);
  });
});

describe('code objects for one GPU each', () => {
  test('belong to the folder that they lie in when each is compressed by itself', async () => {
    const tree = each(['sm_86', 'sm_120'], (target) => [`lib/k_${target}.cubin.gz`, gzip(cubin(target, ['k']))]);
    expect(alarmsOf(await check(tree, { targets: ['sm_86', 'sm_120', 'sm_90'] }))).toEqual([
      'missing-target lib sm_90',
    ]);
  });

  test('an empty one that should be compressed is a warning, and against base a loss', async () => {
    const tree = (bytes) => ({ 'k/a_sm_80.cubin.gz': gzip(cubin('sm_80', ['k'])), 'k/a_sm_90.cubin.gz': bytes });
    expect(alarmsOf(await check(tree('')))).toEqual(['not-inspected k/a_sm_90.cubin.gz']);
    expect(alarmsOf(await check(tree(''), {}, tree(gzip(cubin('sm_90', ['k'])))))).toEqual([
      'lost-target k/a_sm_90.cubin.gz sm_90',
    ]);
  });

  test('fold in from amd-gfx942/ as from gfx942/', async () => {
    expect(
      (
        await check(
          each(TWO, (target) => [`k/amd-${target}/a.hsaco`, codeObject(target)]),
          LISTED,
        )
      ).findings,
    ).toEqual([]);
  });

  const whole = { ...codeObjects('k', 'gfx942'), ...codeObjects('k', 'gfx1100') };
  const without = (...names) => Object.fromEntries(Object.entries(whole).filter(([path]) => !names.includes(path)));
  test.each([
    ['while its twin remains', without('k/gemm_gfx1100.co'), ['removed-file k/gemm_gfx1100.co gfx1100']],
    [
      'with its twin',
      without('k/gemm_gfx1100.co', 'k/gemm_gfx942.co'),
      ['removed-file k/gemm_gfx1100.co gfx1100', 'removed-file k/gemm_gfx942.co gfx942'],
    ],
    [
      'for a generic',
      {
        ...without('k/gemm_gfx1100.co'),
        'k/gemm_gfx11-generic.co': codeObjects('k', 'gfx11-generic')['k/gemm_gfx11-generic.co'],
      },
      [],
    ],
  ])('one is gone %s', async (_, head, alarms) => {
    expect(alarmsOf(await check(head, {}, whole))).toEqual(alarms);
  });
});
