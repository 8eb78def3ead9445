// What the HIP runtime and NVIDIA's driver need beyond an image for the GPU.
import { describe, expect, test } from 'vitest';
import {
  bundle,
  ccob,
  codeObject,
  cubin,
  cudaLibrary,
  cudaUnit,
  entryId,
  fatbin,
  hostOnly,
  library,
  unit,
} from '../support/build/index.js';
import { checkInProcess } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';
import { alarmsOf, rulesOf } from '../support/report.js';
import { GOOD, libraryOf, TWO } from '../support/samples.js';

const check = (head, settings, base) => checkInProcess({ 'a.so': head }, settings, base && { 'a.so': base });
const imagesOf = (kernelsByTarget) =>
  bundle(Object.entries(kernelsByTarget).map(([target, kernels]) => [entryId(target), codeObject(target, kernels)]));
const guarded = (gfx942, gfx1100) => library([imagesOf({ gfx942, gfx1100 })]);
const cuda = (...targets) => cudaLibrary([cudaUnit(targets, ['gemm'])]);

describe('missing-kernel', () => {
  const [whole, gap] = [guarded(['a', 'b'], ['a', 'b']), guarded(['a', 'b'], ['a'])];

  test.each([
    ['that base had for the target', whole, gap, 'error'],
    ["that was the target's last", guarded(['b'], ['b']), guarded(['b'], []), 'error'],
    ['that moved to another unit', library([unit(TWO, ['a']), unit(TWO, ['b'])]), gap, 'error'],
    ['with no base', undefined, gap, 'warning'],
    ['that base lacked too', gap, gap, 'warning'],
    ['that is new', guarded(['a'], ['a']), gap, 'warning'],
  ])('a kernel %s', async (_, base, head, severity) => {
    const { findings } = await check(head, { targets: TWO }, base);
    expect(findings).toMatchObject([
      { rule: 'missing-kernel', severity, target: 'gfx1100', message: expect.stringMatching(/RX 7900.*`b`/) },
    ]);
  });

  test.each([
    ['is gone for every target', guarded(['a'], ['a']), {}],
    ['is gone for a target that is not listed', gap, { targets: ['gfx942'] }],
    ['is not listed', gap, { kernels: false }],
  ])('nothing is said of one that %s', async (_, head, settings) => {
    expect(alarmsOf(await check(head, settings, whole))).toEqual([]);
  });

  test('a waiver that base had for one absent kernel does not hide the loss of another', async () => {
    const settings = { waivers: [{ rule: 'missing-kernel', target: 'gfx1100', reason: 'b is CDNA only' }] };
    const stored = await check(guarded(['a', 'b', 'c'], ['a', 'c']), settings);
    const { findings } = fatcheck.check(
      { files: (await check(guarded(['a', 'b', 'c'], ['a']))).files },
      settings,
      stored,
    );
    expect(findings.map(({ severity, waived }) => [severity, waived !== undefined])).toEqual([
      ['error', false],
      ['warning', true],
    ]);
  });

  test('a lost image is a lost target, and not its kernels too', async () => {
    expect(rulesOf(await check(libraryOf({ gemm: ['gfx942'] }), {}, GOOD))).toEqual(['lost-target']);
  });

  const sized = (...sizes) => guarded(...sizes.map((size) => [{ name: 'attend', size }]));
  test.each([
    ['on one target', sized(20_000, 20_000), sized(20_000, 8), ['missing-kernel a.so gfx1100']],
    ['on all targets', sized(20_000, 20_000), sized(8, 8), []],
    ['by less than 1 KiB', sized(1000, 1000), sized(1000, 8), []],
    ['by less than 90%', sized(20_000, 20_000), sized(20_000, 2100), []],
  ])('a kernel is hollowed out %s', async (_, base, head, alarms) => {
    const report = await check(head, {}, base);
    expect({ passed: report.passed, alarms: alarmsOf(report) }).toEqual({ passed: true, alarms });
  });

  test('objects that were linked without the device link', async () => {
    const report = await checkInProcess({ 'a.so': hostOnly({ entries: ['_Z6gatherv'] }), 'b.so': GOOD });
    expect(report.findings).toMatchObject([
      { rule: 'missing-kernel', severity: 'error', path: 'a.so', message: expect.stringContaining('gather()') },
    ]);
  });
});

describe('what a unit needs', () => {
  test('with no kernels and no variables, no target', async () => {
    const head = library([unit(TWO, ['gemm']), unit(['gfx906'], [])]);
    expect(alarmsOf(await check(head, { targets: TWO }))).toEqual([]);
    expect(alarmsOf(await check(head, {}, library([unit(TWO, ['gemm']), unit(TWO, [])])))).toEqual([]);
  });

  test('with only variables, every target, and the message speaks of them', async () => {
    const { findings } = await check(
      library([unit(['gfx942'], [], { variables: ['table'] })], { imports: ['hiprtcCompileProgram'] }),
      { targets: TWO },
    );
    expect(findings).toMatchObject([
      { rule: 'missing-target', message: expect.stringMatching(/at run time.*variables/) },
    ]);
    expect(findings[0].message).not.toContain('will not launch');
  });

  test('ELF flags narrow a label, and may contradict it', async () => {
    const labelled = (label) => library([bundle([[entryId(label), codeObject('gfx90a:xnack+')]])]);
    expect(alarmsOf(await check(labelled('gfx90a'), { targets: ['gfx90a'] }))).toEqual(['missing-target a.so gfx90a']);
    expect(alarmsOf(await check(labelled('gfx90a'), { targets: ['gfx90a:xnack+'] }))).toEqual([]);
    expect(alarmsOf(await check(labelled('gfx90a:xnack-'), { targets: ['gfx90a'] }))).toEqual([
      'target-mismatch a.so gfx90a:xnack-',
    ]);
  });

  test('N-real needs a cubin, also when a stored report is judged again', async () => {
    expect(alarmsOf(await check(cuda('compute_80'), { targets: ['89'] }))).toEqual([]);
    const report = await check(cuda('compute_80'), { targets: ['89-real'] });
    expect(alarmsOf(report)).toEqual(['missing-target a.so sm_89']);
    expect(alarmsOf(await check(cuda('compute_80'), report.settings))).toEqual(['missing-target a.so sm_89']);
    expect(alarmsOf(await check(cuda('sm_89'), report.settings))).toEqual([]);
  });
});

