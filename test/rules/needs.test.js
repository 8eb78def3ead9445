// What the runtimes refuse, and which release a build needs.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { occupancyOn } from '../../src/targets/occupancy.ts';
import {
  bundle,
  ccob,
  codeObject,
  cubin,
  cudaLibrary,
  dll,
  entryId,
  fatbin,
  hostOnly,
  library,
  patch,
  ptx,
  unit,
  zeros,
  zip,
} from '../support/build/index.js';
import { diff, folderWith, reportOf, run, scan, sides } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { checkInProcess } from '../support/in-process.js';
import { TWO } from '../support/samples.js';

const gravesOf = ({ findings }) => findings.map(({ severity, rule, cause }) => `${severity} ${cause ?? rule}`);
const hip = (major, { version = 5, kernels = ['gemm'], versions } = {}) => {
  const name = `libamdhip64.so.${major}`;
  const linking = { needed: [name], versionsNeeded: versions && { [name]: versions } };
  return library([unit(TWO, kernels, { version })], { linking });
};
const toolkit = (release) => ({ sections: [{ name: '.note.nv.tkinfo', data: `release ${release}, V1` }] });
const cuda = (entries, needed = []) => cudaLibrary([fatbin(entries)], { linking: { needed } });
const sm80 = (release, more) => ({ target: 'sm_80', image: cubin('sm_80', ['k'], toolkit(release)), ...more });
const compute = (number, version) => ({ target: `compute_${number}`, image: ptx(`compute_${number}`, ['k']), version });

describe('entry IDs, as the HIP runtimes 5.2 to 7.2 treat them', () => {
  const [ALL, NONE] = [['5.7', '6.4', '7.2'], []];
  test.each([
    ['hip-amdgcn-amd-amdhsa--gfx90a', ALL, ALL],
    ['hip-amdgcn-amd-amdhsa-gfx90a', ['5.7'], NONE],
    ['hipv4-amdgcn-amd-amdhsa-unknown-gfx90a', NONE, ALL],
    ['openmp-amdgcn-amd-amdhsa--gfx90a', NONE, ALL],
    ['hcc-amdgcn-amd-amdhsa--gfx90a', ALL, NONE],
    ['hipv4-amdgcn-amd-amdhsa-gfx90a', NONE, NONE],
    ['hipv4-amdgcn-amd-amdpal--gfx90a', NONE, NONE],
    ['hipv4-amdgcn-amd-amdhsa--gfx90a-xnack-', NONE, NONE],
    ['hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-:sramecc+', ['6.4', '7.2'], ALL],
  ])('%s', async (id, ifPlain, ifCompressed) => {
    const plain = bundle([[id, codeObject('gfx90a', ['k'], { version: 4 })]]);
    for (const [bytes, loading, asked] of [
      [plain, ifPlain, ALL],
      [ccob(plain, { version: 2 }), ifCompressed, ['6.4', '7.2']],
    ]) {
      const tree = { 'a.so': library([bytes]) };
      for (const minRocm of asked)
        expect((await checkInProcess(tree, { minRocm, targets: ['gfx90a'] })).passed, minRocm).toBe(
          loading.includes(minRocm),
        );
      const severity = loading === ALL ? [] : [loading === NONE ? 'error entry-id' : 'warning entry-id'];
      expect(gravesOf(await checkInProcess(tree))).toEqual(severity);
    }
  });

  test.each([
    ['gfx9-generic', 'gfx906', { 6.4: 'warning', 7.2: 'error' }],
    ['gfx11-generic', 'gfx1152', { 6.4: 'error', 7.2: 'warning' }],
  ])('%s for %s', async (generic, gpu, verdicts) => {
    const tree = { 'a.so': library([unit([generic])]) };
    expect(gravesOf(await checkInProcess(tree))).toEqual([]);
    for (const [minRocm, severity] of Object.entries(verdicts))
      expect(gravesOf(await checkInProcess(tree, { minRocm, targets: [gpu] }))).toEqual([`${severity} generic-target`]);
  });
});

