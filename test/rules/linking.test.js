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
  ET,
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
import { diff, folderWith, reportOf, scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { TWO } from '../support/samples.js';
import { under } from '../support/tree.js';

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
    expect(causes[0].label).toMatch(/^code that is no longer optimised/);
  });

  test('that is no cause if base has code object version 4, which may hide it, as in SpFFT', async () => {
    const base = await reportOf(folderWith(real('plain')), ['scan', '.']);
    for (const image of base.files[0].bundles.flatMap(({ images }) => images)) image.codeObjectVersion = 4;
    const folder = folderWith({ ...real('unoptimised'), 'base.json': JSON.stringify(base) });
    const { causes } = (await reportOf(folder, ['scan', 'a.so', '--base', 'base.json'])).comparison;
    expect(causes).not.toEqual([]);
    expect(causes.filter(({ label }) => label.includes('optimised'))).toEqual([]);
  });
});

test('a real library: its needs, its run path, and its strong imports other than those of glibc', async () => {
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

  test('that is a DLL is missed by a binding with no GPU code too', async () => {
    const head = { 'a.dll': dll([unit(TWO)]), 'b.pyd': dll([], { imports: { library: 'pool.dll', names: ['get'] } }) };
    const { findings } = await diff({ ...head, 'pool.dll': dll([]) }, head);
    expect(findings).toMatchObject([{ rule: 'missing-file', severity: 'error', path: 'b.pyd' }]);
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
    ['was weak', { weakExports: ['run_quant'] }, { 'a.so': user() }, ['error missing-symbol']],
  ])('a definition that %s', async (_, defined, head, expected) => {
    const base = { 'a.so': user(), 'libops.so': host(defined) };
    expect(gravesOf(await diff(base, { ...head, 'libops.so': host({ exports: ['other'] }) }))).toEqual(expected);
  });
});