describe('runtime-hazard', () => {
  const hazardsOf = ({ findings }) =>
    findings.filter(({ rule }) => rule === 'runtime-hazard').map(({ severity, cause }) => `${severity} ${cause}`);
  const packed = (compression) =>
    cudaLibrary([fatbin([{ target: 'sm_90', image: cubin('sm_90', ['k']), compression }])]);

  test.each([
    ['entry-id', library([bundle([['hip-amdgcn-amd-amdhsa-gfx90a', codeObject('gfx90a')]])]), {}],
    ['generic-target', libraryOf({ k: ['gfx9-generic'] }), { targets: ['gfx906'] }],
    ['ptx-only', cuda('sm_80', 'compute_80'), {}, cuda('sm_80', 'sm_90', 'compute_80')],
    ['fatbin-compression', packed('zstd'), {}, packed('lz4')],
  ])('%s', async (cause, head, settings, base) => {
    const report = await check(head, settings, base);
    expect({ passed: report.passed, hazards: hazardsOf(report) }).toEqual({
      passed: true,
      hazards: [`warning ${cause}`],
    });
  });

  const plain = (version, targets = TWO) => library([unit(targets, ['k'], { version })]);
  const compressed = (version) => library([ccob(unit(TWO, ['k'], { version: 5 }), { version })]);
  test.each([
    ['code object version 6', plain(6), { 6.1: 'error', 6.2: '' }, 'code-object-version'],
    ['code object version 5', plain(5), { '5.2.3': 'error', 5.3: '', '5.10': '' }, 'code-object-version'],
    ['CCOB version 1', compressed(1), { '7.10': 'error' }, 'ccob-version'],
    ['CCOB version 2', compressed(2), { 6.1: 'error', 6.2: '' }, 'ccob-version'],
    ['CCOB version 3', compressed(3), { 6.3: 'error', 6.4: 'warning', '6.10': 'warning', 7: '' }, 'ccob-version'],
    ['a generic', plain(6, ['gfx11-generic']), { 6.3: 'error', 6.4: '' }, 'generic-target'],
    ['SPIR-V', library([unit(['amdgcnspirv'])]), { 6.3: 'error', 6.4: '' }, 'spirv'],
  ])('min-rocm and %s', async (_, head, verdicts, cause) => {
    for (const [minRocm, severity] of Object.entries(verdicts))
      expect(hazardsOf(await check(head, { minRocm })), minRocm).toEqual(severity ? [`${severity} ${cause}`] : []);
  });

  test('min-rocm does not mind a generic that no listed GPU relies on', async () => {
    expect(
      hazardsOf(await check(plain(6, ['gfx1100', 'gfx11-generic']), { minRocm: '6.2', targets: ['gfx1100'] })),
    ).toEqual([]);
  });

  test('a waiver for one cause does not cover another', async () => {
    const head = library([unit(TWO, ['k'], { version: 6, stripped: true })]);
    const { findings } = await check(
      head,
      { waivers: [{ rule: 'runtime-hazard', cause: 'stripped', reason: 'r' }] },
      plain(5),
    );
    expect(Object.fromEntries(findings.map(({ cause, waived }) => [cause, waived ?? 'open']))).toEqual({
      stripped: 'r',
      'code-object-version': 'open',
    });
  });
});

describe('register-spill', () => {
  const amd = (...kernels) => library([unit(['gfx942'], kernels)]);
  const nvidia = (scratch) =>
    cudaLibrary([fatbin([{ target: 'sm_90', image: cubin('sm_90', [{ name: 'k', scratch }]) }])]);

  test.each([
    [
      'a new kernel that spills',
      amd('k'),
      amd('k', { name: 'fresh', vgprSpills: 7 }),
      /new kernel.*`fresh` spills 7 VGPRs/,
    ],
    [
      'a first use of scratch',
      amd({ name: 'k', scratch: 0 }),
      amd({ name: 'k', scratch: 400 }),
      /now uses scratch memory.*400 bytes/,
    ],
    ['scalar spills', amd('k'), amd({ name: 'k', sgprSpills: 9 }), /spills more scalar registers/],
    ['a stack frame that grew', nvidia(16), nvidia(96), /larger stack frame.*from 16 to 96 bytes/],
  ])('%s', async (_, base, head, words) => {
    expect((await check(head, {}, base)).findings).toMatchObject([
      { rule: 'register-spill', message: expect.stringMatching(words) },
    ]);
  });

  test('a kernel that moved to another library is not new', async () => {
    const spilling = { name: 'k', vgprSpills: 7 };
    expect(
      (await checkInProcess({ 'a.so': amd('a'), 'b.so': amd(spilling) }, {}, { 'a.so': amd('a', spilling) })).findings,
    ).toEqual([]);
  });
});