describe('code objects that the runtime refuses', () => {
  const bundled = (image) => ({ 'a.so': library([bundle([[entryId('gfx942'), image]])]) });
  const relocatable = patch(codeObject('gfx942'), 16, 2, 1);

  test.each([
    ['without a symbol table', codeObject('gfx942', ['k'], { stripped: true }), 'error stripped'],
    ['that was never linked', relocatable, 'error corrupt-image'],
    ['whose code is zeros', codeObject('gfx942', [{ name: 'k', code: zeros(64) }]), 'error corrupt-image'],
  ])('one %s, in a bundle or loose', async (_, image, expected) => {
    expect(gravesOf(await scan(bundled(image)))).toEqual([expected]);
    expect(gravesOf(await scan({ 'k.hsaco': image }))).toEqual([expected]);
  });

  test('an object on its way to the linker is fine', async () => {
    expect((await scan({ 'k.o': relocatable })).findings).toEqual([]);
  });

  test('a relocation against an undefined symbol is named', async () => {
    const { findings } = await scan({ 'a.so': fixture('offload/openmp.so') });
    expect(findings[0]).toMatchObject({
      rule: 'missing-symbol',
      message: expect.stringContaining('__kmpc_target_init'),
    });
  });
});

describe('needs', () => {
  test.each([
    ['the higher of form and runtime', { a: hip(6, { version: 6 }) }, [], { rocm: '6.2' }],
    [
      'the runtime of a file without GPU code',
      {
        a: hip(6),
        b: hostOnly({ linking: { needed: ['libamdhip64-0a1b2c3d.so.7.1'] } }),
        c: hip(7, { kernels: ['x'] }),
      },
      [],
      { rocm: '7.0' },
    ],
    [
      'a DLL',
      { a: dll([unit(TWO, ['k'], { version: 4 })], { imports: { library: 'amdhip64_6.dll', names: ['hipMalloc'] } }) },
      [],
      { rocm: '6.0' },
    ],
    [
      'the lower of two alternatives',
      { 'p.whl': zip({ 'librocm6.so': hip(6), 'librocm7.so': hip(7) }) },
      [],
      { rocm: '6.0' },
    ],
    ["HIP's symbol versions", { a: hip(6, { versions: ['hip_4.2', 'hip_6.1'] }) }, [], { rocm: '6.2' }],
    [
      'a library beside a program with the same kernels',
      { 'libops.so': hip(6, { versions: ['hip_6.4'] }), bench: hip(6) },
      [],
      { rocm: '6.4' },
    ],
    ['cuBLAS', { a: cuda([sm80('11.8')], ['libcublas.so.12']) }, [], { cuda: '12.0' }],
    ["a cubin's toolkit", { a: cuda([sm80('12.9')]) }, [], { cuda: '12.0' }],
    ['zstd', { a: cuda([sm80('12.9', { compression: 'zstd' })]) }, [], { cuda: '12.4' }],
    ['PTX beside its cubin', { a: cuda([sm80('12.9'), compute(80, [8, 8])]) }, [], { cuda: '12.0' }],
    [
      'PTX for a listed GPU',
      { a: cuda([sm80('12.9'), compute(80, [8, 8])]) },
      ['--targets', 'sm_90'],
      { cuda: '12.9' },
    ],
    ['PTX with no cubin', { a: cuda([sm80('12.9'), compute(90, [8, 6])]) }, [], { cuda: '12.7' }],
    ['both vendors', { a: hip(6), b: cuda([sm80('11.8')], ['libcudart.so.11.0']) }, [], { rocm: '6.0', cuda: '11.0' }],
    [
      'only the listed vendor',
      { a: hip(6), b: cuda([sm80('11.8')], ['libcudart.so.11.0']) },
      ['--targets', 'gfx942'],
      { rocm: '6.0' },
    ],
    ['real nvcc output', { a: fixture('loading/cuda-here.so') }, [], { cuda: '13.0' }],
  ])('%s', async (_, tree, flags, needs) => {
    expect((await scan(tree, ...flags)).needs).toEqual(needs);
  });

  test.each(['text', 'markdown', 'json', 'html', 'junit'])(
    '%s states it, with the reason and the ceiling',
    async (format) => {
      const { stdout } = await run(folderWith({ a: hip(6, { version: 6 }) }), ['scan', '.', '--format', format]);
      expect(stdout).toMatch(/Needs ROCm 6\\?\.2: code object version 6\\?\. Only ROCm 6\\?\.x has/);
    },
  );

  test.each([
    [hip(7), [], ['warning runtime-library']],
    [hip(7), ['--min-rocm', '7.1'], []],
    [hip(7), ['--min-rocm', '6.4'], ['error runtime-library']],
    [hip(6), ['--min-rocm', '7.0'], ['error runtime-library']],
    [hip(7), ['--min-rocm', '10.0'], []],
    [hip(6), ['--min-rocm', '10.0'], ['error runtime-library']],
    [hip(7), ['--min-rocm', '11.0'], []],
    [hip(6, { versions: ['hip_6.1'] }), [], ['warning runtime-library']],
    [hip(6, { versions: ['hip_6.1'] }), ['--min-rocm', '6.1'], ['error runtime-library']],
  ])('against a base for ROCm 6: %#', async (head, flags, expected) => {
    expect(gravesOf(await diff({ a: hip(6) }, { a: head }, ...flags))).toEqual(expected);
  });

  test.each([
    ['11.7', ['error ptx-version']],
    ['11.8', []],
    ['12.1', []],
  ])('alternatives for CUDA 11.8, 12.1 and 12.4 with min-cuda %s: %j', async (oldest, expected) => {
    const versions = { 118: [7, 8], 121: [8, 1], 124: [8, 4] };
    const files = Object.entries(versions).map(([name, version]) => [
      `libq_cuda${name}.so`,
      cuda([compute(80, version)]),
    ]);
    expect(gravesOf(await scan({ 'p.whl': zip(Object.fromEntries(files)) }, '--min-cuda', oldest))).toEqual(expected);
  });

  test('a need that only PTX has names the GPUs that run on it', async () => {
    const { needsSummary } = await scan({ a: cuda([sm80('12.9'), compute(80, [8, 8])]) }, '--targets', 'sm_80;sm_90');
    expect(needsSummary).toBe('Needs CUDA 12.9 on sm_90: PTX 8.8.');
  });

  test.each([
    ['12.9', /^Pass `--compress-mode=speed`/],
    ['13.0', /^Build with CUDA 12\.0,/],
  ])('the advice for zstd from CUDA %s brings the old need back', async (release, help) => {
    const head = { a: cuda([sm80(release, { compression: 'zstd' })]) };
    expect((await diff({ a: cuda([sm80('12.9')]) }, head)).findings).toMatchObject([
      { help: expect.stringMatching(help) },
    ]);
  });

  test('a stored base without symbol versions shows no rise by them', async () => {
    const tree = { a: hip(6, { versions: ['hip_6.1'] }) };
    const report = await scan(tree);
    delete report.files[0].linking.versionsNeeded;
    const folder = sides({}, tree, { 'base.json': JSON.stringify(report) });
    expect((await reportOf(folder, ['diff', 'base.json', 'head'])).findings).toEqual([]);
  });

  test('an older runtime that the build ships is no ceiling', async () => {
    expect(gravesOf(await scan({ a: hip(6), 'libamdhip64.so.6': hostOnly() }, '--min-rocm', '7.0'))).toEqual([]);
  });

  test('a rise is one paragraph with its reasons and both releases', async () => {
    const folder = sides(
      { a: hip(6), b: hip(6, { kernels: ['x'] }) },
      { a: hip(7, { version: 6 }), b: hip(7, { version: 6, kernels: ['x'] }) },
    );
    const { stdout } = await run(folder, ['diff', 'base', 'head', '--format', 'markdown']);
    expect(stdout.match(/^\*\*⚠️.*/gm)).toEqual([expect.stringMatching(/ROCm 7\.0.*libamdhip64\.so\.7.*ROCm 6\.0/)]);
  });

  test.each([
    ['12.3', ['error fatbin-compression']],
    ['CUDA 12.4', []],
  ])('min-cuda %s', async (oldest, expected) => {
    const [base, head] = [undefined, 'zstd'].map((compression) => ({ a: cuda([sm80('12.9', { compression })]) }));
    expect(gravesOf(await diff(base, head, '--min-cuda', oldest))).toEqual(expected);
  });

  test.each([
    ['12.9', 'warning'],
    ['13.0', 'notice'],
  ])('a change to zstd in a build from CUDA %s is a %s', async (release, severity) => {
    const [base, head] = [undefined, 'zstd'].map((compression) => ({ a: cuda([sm80(release, { compression })]) }));
    expect(gravesOf(await diff(base, head))).toEqual([`${severity} fatbin-compression`]);
  });

  test('two runtimes in one package are a warning, unless they are alternatives', async () => {
    const [six, seven] = [hip(6), hip(7, { kernels: ['other'] })];
    expect(gravesOf(await scan({ 'p.whl': zip({ 'a.so': six, 'b.so': seven }) }))).toEqual(['warning runtime-library']);
    expect(gravesOf(await scan({ 'p.whl': zip({ 'a.so': six }), 'q.whl': zip({ 'b.so': seven }) }))).toEqual([]);
    for (const kernels of [['gemm', 'other'], ['gemm']]) {
      const files = { 'a.so': hip(6, { kernels: ['gemm', 'axpy'] }), 'b.so': hip(7, { kernels }) };
      expect(gravesOf(await scan({ 'p.whl': zip(files) }))).toEqual(['warning runtime-library']);
    }
    for (const flags of [[], ['--min-rocm', '6.2'], ['--min-rocm', '7.1']])
      expect(gravesOf(await scan({ 'p.whl': zip({ 'a.so': six, 'b.so': hip(7) }) }, ...flags))).toEqual([]);
  });
});