describe('every linked file of a package with GPU code', () => {
  const program = (linking) => hostOnly({ type: ET.EXEC, linking });
  const CORE = { 'lib/libcore.so': gpu({}) };
  const pool = (linking) => ({ 'lib/libpool.so.1': host({ soname: 'libpool.so.1', ...linking }) });
  const app = (linking) => ({
    'bin/app': program({ needed: ['libpool.so.1'], runPath: '$ORIGIN/../lib', ...linking }),
  });
  const judge = async (base, head) => gravesOf(await diff({ ...CORE, ...base }, { ...CORE, ...head }));
  const V2 = { imports: ['get@V2'], versionsNeeded: { 'libpool.so.1': ['V2'] } };

  test('one finding names the programs that lost a library, and none is about its symbols', async () => {
    const programs = { ...CORE, ...app({ imports: ['get'] }), 'bin/tool': program({ needed: ['libpool.so.1'] }) };
    expect((await diff({ ...programs, ...pool({ exports: ['get'] }) }, programs)).findings).toMatchObject([
      { rule: 'missing-file', message: expect.stringContaining('`app` and `tool` need `libpool.so.1`') },
    ]);
  });

  test('a package with no GPU code is not judged', async () => {
    const wheels = (tools) => ({ 'core.whl': zip(CORE), 'tools.whl': zip(tools) });
    expect(gravesOf(await diff(wheels({ ...app(), ...pool() }), wheels(app())))).toEqual([]);
  });

  test.each([
    ['is still there', { exports: ['get@V2'] }, []],
    ['has lost its version', { exports: ['get'] }, []],
    ['has only another version', { exports: ['get@V1', 'put@V2'] }, ['error missing-symbol']],
    ['has a version that is gone', { exports: ['get@V1'] }, ['error missing-symbol']],
  ])('a versioned symbol that %s', async (_, library, expected) => {
    const head = { ...app(V2), ...pool(library) };
    expect(await judge({ ...app(V2), ...pool({ exports: ['get@V2'] }) }, head)).toEqual(expected);
    expect(await judge(head, head)).toEqual([]);
  });

  test('an import whose version names an outside library is not judged', async () => {
    const user = app({
      needed: ['libpool.so.1', 'libz.so'],
      imports: ['get@Z1'],
      versionsNeeded: { 'libz.so': ['Z1'] },
    });
    expect(await judge({ ...user, ...pool({ exports: ['get'] }) }, { ...user, ...pool() })).toEqual([]);
  });

  test("a program's copy of a variable is no definition", async () => {
    const user = app({ copies: ['table'] });
    const head = { ...user, ...pool() };
    expect(await judge({ ...user, ...pool({ exports: ['table'] }) }, head)).toEqual(['error missing-symbol']);
  });

  test.each([
    [{ exports: ['get'] }, ['libpool.so.1', 'libmpi.so'], 'error'],
    [{ weakExports: ['get'] }, ['libpool.so.1', 'libmpi.so'], 'warning'],
    [{ weakExports: ['get'] }, ['libpool.so.1', 'libstdc++.so.6'], 'error'],
    [{ exports: ['get'] }, ['libmpi.so'], 'warning'],
    [{ exports: ['get'] }, [], 'error'],
  ])('the definition %j is lost to a file that needs %j: %s', async (library, needed, severity) => {
    const user = app({ needed, imports: ['get'] });
    const found = await judge({ ...user, ...pool(library) }, { ...user, ...pool() });
    expect(found).toEqual([`${String(severity)} missing-symbol`]);
  });

  test('a library whose symbols cannot be read loses none', async () => {
    const user = app({ imports: ['get'] });
    const sectionless = { 'lib/libpool.so.1': patch(host({ exports: ['get'] }), 40, 8, 0) };
    const found = await judge({ ...user, ...pool({ exports: ['get'] }) }, { ...user, ...sectionless });
    expect(found).toEqual(['notice not-inspected']);
  });

  test.each([
    ['is an RPATH, which is inherited', { runPath: undefined, rpath: '$ORIGIN/../lib' }, []],
    ['becomes a RUNPATH', {}, ['warning library-path']],
    ['becomes a RUNPATH, and it loads both libraries', { needed: ['libpool.so.1', 'libdeep.so'] }, []],
  ])("a program's run path %s", async (_, linking, expected) => {
    const libraries = { ...pool({ needed: ['libdeep.so'] }), 'lib/libdeep.so': host() };
    const base = { ...app({ runPath: undefined, rpath: '$ORIGIN/../lib' }), ...libraries };
    expect(await judge(base, { ...app(linking), ...libraries })).toEqual(expected);
  });

  test('a symbol that moved to a library which is not loaded is a warning', async () => {
    const user = app({ imports: ['get'] });
    const head = { ...user, ...pool(), 'lib/libother.so': host({ exports: ['get'] }) };
    expect(await judge({ ...user, ...pool({ exports: ['get'] }) }, head)).toEqual(['warning library-path']);
  });

  test('a library that keeps only its SONAME is a warning, and a broken link to it an error', async () => {
    const renamed = { ...app(), 'lib/libpool.so.1.4': pool()['lib/libpool.so.1'] };
    const broken = { ...renamed, 'lib/libpool.so.1': { link: 'libpool.so.1.3' } };
    expect(await judge({ ...app(), ...pool() }, renamed)).toEqual(['warning library-path']);
    expect(await judge({ ...app(), ...pool() }, broken)).toEqual(['error missing-file']);
    expect(gravesOf(await scan({ 'p.tar': tar({ ...CORE, ...broken }) }))).toEqual(['error missing-file']);
    expect(gravesOf(await scan({ ...CORE, ...renamed }))).toEqual([]);
  });

  test("a file may go on using the system's library beside a vendored copy", async () => {
    const tree = (major) => ({ ...app({ needed: [`libgomp.so.${major}`] }), [`libgomp-1a2b3c4d.so.${major}`]: host() });
    expect(await judge(tree(1), tree(2))).toEqual([]);
  });

  test('a stub of the driver may go', async () => {
    const user = app({ needed: ['libcuda.so.1'] });
    expect(await judge({ ...user, 'stubs/libcuda.so': host({ soname: 'libcuda.so.1' }) }, user)).toEqual([]);
  });

  const glibc = (version) => ({ linking: { needed: ['libc.so.6'], versionsNeeded: { 'libc.so.6': [version] } } });
  const needing = (...needed) => ({ linking: { needed } });
  test.each([
    [{ stack: 'plain', linking: {} }, { stack: 'executable', linking: {} }, ['warning executable-stack']],
    [{ stack: 'plain', linking: {} }, { linking: {} }, ['warning executable-stack']],
    [glibc('GLIBC_2.9'), glibc('GLIBC_2.34'), ['warning glibc']],
    [glibc('GLIBC_2.34'), glibc('GLIBC_ABI_DT_RELR'), ['warning glibc']],
    [glibc('GLIBC_2.34'), glibc('GLIBC_2.9'), []],
    [needing(), needing('libcuda.so.1'), ['warning runtime-library']],
    [needing('libamdhip64.so'), needing('libamdhip64.so.6'), []],
  ])('two files go from %j to %j: %j', async (before, after, expected) => {
    const files = (options) => ({ 'a.so': hostOnly(options), 'b.so': hostOnly(options) });
    expect(await judge(files(before), files(after))).toEqual(expected);
    expect(await judge(files(before), { ...files(before), 'new.so': hostOnly(after) })).toEqual([]);
  });

  test('a stored base without symbol versions gives only the findings that it can show', async () => {
    const user = (stack) => ({
      'bin/app': hostOnly({
        type: ET.EXEC,
        stack,
        linking: { needed: ['libpool.so.1'], copies: ['mpi_world'], ...V2 },
      }),
    });
    const report = await scan({ ...CORE, ...user('plain'), ...pool({ exports: ['get@V1'] }) });
    // Such a report has a program's copies among its exports.
    const [{ linking: copier }] = (await scan({ 'a.so': host({ exports: ['mpi_world'] }) })).files;
    for (const file of report.files) {
      const { needed, runPath, exports } = file.linking;
      file.linking = { needed, runPath, exports: file.path === 'bin/app' ? copier.exports : exports };
    }
    const against = async (head) => {
      const folder = folderWith({ 'base.json': JSON.stringify(report), ...under('head', { ...CORE, ...head }) });
      return gravesOf(await reportOf(folder, ['diff', 'base.json', 'head']));
    };
    expect(await against({ ...user('executable'), ...pool({ exports: ['get@V1', 'put@V2'] }) })).toEqual([]);
    expect(await against({ ...user('plain'), ...pool({ exports: ['put@V2'] }) })).toEqual(['error missing-symbol']);
    expect(await against(user('plain'))).toEqual(['error missing-file']);
  });
});

describe('a file that the dynamic loader refuses', () => {
  const good = fixture('loading/linked.so');

  test.each(['.dynamic', '.dynsym', '.dynstr', '.gnu.version_r', '.gnu.hash', '.rela.dyn'])(
    'has %s zeroed',
    async (name) => {
      const { offset, size } = findSection(good, name);
      const { findings } = await scan({ 'a.so': Buffer.from(good).fill(0, offset, offset + size) });
      expect(findings).toMatchObject([
        { rule: 'corrupt-file', message: expect.stringContaining(`${name} is all zeros`) },
      ]);
    },
  );

  test.each([
    ['a misaligned segment', patch(gpu({}), 64 + 16, 8, 0x200008), 'misaligned'],
    ['a .dynamic that ends at once', patch(good, findSection(good, '.dynamic').offset, 8, 0), 'does not lead'],
  ])('has %s', async (_, bytes, words) => {
    const { findings } = await scan({ 'a.so': bytes });
    expect(findings).toMatchObject([{ rule: 'corrupt-file', message: expect.stringContaining(words) }]);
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
