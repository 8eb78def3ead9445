import { describe, expect, test } from 'vitest';
import {
  ar,
  bitcode,
  bundle,
  ccob,
  codeObject,
  entryId,
  flip,
  gzip,
  hostOnly,
  library,
  noise,
  object,
  offloadBinary,
  offloadHost,
  rdcObject,
  tar,
  unit,
  zip,
} from '../support/build/index.js';
import { diff, folderWith, reportOf } from '../support/cli.js';
import { fixture, fixtureTable } from '../support/fixtures.js';
import { diffInProcess } from '../support/in-process.js';
import { findingsOf, rulesOf } from '../support/report.js';
import { GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';

const CDNA = ['gfx942'];
const RDNA = ['gfx1100'];
const LOST = ['lost-target a.so gfx1100'];
const compare = (base, head, ...flags) => diff({ 'a.so': base }, { 'a.so': head }, ...flags);
const compareInProcess = (base, head) => diffInProcess({ 'a.so': base }, { 'a.so': head });
const withoutUneven = (report) => findingsOf(report).filter((finding) => !finding.startsWith('uneven-targets'));

describe('a target is lost', () => {
  test.each([
    ['by every unit', { a: TWO, b: TWO }, { a: CDNA, b: CDNA }, 2],
    ['by one unit', { a: TWO, b: TWO }, { a: TWO, b: CDNA }, 1],
    ['by a unit that moved', { a: TWO, b: TWO }, { b: CDNA, a: TWO }, 1],
    ['by one unit while another gains it', { a: TWO, b: CDNA }, { a: CDNA, b: TWO }, 1],
    ['by a unit that also gained a kernel', { 'a b c': TWO, d: CDNA }, { 'a b c e': CDNA, d: TWO }, 1],
    ['by one unit while new ones have it', { a: TWO }, { a: CDNA, b: TWO, c: TWO }, 1],
    ['when the last unit that served it is removed', { a: TWO, b: CDNA }, { b: CDNA }, undefined],
  ])('%s', async (_, base, head, units) => {
    const { findings } = await compareInProcess(libraryOf(base), libraryOf(head));
    expect(findings).toMatchObject([
      { rule: 'lost-target', severity: 'error', path: 'a.so', target: 'gfx1100', ...(units && { units }) },
    ]);
  });

  test('by a unit whose kernels were renamed', async () => {
    const head = library([ccob(unit(TWO, ['a'])), ccob(unit(CDNA, [{ name: 'renamed', code: 'b' }]))]);
    expect(findingsOf(await compare(libraryOf({ a: TWO, b: TWO }), head))).toEqual(LOST);
  });

  test.each([
    ['a mode', ['gfx90a'], ['gfx90a:xnack-'], /xnack\+/],
    ['the usual mode', ['gfx90a:xnack-', 'gfx90a:xnack+'], ['gfx90a:xnack+'], /gfx90a/],
    ['an sramecc mode', ['gfx942'], ['gfx942:sramecc+'], /sramecc-/],
    ['the other members of a generic', ['gfx9-4-generic'], ['gfx942'], /gfx950|gfx9-4-generic/],
    ['the SPIR-V fallback', ['gfx942', 'amdgcnspirv'], ['gfx942'], /amdgcnspirv/],
  ])('as %s', async (_, base, head, target) => {
    const { findings } = await compare(libraryOf({ k: base }), libraryOf({ k: head }));
    expect(findings).toMatchObject([{ rule: 'lost-target', target: expect.stringMatching(target) }]);
  });

  test('with --no-kernels, by counting', async () => {
    expect(findingsOf(await compare(libraryOf({ gemm: TWO, axpy: TWO }), UNEVEN, '--no-kernels'))).toEqual(LOST);
  });

  test('in bitcode, by counting', async () => {
    const bitcodeFor = (...units) =>
      library(units.map((targets) => bundle(targets.map((target) => [entryId(target), bitcode()]))));
    expect(findingsOf(await compare(bitcodeFor(TWO, TWO), bitcodeFor(CDNA, TWO)))).toEqual(LOST);
  });

  test('by a member of a static archive', async () => {
    const archive = (targets) => ar({ 'a.o': object(unit(TWO, ['a'])), 'b.o': object(unit(targets, ['b'])) });
    expect(findingsOf(await diff({ 'lib.a': archive(TWO) }, { 'lib.a': archive(CDNA) }))).toEqual([
      'lost-target lib.a gfx1100',
    ]);
  });

  test.each([
    ['a library', (bytes) => ({ 'a.so': bytes, 'b.so': GOOD }), 'a.so'],
    ['a member of a package', (bytes) => ({ 'p.whl': zip({ 'a.so': bytes, 'b.so': GOOD }) }), 'p.whl!/a.so'],
    [
      'a static archive',
      (bytes) => ({ 'lib.a': ar({ 'k.o': bytes === GOOD ? object(unit(TWO)) : bytes }), 'b.so': GOOD }),
      'lib.a',
    ],
  ])('by %s that is still there with no device code', async (_, tree, path) => {
    const { findings } = await diff(tree(GOOD), tree(hostOnly()));
    expect(new Set(findings.map((finding) => `${finding.rule} ${finding.path}`))).toEqual(
      new Set([`lost-target ${path}`]),
    );
  });

  test('by the whole scan, when the only file that served it is gone', async () => {
    const rest = { 'b.so': libraryOf({ k: CDNA }) };
    const { findings } = await diff({ 'a.so': GOOD, ...rest }, rest);
    expect(findings).toMatchObject([
      { rule: 'lost-target', target: 'gfx1100' },
      { rule: 'removed-file', severity: 'error', path: 'a.so' },
    ]);
  });

  test('and the help names the flag', async () => {
    expect((await compare(GOOD, libraryOf({ gemm: CDNA }))).findings[0].help).toContain('--offload-arch');
  });
});

describe('nothing is lost', () => {
  test.each([
    ['when units are reordered', { a: TWO, b: CDNA }, { b: CDNA, a: TWO }],
    ['when a unit is removed', { a: TWO, b: TWO }, { a: TWO }],
    ['when a narrower unit is added', { a: TWO }, { a: TWO, b: CDNA }],
    ['when a full unit is removed beside a narrow one', { a: TWO, b: TWO, c: CDNA }, { a: TWO, c: CDNA }],
    ['when every kernel is renamed', { a: TWO, b: CDNA }, { c: CDNA, d: TWO }],
    ['when a unit is split', { 'a b': TWO }, { a: TWO, b: TWO }],
    ['when units are merged', { a: TWO, b: TWO }, { 'a b': TWO }],
    [
      'when units that share a helper kernel swap places',
      { 'fill a': TWO, 'fill b': CDNA },
      { 'fill b': CDNA, 'fill a': TWO },
    ],
    ['when a generic replaces its member', { a: TWO }, { a: ['gfx942', 'gfx11-generic'] }],
    ['when both modes replace the bare processor', { a: ['gfx90a'] }, { a: ['gfx90a:xnack+', 'gfx90a:xnack-'] }],
    ['when the bare processor replaces a mode', { a: ['gfx90a:xnack-'] }, { a: ['gfx90a'] }],
    ['when SPIR-V takes over', { a: TWO }, { a: ['gfx942', 'amdgcnspirv'] }],
  ])('%s', async (_, base, head) => {
    expect(withoutUneven(await compareInProcess(libraryOf(base), libraryOf(head)))).toEqual([]);
  });

  test('when units with the same kernels swap places', async () => {
    const units = [CDNA, RDNA, TWO].map((targets) => unit(targets, ['same']));
    expect(withoutUneven(await compare(library(units), library(units.toReversed())))).toEqual([]);
  });

  test.each([
    ['bundle', library([flip(ccob(unit(TWO, ['gemm'])), 32)]), 'corrupt-bundle'],
    ['file', GOOD.subarray(0, 5000), 'corrupt-file'],
  ])('to an unreadable %s', async (_, head, rule) => {
    expect(rulesOf(await compare(GOOD, head))).toEqual([rule]);
  });

  test('to an unreadable package', async () => {
    const bytes = zip({ 'a.so': GOOD });
    expect(rulesOf(await diff({ 'p.whl': bytes }, { 'p.whl': bytes.subarray(0, 300) }))).toEqual(['corrupt-file']);
  });

  test('when a file is removed and others serve its targets', async () => {
    const report = await diff({ 'a.so': GOOD, 'b.so': GOOD, 'host.so': hostOnly() }, { 'b.so': GOOD });
    expect({ passed: report.passed, findings: findingsOf(report) }).toEqual({
      passed: true,
      findings: ['removed-file a.so'],
    });
  });
});

describe('other kinds of unit lose targets too', () => {
  const openmp = (targets) => offloadHost(targets.map((arch) => offloadBinary([{ arch, image: codeObject(arch) }])));
  const rdc = (targets) => rdcObject(targets.map((target) => [entryId(target), bitcode()]));

  test.each([
    ['OffloadBinaries', (targets) => ({ file: openmp(targets) }), 'file'],
    ['an rdc object', (targets) => ({ 'lib.a': ar({ 'k.o': rdc(targets) }) }), 'lib.a'],
    [
      'a standalone bundle that is left with one target',
      (targets) => ({ 'lib/k.hipfb': unit(targets) }),
      expect.stringMatching(/^lib/),
    ],
    [
      'a library with a wrong totalSize',
      (targets) => ({ file: library([ccob(unit(targets), targets === TWO ? {} : { totalSize: 1 })]) }),
      'file',
    ],
  ])('%s', async (_, treeFor, path) => {
    const { findings } = await diff({ ...treeFor(TWO), 'other.so': GOOD }, { ...treeFor(CDNA), 'other.so': GOOD });
    expect(findings.filter(({ rule }) => rule !== 'total-size')).toMatchObject([
      { rule: 'lost-target', path, target: 'gfx1100' },
    ]);
  });

  test('a unit beside a damaged one', async () => {
    const head = library([flip(ccob(unit(TWO, ['a'])), 24), ccob(unit(CDNA, ['b']))]);
    expect(rulesOf(await compare(libraryOf({ a: TWO, b: TWO }), head))).toEqual(['corrupt-bundle', 'lost-target']);
  });

  test('a library beside a damaged package', async () => {
    const whole = zip({ 'a.so': GOOD });
    const report = await diff(
      { 'a.so': GOOD, 'p.whl': whole },
      { 'a.so': libraryOf({ gemm: CDNA }), 'p.whl': whole.subarray(0, 99) },
    );
    expect(findingsOf(report)).toEqual(['corrupt-file p.whl', ...LOST]);
  });

  test('a build in which every file fell back to the CPU has no device code, and no removed file', async () => {
    const report = await compare(GOOD, hostOnly());
    expect(report.passed).toBe(false);
    expect(rulesOf(report)).toContain('no-device-code');
    expect(rulesOf(report)).not.toContain('removed-file');
  });
});

describe('repairing the base raises no alarm', () => {
  test.each([
    ['a damaged bundle', library([flip(ccob(unit(TWO, ['gemm'])), 24)])],
    ['a cut file', GOOD.subarray(0, 5000)],
    ['a CPU build', hostOnly()],
    ['a version 1 header', library([ccob(unit(TWO, ['gemm']), { version: 1 })])],
  ])('%s', async (_, base) => {
    expect((await compare(base, library([ccob(unit(TWO, ['gemm']), { version: 2 })]))).findings).toEqual([]);
  });
});

describe('with a list of targets', () => {
  const [base, head] = [GOOD, libraryOf({ gemm: CDNA })];

  test('a listed target that is gone is missing, and not also lost', async () => {
    expect(findingsOf(await compare(base, head, '--targets', TWO.join()))).toEqual(['missing-target a.so gfx1100']);
  });

  test('a target that is left out is not built', async () => {
    const { findings } = await compare(base, head, '--targets', 'gfx942');
    expect(findings).toMatchObject([
      { rule: 'not-built', severity: 'notice', message: expect.stringContaining('gfx1100') },
    ]);
  });

  test('a file that fell back to the CPU loses the listed targets only', async () => {
    const report = await diff(
      { 'a.so': base, 'b.so': head },
      { 'a.so': hostOnly(), 'b.so': head },
      '--targets',
      'gfx942',
    );
    expect(findingsOf(report).filter((finding) => finding.startsWith('lost'))).toEqual(['lost-target a.so gfx942']);
  });
});

describe('files pair', () => {
  const narrow = libraryOf({ gemm: CDNA });
  const treeOf = (path, bytes) => {
    const [outer, inner] = path.split('!/');
    return {
      [outer]: inner ? (outer.endsWith('gz') ? gzip(tar({ [inner]: bytes })) : zip({ [inner]: bytes })) : bytes,
      'other.so': GOOD,
    };
  };

  test.each([
    ['lib/libdemo.so.1.2', 'lib/libdemo.so.2.0.70100'],
    ['lib/libdemo.so', 'lib/libdemo.so.1'],
    ['opt/rocm-6.4.1/lib/a.so', 'opt/rocm-7.0.0/lib/a.so'],
    [
      'torch-2.12.0.dev20260408+rocm7.2-cp312-cp312-linux_x86_64.whl!/a.so',
      'torch-2.13.0+rocm7.14-cp312-cp312-linux_x86_64.whl!/a.so',
    ],
    [
      'vllm-0.9.1.dev2+ge0cbad4e3-cp38-abi3-linux_x86_64.whl!/a.so',
      'vllm-0.9.2.dev41+g1a2b3c4d5.d20260501-cp38-abi3-linux_x86_64.whl!/a.so',
    ],
    ['p.whl!/demo.libs/libdemo-a65b360f.so.1', 'p.whl!/demo.libs/libdemo-01234567.so.1.1'],
    ['llama-b10107-bin-win-hip.zip!/ggml-hip.dll', 'llama-b10400-bin-win-hip.zip!/ggml-hip.dll'],
    ['dist-gfx110X-all-7.13.0a20260430.tar.gz!/lib/a.so', 'dist-gfx110X-all-7.14.0rc1.tar.gz!/lib/a.so'],
    ['demo-1.0.tar.gz!/demo-1.0/lib/a.so', 'demo-1.1.tar.gz!/demo-1.1/lib/a.so'],
    ['nightly-2026-04-30/a.so', 'nightly-2026-05-01/a.so'],
    ['librocrand1_5.3.3-4_amd64.zip!/librocrand.so.1.1', 'librocrand2_6.1.0-1_amd64.zip!/librocrand.so.2.0'],
    ['build-9f3c2e1/a.so', 'build-a41b7d0/a.so'],
    ['lib/libdemo_gfx1100.so', 'lib/libdemo_gfx942.so'],
  ])('%s with %s', async (base, head) => {
    expect(findingsOf(await diffInProcess(treeOf(base, GOOD), treeOf(head, narrow)))).toEqual([
      `lost-target ${head} gfx1100`,
    ]);
  });

  test('by their kernels, whatever their names', async () => {
    const [base, head] = ['lib/libfoo.so', 'lib/libbar.so'];
    expect(findingsOf(await diffInProcess(treeOf(base, GOOD), treeOf(head, narrow)))).toEqual([
      `lost-target ${head} gfx1100`,
    ]);
  });

  test('by exact path first', async () => {
    const kept = { 'lib.so.2': narrow };
    expect(findingsOf(await diff({ 'lib.so.1': GOOD, ...kept }, { ...kept, 'lib.so.3': GOOD }))).toEqual([]);
  });

  test('when several versions ship side by side', async () => {
    const side = (version) => ({
      [`demo-${version}-cp311.whl`]: zip({ 'a.so': GOOD }),
      [`demo-${version}-cp312.whl`]: zip({ 'a.so': narrow }),
    });
    expect(findingsOf(await diff(side('1.9'), side('1.10')))).toEqual([]);
  });

  test.each([
    ['libraries', { old: GOOD, new: narrow }, 'new'],
    ['packages', { old: zip({ 'a.so': GOOD, 'b.so': GOOD }), new: zip({ 'a.so': narrow, 'b.so': GOOD }) }, 'new!/a.so'],
  ])('always, when each side is one file: %s', async (_, tree, path) => {
    expect(findingsOf(await reportOf(folderWith(tree), ['diff', 'old', 'new']))).toEqual([
      `lost-target ${path} gfx1100`,
    ]);
  });
});

describe('what got worse since base', () => {
  const of = (options, header) => library([ccob(unit(TWO, ['gemm'], options), header)]);
  const spilling = (fields) => library([ccob(unit(TWO, [{ name: '_Z4gemmv', ...fields }]))]);

  test.each([
    ['compression is lost', of({}, { version: 2 }), library([unit(TWO, ['gemm'])]), 'compression-lost'],
    ['the header version is newer', of({}, { version: 2 }), of(), 'runtime-hazard'],
    [
      'the code object version is newer',
      library([unit(TWO, ['gemm'], { version: 5 })]),
      library([unit(TWO, ['gemm'])]),
      'runtime-hazard',
    ],
    ['DWARF appears', of(), of({ debug: 900 }), 'debug-info'],
  ])('%s: a warning, and none the other way round', async (_, base, head, rule) => {
    expect((await compare(base, head)).findings).toMatchObject([{ rule, severity: 'warning', path: 'a.so' }]);
    expect((await compareInProcess(head, base)).findings).toEqual([]);
  });

  test('a newer code object version is a notice if the header needed a newer ROCm already', async () => {
    const { findings } = await compare(of({ version: 5 }), of());
    expect(findings).toMatchObject([{ severity: 'notice', cause: 'code-object-version' }]);
  });

  test('DWARF that base had too is a notice', async () => {
    expect((await compare(of({ debug: 900 }), of({ debug: 990 }))).findings).toMatchObject([
      { rule: 'debug-info', severity: 'notice' },
    ]);
  });

  test('a new plain unit has not lost compression', async () => {
    expect((await compare(of(), library([unit(TWO, ['fresh']), ccob(unit(TWO, ['gemm']))]))).findings).toEqual([]);
  });

  test('compression-lost is found with --no-kernels too', async () => {
    expect(rulesOf(await compare(of(), library([unit(TWO, ['gemm'])]), '--no-kernels'))).toEqual(['compression-lost']);
  });

  test('a code object that was compressed is bare', async () => {
    const tree = (bytes) => ({ 'kernels/gemm_gfx942.co': bytes });
    expect(rulesOf(await diff(tree(ccob(unit(CDNA))), tree(codeObject('gfx942'))))).toEqual(['compression-lost']);
  });

  test.each(['vgprSpills', 'sgprSpills'])('more %s give the kernel and both counts', async (field) => {
    const { findings } = await compare(spilling({ [field]: 13 }), spilling({ [field]: 57 }));
    expect(new Set(findings.map(({ rule, severity }) => `${rule} ${severity}`))).toEqual(
      new Set(['register-spill notice']),
    );
    expect(findings[0].message).toMatch(/gemm\(\)/);
    expect(findings[0].message).toMatch(/13.*57|57.*13/);
  });

  test.each([
    ['as many', { vgprSpills: 9 }, { vgprSpills: 9 }],
    ['fewer', { vgprSpills: 9 }, { vgprSpills: 2 }],
    ['unknown on base', { vgprSpills: null }, { vgprSpills: 2 }],
    ['in a kernel that was renamed', { vgprSpills: 2 }, { name: 'fresh', code: '_Z4gemmv', vgprSpills: 2 }],
    ['more of the scratch that it had', { scratch: 16 }, { scratch: 400 }],
  ])('spills that are %s are no finding', async (_, base, head) => {
    expect((await compareInProcess(spilling(base), spilling(head))).findings).toEqual([]);
  });

  test('same-named static kernels in two units are not mixed up', async () => {
    const bytes = library([0, 40].map((vgprSpills, i) => unit(TWO, [{ name: 'local', vgprSpills }, `own${i}`])));
    expect((await compare(bytes, bytes)).findings).toEqual([]);
  });

  test('a real spill is reported with the counts that llvm-readelf gives', async () => {
    const { vgprSpills } = fixtureTable('kernels.tsv').find(({ file }) => file === 'libs/spilling.so');
    const { findings, comparison } = await compare(fixture('libs/calm.so'), fixture('libs/spilling.so'));
    expect(findings).toMatchObject([{ rule: 'register-spill', message: expect.stringContaining(String(vgprSpills)) }]);
    expect(comparison.resources).toMatchObject([
      { target: 'gfx1100', changes: { vgprSpills: { base: 0, head: vgprSpills } } },
    ]);
  });
});

describe('the comparison', () => {
  test('sums the image sizes per target', async () => {
    const total = (file, target) =>
      fixtureTable('images.tsv').reduce(
        (sum, row) => sum + (row.file === file && row.target === target ? row.size : 0),
        0,
      );
    const { comparison } = await compare(fixture('libs/grown.so'), fixture('libs/uneven.so'));
    expect(comparison.targets).toHaveLength(2);
    for (const { target, base, head } of comparison.targets) {
      expect({ base, head }).toEqual({ base: total('libs/grown.so', target), head: total('libs/uneven.so', target) });
    }
  });

  test('names the kernels that changed, largest first, with a template in one row', async () => {
    const attn = (n) => ({ name: `_Z8attn_fwdILi${n}EEvv`, size: 10_240 });
    const kernels = (...list) => library([unit(CDNA, ['same', ...list])]);
    const { comparison } = await compare(
      kernels(attn(1), { name: '_Z4grewv', size: 1024 }, { name: '_Z4gonev', size: 4096 }),
      kernels(attn(1), attn(2), attn(3), { name: '_Z4grewv', size: 9216 }),
    );
    expect(comparison.kernels.map(({ base, head, ...row }) => ({ ...row, change: head - base }))).toMatchObject([
      { name: 'attn_fwd<…>', added: 2, change: 20_480 },
      { name: 'grew()', resized: 1, change: 8192 },
      { name: 'gone()', removed: 1, change: -4096 },
    ]);
  });

  test("gives a package's own size, and the members that came and went", async () => {
    const [base, head] = [
      zip({ 'a.so': GOOD, 'old.bin': noise(50_000) }),
      zip({ 'a.so': GOOD, 'b.so': GOOD, 'new.bin': noise(90_000) }),
    ];
    const { comparison } = await diff({ 'demo-1.0.whl': base }, { 'demo-1.1.whl': head });
    const rowOf = (suffix) => comparison.files.find(({ path }) => path.endsWith(suffix));
    expect(comparison.size).toEqual({ base: base.length, head: head.length });
    expect(rowOf('demo-1.1.whl')).toMatchObject({ base: { size: base.length }, head: { size: head.length } });
    expect(rowOf('new.bin')).toMatchObject({ deviceCode: false, head: { size: 90_000 } });
    expect(rowOf('old.bin')).toMatchObject({ base: { size: 50_000 } });
    expect(rowOf('b.so')).toMatchObject({ deviceCode: true, head: { size: GOOD.length } });
  });
});