describe.each([
  ['hostcall', { hostcall: true }],
  ['dynamic-stack', { dynamicStack: true }],
])('%s', (cause, trait) => {
  const tree = (...kernels) => ({ 'a.so': library([unit(TWO, kernels)]) });
  const asking = (name) => ({ name, ...trait });

  test.each([
    ['a kernel gains it', tree('a', 'b'), tree(asking('a'), asking('b')), 1],
    ['the first new kernel has it', tree('a'), tree('a', asking('b')), 1],
    ['a further new kernel has it', tree(asking('a')), tree(asking('a'), asking('b')), 0],
    [
      'the first has it in a library to which other code moves',
      { ...tree(asking('a'), 'm'), 'b.so': library([unit(TWO, ['b'])]) },
      { ...tree(asking('a')), 'b.so': library([unit(TWO, ['b', 'm', asking('n')])]) },
      1,
    ],
    ['base had it', tree(asking('a')), tree(asking('a')), 0],
  ])('%s', async (_, base, head, count) => {
    expect(gravesOf(await diff(base, head))).toEqual(Array(count).fill(`warning ${cause}`));
  });
});

describe('Jetson Orin', () => {
  const own = { target: 'sm_87', image: cubin('sm_87', ['k'], toolkit('13.2')) };

  test.each([
    ['12.9', ['error missing-target']],
    ['13.0', ['error missing-target']],
    ['13.2', []],
  ])('is listed, and the build has an sm_80 cubin from CUDA %s: %j', async (release, expected) => {
    expect(gravesOf(await scan({ a: cuda([sm80(release)]) }, '--targets', 'sm_87'))).toEqual(expected);
  });

  test('loses nothing when its own cubin goes and it can load that of sm_80, but its code has changed', async () => {
    const report = await diff(
      { a: cuda([sm80('13.2'), own]) },
      { a: cuda([sm80('13.2')]) },
      '--targets',
      'sm_80;sm_87',
    );
    expect(gravesOf(report)).toEqual([]);
    expect(report.comparison.changedTargets).toEqual(['sm_87']);
  });

  test('has cubins that no other GPU loads', async () => {
    expect(gravesOf(await scan({ a: cuda([own]) }, '--targets', 'sm_87;sm_89'))).toEqual(['error missing-target']);
  });
});

