// What a host file registers, imports and needs.
import { describe, expect, test } from 'vitest';
import {
  ar,
  bundle,
  codeObject,
  cudaUnit,
  deb,
  dll,
  entryId,
  findSection,
  gzip,
  hostOnly,
  library,
  patch,
  SHF,
  tar,
  unit,
  zip,
} from '../support/build/index.js';
import { diff, scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { TWO } from '../support/samples.js';

const real = (name) => ({ 'a.so': fixture(`loading/${name}.so`) });
const gpu = (linking) => library([unit(TWO, ['gemm'])], { linking });
const host = (linking = {}) => hostOnly({ linking });
const gravesOf = ({ findings }) => findings.map(({ severity, rule, cause }) => `${severity} ${cause ?? rule}`);

describe('what the host registers', () => {
  test.each([
    ['host-only', 'warning missing-kernel'],
    ['host-only-no-plt', 'warning missing-kernel'],
    ['guarded', 'warning missing-kernel'],
    ['launches', 'error missing-symbol'],
    ['unoptimised', 'notice debug-build'],
  ])('%s with no base: %s', async (name, expected) => {
    const report = await scan(real(name));
    expect(gravesOf(report)).toEqual([expected]);
    expect(report.findings[0].message).toMatch(/scale|quantize|2 kernels/);
  });

  test.each([
    ['plain', 'host-only', ['error missing-kernel']],
    ['plain-aarch64', 'host-only-aarch64', ['error missing-kernel']],
    ['plain', 'guarded', ['error missing-kernel']],
    ['plain', 'unregistered', []],
    ['plain', 'unoptimised', ['warning debug-build']],
  ])('from %s to %s: %j', async (base, head, expected) => {
    expect(gravesOf(await diff(real(base), real(head)))).toEqual(expected);
  });

  test.each(['unregistered', 'host-only-aarch64'])('nothing can be said against %s by itself', async (name) => {
    expect((await scan(real(name))).findings).toEqual([]);
  });

  test.each([
    ['.rodata', 'gemm\0', []],
    ['.rodata', 'gemm\0cast\0', ['error missing-kernel']],
    ['.lrodata', 'gemm\0', []],
    ['.lrodata', 'gemm\0cast\0', ['error missing-kernel']],
    ['.elsewhere', 'gemm\0', ['error missing-kernel']],
  ])('one GPU loses `cast`, and %s holds %j: %j', async (name, data, expected) => {
    const built = (kernels) => {
      const code = bundle([
        [entryId('gfx942'), codeObject('gfx942', ['gemm', 'cast'])],
        [entryId('gfx1100'), codeObject('gfx1100', kernels)],
      ]);
      const before = [{ name, flags: SHF.ALLOC, data }];
      return { 'a.so': library([code], { before, imports: ['__hipRegisterFatBinary'] }) };
    };
    expect(gravesOf(await diff(built(['gemm', 'cast']), built(['gemm'])))).toEqual(expected);
  });

  test.each([
    ['__nv_module_id', ['scale']],
    ['__nv_relfatbin', undefined],
  ])('beside %s, a kernel with no code is %j', async (name, expected) => {
    const before = [{ name, flags: SHF.ALLOC, data: cudaUnit(['sm_80'], ['gemm']) }];
    const { files } = await scan({ 'a.so': library([unit(TWO, ['gemm'])], { before, entries: ['gemm', 'scale'] }) });
    expect(files[0].unlinkedKernels).toEqual(expected);
  });

  test('a static archive is judged against its base too', async () => {
    const [base, head] = ['plain', 'host-only'].map((name) => ({ 'a.a': ar({ 'a.o': fixture(`loading/${name}.o`) }) }));
    expect(gravesOf(await diff(base, head))).toEqual(['error missing-kernel']);
    expect(gravesOf(await diff(head, head))).toEqual([]);
  });

  test('unoptimised code is one cause of growth', async () => {
    const { causes } = (await diff(real('plain'), real('unoptimised'))).comparison;
    expect(causes[0].label).toMatch(/^code built without optimisation/);
  });
});

test('a real library: its needs, its run path, and only the imports that are neither weak nor versioned', async () => {
  const [{ linking }] = (await scan(real('linked'))).files;
  expect(linking).toMatchObject({ needed: ['libpool.so.1', 'libc.so.6'], runPath: ['$ORIGIN/../deps'] });
  expect(linking.imports.filter((name) => !name.includes('hip'))).toEqual(['pool_get']);
});

describe('a needed library', () => {
  const user = (runPath, needed = 'libpool.so.1') => gpu({ needed: [needed, 'libc.so.6'], runPath });
  const BASE = { 'lib/a.so': user('$ORIGIN/../deps'), 'deps/libpool.so.1': host() };

  test.each([
    ['is gone', { 'lib/a.so': user('$ORIGIN/../deps') }, ['error missing-file']],
    ['is a link to nothing', { ...BASE, 'deps/libpool.so.1': { link: 'libpool.so.1.2' } }, ['error missing-file']],
    [
      'has a new name at one end only',
      { ...BASE, 'lib/a.so': user('$ORIGIN/../deps', 'libpool-1a2b3c4d.so.1') },
      ['error missing-file'],
    ],
    ['is linked in', { 'lib/a.so': gpu({ needed: ['libc.so.6'] }) }, []],
    ['has moved', { 'lib/a.so': user('$ORIGIN/../deps'), 'other/libpool.so.1': host() }, ['warning library-path']],
    ['has lost the run path', { ...BASE, 'lib/a.so': user('/build/deps') }, ['warning library-path']],
    [
      'is reached through links',
      {
        'lib/a.so': user('/none:${ORIGIN}/../alias'),
        alias: { link: 'deps' },
        'deps/libpool.so.1.2': host(),
        'deps/libpool.so.1': { link: 'libpool.so.1.2' },
      },
      [],
    ],
  ])('that %s', async (_, head, expected) => {
    expect(gravesOf(await diff(BASE, head))).toEqual(expected);
  });

  test("is not found in another Python's wheel", async () => {
    const wheels = (second) => ({ 'p-cp311.whl': zip(BASE), 'p-cp312.whl': zip(second) });
    const { findings } = await diff(wheels(BASE), wheels({ 'lib/a.so': BASE['lib/a.so'] }));
    expect(findings).toMatchObject([{ rule: 'missing-file', path: 'p-cp312.whl!/lib/a.so' }]);
  });

  test.each([
    ['/opt/deps', 'opt/deps', []],
    [undefined, 'usr/lib/x86_64-linux-gnu', []],
    ['/opt/deps', 'opt/other', ['warning library-path']],
  ])('in a deb, with the run path %s and in %s', async (runPath, folder, expected) => {
    const packed = (tree) => ({ 'p.deb': deb(gzip(tar(tree))) });
    expect(
      gravesOf(await diff(packed(BASE), packed({ 'lib/a.so': user(runPath), [`${folder}/libpool.so.1`]: host() }))),
    ).toEqual(expected);
  });

  test('that is a DLL is found in any case', async () => {
    const head = { 'a.dll': dll([unit(TWO)], { imports: { library: 'POOL.dll', names: ['get'] } }) };
    const base = { ...head, 'pool.dll': dll([]) };
    expect(gravesOf(await diff(base, base))).toEqual([]);
    expect(gravesOf(await diff(base, head))).toEqual(['error missing-file']);
  });
});

describe('missing-symbol', () => {
  const STUB = '_Z23__device_stub__quantizePf';

  test.each([
    ...[STUB, '__cudaRegisterLinkedBinary_1a', '__fatbinwrap_1a', '__hip_fatbin_1a'].map((name) => [
      name,
      ['libamdhip64.so', 'libstdc++.so.6'],
      'error',
    ]),
    [STUB, ['libnvJitLink.so.13', 'libcusparseLt.so.0', 'libhipblaslt.so.1'], 'error'],
    [STUB, ['libother.so'], 'warning'],
    [STUB, ['librocket.so'], 'warning'],
  ])('%s, in a file that needs %j: %s', async (name, needed, severity) => {
    const tree = { 'a.so': gpu({}), 'b.so': host({ imports: [name, 'malloc'], needed }) };
    expect(gravesOf(await scan(tree))).toEqual([`${String(severity)} missing-symbol`]);
    expect(gravesOf(await scan({ ...tree, 'c.so': host({ weakExports: [name] }) }))).toEqual([]);
  });

  const user = (needed = []) => gpu({ imports: ['run_quant', 'PyErr_Clear'], needed: ['libops.so', ...needed] });
  test.each([
    ['is gone', { exports: ['run_quant'] }, { 'a.so': user() }, ['error missing-symbol']],
    [
      'may be in a new dependency',
      { exports: ['run_quant'] },
      { 'a.so': user(['libquant.so']) },
      ['warning missing-symbol'],
    ],
    ['has moved', { exports: ['run_quant'] }, { 'a.so': user(), 'libnew.so': host({ exports: ['run_quant'] }) }, []],
    ['was weak', { weakExports: ['run_quant'] }, { 'a.so': user() }, []],
  ])('a definition that %s', async (_, defined, head, expected) => {
    const base = { 'a.so': user(), 'libops.so': host(defined) };
    expect(gravesOf(await diff(base, { ...head, 'libops.so': host({ exports: ['other'] }) }))).toEqual(expected);
  });
});

test.each([
  ['a name of a needed library', '.dynamic', ({ offset }) => offset + 8],
  ['a name of a symbol', '.dynsym', ({ offset }) => offset + 24],
  ['the link to the strings', '.dynamic', ({ header }) => header + 40],
])('damage to %s is a clear finding', async (_, section, placeIn) => {
  const good = gpu({ needed: ['libc.so.6'], exports: ['run'] });
  const { findings } = await scan({ 'a.so': patch(good, placeIn(findSection(good, section)), 4, 0xffffff) });
  expect(findings).toMatchObject([{ rule: 'corrupt-file', message: expect.stringContaining('dynamic loader') }]);
});

test("last week's wheel does not supply the new one's library", async () => {
  const user = { 'a.so': gpu({ needed: ['libpool.so'] }) };
  const old = { 'p-1.0.whl': zip({ ...user, 'libpool.so': host() }) };
  expect((await diff(old, { ...old, 'p-1.1.whl': zip(user) })).findings).toMatchObject([
    { rule: 'missing-file', path: 'p-1.1.whl!/a.so' },
  ]);
});
