import { describe, expect, test } from 'vitest';
import { bundle, ccob, codeObject, entryId, library, spirv, tar, unit, zip } from '../support/build/index.js';
import { diff, expectRefusal, folderWith, run, scan } from '../support/cli.js';
import { findingsOf, rulesOf } from '../support/report.js';
import { codeObjects, GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';

const LIST = ['--targets', TWO.join()];
const missingIn = ({ findings }) =>
  findings
    .filter(({ rule }) => rule === 'missing-target')
    .map(({ target }) => target)
    .sort();

test.each([
  ['gfx1100', 'gfx1100', 'gfx1101 gfx1151 gfx11-generic'],
  ['gfx942', 'gfx942 gfx942:xnack+ gfx942:sramecc-:xnack-', 'gfx950 gfx90a'],
  ['gfx90a:xnack-', 'gfx90a gfx90a:xnack- gfx90a:sramecc+:xnack-', 'gfx90a:xnack+'],
  ['gfx90a:xnack+', 'gfx90a:xnack+', 'gfx90a gfx90a:xnack-'],
  ['gfx90a:xnack+ gfx90a:xnack-', 'gfx90a gfx90a:xnack+ gfx90a:xnack-', 'gfx908'],
  ['gfx942:sramecc+', 'gfx942 gfx942:sramecc+ gfx942:xnack+', 'gfx942:sramecc-'],
  ['gfx942:sramecc-:xnack-', 'gfx942:sramecc-', 'gfx942 gfx942:xnack- gfx942:sramecc+'],
  ['gfx906:sramecc-', 'gfx906', 'gfx906:sramecc+'],
  ['gfx9-generic', 'gfx900 gfx906 gfx90c gfx9-generic', 'gfx908 gfx90a gfx942'],
  ['gfx9-4-generic', 'gfx942 gfx950:xnack+', 'gfx90a gfx906'],
  ['gfx9-4-generic:xnack+', 'gfx942:xnack+', 'gfx942 gfx950:xnack-'],
  ['gfx10-1-generic', 'gfx1010 gfx1013', 'gfx1030'],
  ['gfx10-3-generic', 'gfx1030 gfx1036', 'gfx1010'],
  ['gfx11-generic', 'gfx1100 gfx1103 gfx1151 gfx1153', 'gfx1170 gfx1200'],
  ['gfx12-generic', 'gfx1200 gfx1201', 'gfx1250'],
  ['amdgcnspirv', 'gfx90a:xnack+ gfx1201 gfx1400 amdgcnspirv', 'sm_80'],
])('%s serves %s and not %s', async (entries, served, unserved) => {
  const report = await scan({ 'a.so': libraryOf({ k: entries.split(' ') }) }, '--targets', `${served} ${unserved}`);
  expect(missingIn(report)).toEqual(unserved.split(' ').sort());
});

test("chipStar's SPIR-V is no fallback for an AMD GPU", async () => {
  const report = await scan(
    { 'a.so': library([bundle([['hip-spirv64----generic', spirv()]])]) },
    '--targets',
    'gfx942',
  );
  expect(missingIn(report)).toEqual(['gfx942']);
  expect(rulesOf(report)).not.toContain('corrupt-bundle');
});

describe('a list of targets', () => {
  test.each([
    ['gfx942;gfx1100', 'gfx942 gfx1100'],
    [` "GFX942",\r\n\t'gfx1100'; `, 'gfx942 gfx1100'],
    ['"gfx942;gfx1100;gfx942"', 'gfx942 gfx1100'],
    ['gfx90a-xnack- gfx90A:XNACK+ gfx942:xnack-:sramecc+', 'gfx90a:xnack- gfx90a:xnack+ gfx942:sramecc+:xnack-'],
    ['gfx94X-dcgpu', 'gfx942'],
    ['gfx110X-dgpu', 'gfx1100 gfx1101 gfx1102'],
    ['gfx110x-all gfx120X-all', 'gfx1100 gfx1101 gfx1102 gfx1103 gfx1200 gfx1201'],
    ['dcgpu-all', 'gfx908 gfx90a gfx942 gfx950 gfx1250'],
    ['gfx10-3-generic gfx1250-strict gfx1400', 'gfx10-3-generic gfx1250-strict gfx1400'],
    ['8.0;9.0+PTX;9.0a;12.0', 'sm_80 sm_90 compute_90 sm_90a sm_120'],
    ['90-real;80-virtual;100f-real', 'sm_90 compute_80 sm_100f'],
    ['SM_90A compute_90 sm_130', 'sm_90a compute_90 sm_130'],
  ])('%j means %s', async (text, targets) => {
    const { settings } = await scan({ 'a.so': GOOD }, '--targets', text);
    expect(settings.targets.toSorted()).toEqual(targets.split(' ').sort());
  });

  test.each([
    ['', /targets/],
    [' ; , ', /targets/],
    ['""', /targets/],
    ['gxf942', 'gxf942'],
    ['gfx942 gfx', 'gfx'],
    ['gfx94X-dgcpu', /gfx94X-dgcpu/i],
    ['gfx90a:xnack', 'xnack'],
    ['gfx90a:turbo+', 'turbo'],
    ['gfx90a:xnack+:xnack-', 'xnack'],
    ['${GPU_TARGETS}', /GPU_TARGETS/i],
    ['native', 'native'],
    ['sm_', 'sm_'],
    ['constructor', 'constructor'],
  ])('%j is refused', async (text, word) => {
    expectRefusal(await run(folderWith({ 'a.so': GOOD }), ['scan', '.', '--targets', text]), word);
  });
});

describe('missing-target', () => {
  test('counts the units, and names a kernel of theirs and the GPU', async () => {
    const bytes = libraryOf({ gemm: TWO, _Z4axpyfPf: ['gfx942'], scal: ['gfx942'] });
    const { findings } = await scan({ 'a.so': bytes }, ...LIST);
    expect(findings).toMatchObject([
      { rule: 'missing-target', severity: 'error', path: 'a.so', target: 'gfx1100', units: 2 },
    ]);
    expect(findings[0].message).toMatch(/axpy\(float, float\*\)|scal/);
    expect(findings[0].message).toContain('RX 7900');
    expect(findings[0].help).not.toBe('');
  });

  test('is not hidden by the union of the units, or by another file', async () => {
    const report = await scan({ 'a.so': libraryOf({ a: ['gfx942'], b: ['gfx1100'] }), 'b.so': GOOD }, ...LIST);
    expect(findingsOf(report)).toEqual(['missing-target a.so gfx1100', 'missing-target a.so gfx942']);
  });

  test('judges a standalone bundle of several targets by itself', async () => {
    const report = await scan(
      { 'lib/a.co': unit(['gfx942', 'gfx90a']), 'lib/b.co': unit([...TWO, 'gfx90a']) },
      '--targets',
      'gfx90a gfx942 gfx1100',
    );
    expect(findingsOf(report)).toEqual(['missing-target lib/a.co gfx1100']);
  });

  test('judges libraries for one target each by themselves, though they share a folder', async () => {
    const report = await scan({ 'a.so': libraryOf({ k: ['gfx942'] }), 'b.so': libraryOf({ k: ['gfx1100'] }) }, ...LIST);
    expect(findingsOf(report)).toEqual(['missing-target a.so gfx1100', 'missing-target b.so gfx942']);
  });
});

describe('one fault is not also a gap', () => {
  const mislabelled = bundle([
    [entryId('gfx942'), codeObject('gfx942')],
    [entryId('gfx1100'), codeObject('gfx1101')],
  ]);
  test.each([
    ['a mislabelled image', { 'a.so': library([mislabelled, unit(TWO)]) }, 'target-mismatch'],
    [
      'a misnamed code object',
      { ...codeObjects('lib', 'gfx942'), 'lib/gemm_gfx1100.co': codeObject('gfx942') },
      'target-mismatch',
    ],
    ['an unsupported bundle', { 'a.so': library([ccob(unit(TWO), { version: 4 }), unit(TWO)]) }, 'unsupported-format'],
    [
      'a folder in a cut package',
      { 'p.tar': tar({ ...codeObjects('lib', 'gfx942'), ...codeObjects('lib', 'gfx1100') }).subarray(0, 6500) },
      'corrupt-file',
    ],
  ])('%s', async (_, tree, rule) => {
    expect(rulesOf(await scan(tree, ...LIST))).toEqual([rule]);
    expect(rulesOf(await scan(tree))).toEqual([rule]);
  });
});

describe('uneven-targets', () => {
  test('warns of a gap when there is no list', async () => {
    const report = await scan({ 'a.so': UNEVEN });
    expect(report).toMatchObject({
      passed: true,
      findings: [{ rule: 'uneven-targets', severity: 'warning', path: 'a.so' }],
    });
    expect(report.findings[0].message).toContain('gfx1100');
  });

  test.each([
    [
      'the modes add up to the bare processor',
      { 'a.so': libraryOf({ a: ['gfx90a'], b: ['gfx90a:xnack+', 'gfx90a:xnack-'] }) },
    ],
    ['two components differ', { 'a.so': GOOD, 'b.so': libraryOf({ k: ['gfx942'] }) }],
  ])('is silent when %s', async (_, tree) => {
    expect((await scan(tree)).findings).toEqual([]);
  });

  test('does not say that a generic lacks its member', async () => {
    const { findings } = await scan({ 'a.so': libraryOf({ a: ['gfx1100'], b: ['gfx11-generic'] }) });
    expect(findings.filter(({ target }) => target === 'gfx1100')).toEqual([]);
  });

  test('gives way to a list', async () => {
    expect(rulesOf(await scan({ 'a.so': UNEVEN }, '--targets', 'gfx942'))).toEqual(['unexpected-target']);
  });
});

describe('unexpected-target', () => {
  test('is a notice', async () => {
    const report = await scan({ 'a.so': GOOD }, '--targets', 'gfx942', '--fail-on', 'warning');
    expect(report).toMatchObject({ passed: true, findings: [{ rule: 'unexpected-target', severity: 'notice' }] });
    expect(report.findings[0].message).toContain('gfx1100');
  });

  test('explains gfx906 alone', async () => {
    const { findings } = await scan({ 'a.so': libraryOf({ k: ['gfx906'] }) }, '--targets', 'gfx942');
    const { message, help } = findings.find(({ rule }) => rule === 'unexpected-target');
    expect(`${message} ${help}`).toMatch(/empty/);
  });

  test('is about processors: other modes, generics and SPIR-V are expected', async () => {
    const bytes = libraryOf({ k: ['gfx90a:xnack+', 'gfx90a:xnack-', 'gfx11-generic', 'amdgcnspirv'] });
    expect((await scan({ 'a.so': bytes }, '--targets', 'gfx90a:xnack- gfx1100')).findings).toEqual([]);
  });
});

describe('a folder of single-target files is one component', () => {
  const FLAT = 'lib/kernels';
  const flat = { ...codeObjects(FLAT, 'gfx942'), ...codeObjects(FLAT, 'gfx1100') };
  const nested = { ...codeObjects(`${FLAT}/gfx942`, 'gfx942'), ...codeObjects(`${FLAT}/gfx1100/deep/er`, 'gfx1100') };
  const modes = {
    ...codeObjects(`${FLAT}/gfx90a-xnack+`, 'gfx90a:xnack+'),
    ...codeObjects(`${FLAT}/gfx90a-xnack-`, 'gfx90a:xnack-'),
  };

  test.each([
    ['flat', flat, TWO.join()],
    ['with a subfolder per target', nested, TWO.join()],
    ['with a subfolder per mode', modes, 'gfx90a gfx90a:xnack+'],
    ['with more files for one target', { ...flat, [`${FLAT}/extra_gfx942.co`]: codeObject('gfx942') }, TWO.join()],
    ['in a package', { 'demo.whl': zip(nested) }, TWO.join()],
    ['at the top of the scan', { 'a.co': codeObject('gfx942'), 'b.co': codeObject('gfx1100') }, TWO.join()],
  ])('%s', async (_, tree, targets) => {
    expect((await scan(tree, '--targets', targets)).findings).toEqual([]);
  });

  test.each([
    ['flat', codeObjects(FLAT, 'gfx942')],
    ['nested', codeObjects(`${FLAT}/gfx942`, 'gfx942')],
  ])('%s, it lacks a target that the library and another folder have', async (_, tree) => {
    const other = { ...codeObjects('lib/hipblaslt', 'gfx942'), ...codeObjects('lib/hipblaslt', 'gfx1100') };
    const report = await scan({ ...tree, ...other, 'lib/librocblas.so': GOOD }, ...LIST);
    expect(findingsOf(report)).toEqual([`missing-target ${FLAT} gfx1100`]);
  });

  test('a damaged file is not also a missing target', async () => {
    const tree = {
      ...codeObjects(FLAT, 'gfx942'),
      [`${FLAT}/gemm_gfx1100.co`]: ccob(unit(['gfx1100'])).subarray(0, 500),
    };
    expect(rulesOf(await scan(tree, ...LIST))).toEqual([expect.stringMatching(/^corrupt-/)]);
  });

  test.each([
    ['a target is gone', flat, codeObjects(FLAT, 'gfx942'), [`lost-target ${FLAT} gfx1100`]],
    ['the files moved into subfolders', flat, nested, []],
    [
      'one file is gone',
      { ...flat, [`${FLAT}/extra_gfx942.co`]: codeObject('gfx942') },
      flat,
      [`removed-file ${FLAT}/extra_gfx942.co gfx942`],
    ],
  ])('against a base: %s', async (_, base, head, findings) => {
    expect(findingsOf(await diff(base, head))).toEqual(findings);
  });

  test.each([
    ['helpers-gfx942.hsaco', codeObject('gfx90a'), ['target-mismatch']],
    ['gemm_gfx942.co', ccob(unit(['gfx90a'])), ['target-mismatch']],
    ['gemm_gfx942.co', ccob(bundle([[entryId('gfx942'), codeObject('gfx90a')]])), ['target-mismatch']],
    ['gemm_fallback_gfx90a-xnack-.hsaco', codeObject('gfx90a:xnack-'), []],
    ['helpers-gfx11-generic.hsaco', codeObject('gfx11-generic'), []],
    ['gemm_gfx1250-strict.co', codeObject('gfx1250-strict'), []],
  ])('the name %s is checked against the contents (%#)', async (name, bytes, rules) => {
    expect(rulesOf(await scan({ [`${FLAT}/${name}`]: bytes }))).toEqual(rules);
  });
});