describe('a GPU that neither list names is judged too', () => {
  const againstStoredBase = async (base, head, targets) => {
    const folder = sides(base, head);
    const stored = await run(folder, ['scan', 'base', '--targets', targets, '--format', 'json']);
    writeFileSync(join(folder, 'base.json'), stored.stdout);
    return gravesOf(await reportOf(folder, ['diff', 'base.json', 'head', '--targets', targets]));
  };

  test('when its code object is stripped', async () => {
    const built = (stripped) => {
      const images = TWO.map((gpu) => [entryId(gpu), codeObject(gpu, ['k'], { stripped: stripped === gpu })]);
      return { a: library([bundle(images)]) };
    };
    expect(await againstStoredBase(built(), built('gfx1100'), 'gfx942')).toContain('error stripped');
  });

  test('when its code needs a newer release', async () => {
    const built = (version) => ({
      a: library([unit(['gfx942'], ['k'], { version: 5 })]),
      b: library([unit(['gfx1100'], ['x'], { version })]),
    });
    expect(await againstStoredBase(built(5), built(6), 'gfx942')).toContain('warning code-object-version');
  });

  test('when it falls back to PTX', async () => {
    const sm90 = { target: 'sm_90', image: cubin('sm_90', ['k'], toolkit('12.0')) };
    const kept = [sm80('12.0'), compute(80, [8, 0])];
    expect(await againstStoredBase({ a: cuda([...kept, sm90]) }, { a: cuda(kept) }, 'sm_80')).toContain(
      'warning ptx-only',
    );
  });
});

// The expected warps are those of cudaOccMaxActiveBlocksPerMultiprocessor in CUDA 13.0's cuda_occupancy.h.
test.each([
  ['sm_60', 40, 0, 96, 48],
  ['sm_75', 32, 0, 32, 16],
  ['sm_80', 72, 0, 512, 16],
  ['sm_86', 32, 16384, 128, 20],
  ['sm_87', 32, 16384, 128, 36],
  ['sm_89', 32, 0, 32, 24],
  ['sm_90', 32, 34024, 256, 48],
  ['sm_120', 24, 0, 1024, 32],
])(
  'occupancy on %s with %d registers, %d bytes of shared memory and %d threads is %d',
  (target, vgprs, lds, threads, warps) => {
    expect(occupancyOn(target)({ vgprs, lds, threads })).toBe(warps);
  },
);

test.each([
  ['global_wb and v_nop', '7c000bee 00000000 00000000 0000007e', ['warning missing-kernel']],
  ['a prefetch', '8001c0be 0000007e 404017ee 00000400 00000000', ['warning missing-kernel']],
  ['a store', '008006ee 00008000 00000000', []],
])('a gfx1250 kernel is now only %s, and a return: %j', async (_, words, expected) => {
  const code = Buffer.from(`${words} 0000b0bf`.replaceAll(' ', ''), 'hex');
  const built = (kernel) => ({ 'a.so': library([unit(['gfx1250'], [kernel])]) });
  expect(gravesOf(await diff(built({ name: 'k' }), built({ name: 'k', code, size: code.length })))).toEqual(expected);
});

test('nvcc -G is a debug build', async () => {
  expect(gravesOf(await scan({ k: fixture('loading/debug.fatbin') }))).toContain('notice debug-build');
});
