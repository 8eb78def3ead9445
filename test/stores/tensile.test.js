import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ccob, codeObject, gzip, tar, unit, zip } from '../support/build/index.js';
import { dockerSave } from '../support/build/image.js';
import * as t from '../support/build/tensile.js';
import { folderWith, run } from '../support/cli.js';
import { checkInProcess } from '../support/in-process.js';
import { alarmsOf, rulesOf } from '../support/report.js';
import { fatcheck } from '../support/library.js';
import { under, writeTree } from '../support/tree.js';

const [ROCBLAS, LITE] = ['lib/rocblas/library', 'lib/hipblaslt/library'];
const LISTED = { targets: t.TARGETS };
const SS = t.shardName('S', 'gfx1100');
const FALLBACK = /fallback\.dat$/;
const LAYOUTS = {
  merged: [ROCBLAS, t.merged()],
  separate: [ROCBLAS, t.separate()],
  lazy: [ROCBLAS, t.lazy()],
  'lazy, in subfolders': [ROCBLAS, t.lazySubfolders()],
  'lazy, in a subfolder for each mode': [ROCBLAS, t.xnackSubfolders()],
  TensileLite: [LITE, t.lite()],
  'TensileLite, deflated in subfolders': [LITE, t.liteSubfolders()],
  'TensileLite, format version 2': [LITE, t.liteSubfolders(t.TARGETS, { version: 2 })],
};
const rocblas = (folder, settings = LISTED, base) =>
  checkInProcess(under(ROCBLAS, folder), settings, base && under(ROCBLAS, base));
const lite = (folder, settings = LISTED, base) =>
  checkInProcess(under(LITE, folder), settings, base && under(LITE, base));
const without = (folder, name) => Object.fromEntries(Object.entries(folder).filter(([path]) => path !== name));
const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === 'error');

describe.each(Object.entries(LAYOUTS))('a folder that is %s', (_, [place, folder]) => {
  const check = (files, settings) => checkInProcess(under(place, files), settings);

  test('passes whole, with a list and without', async () => {
    expect((await check(folder, LISTED)).findings).toEqual([]);
    expect((await check(folder)).findings).toEqual([]);
  });

  test('passes in a stream, whatever the order of its members', async () => {
    const members = Object.entries(under(place, folder)).reverse();
    expect((await checkInProcess({ 'p.tar.gz': gzip(tar(members)) }, LISTED)).findings).toEqual([]);
  });

  test('fails, naming the file, when any that a product needs is deleted, cut or emptied', async () => {
    // With its only file for that mode gone, the folder is one that was built for `xnack-` alone.
    const hasOneFilePerMode = Object.keys(folder).filter((name) => name.includes('xnack+')).length === 1;
    const needed = Object.keys(folder).filter((name) => !/Mapping|ExtOp|Transform/.test(name));
    const root = folderWith(under(place, folder));
    for (const name of needed) {
      const path = `${place}/${name}`;
      const damages = [
        ...(hasOneFilePerMode && name.includes('xnack+') ? [] : [() => rmSync(join(root, path))]),
        () => writeTree(root, { [path]: folder[name].subarray(0, folder[name].length >> 1) }),
        () => writeTree(root, { [path]: '' }),
      ];
      for (const damage of damages) {
        damage();
        const errors = errorsOf(fatcheck.check(await fatcheck.inspect(['.'], { root }), LISTED));
        expect(errors.map((error) => error.path)).toEqual([path]);
      }
      writeTree(root, { [path]: folder[name] });
    }
  });
});

describe('missing-file', () => {
  test('says what asks for the file, for which GPU, and what happens', async () => {
    const { findings } = await rocblas(t.remove(t.lazy(), `${SS}.dat`));
    expect(findings).toMatchObject([{ rule: 'missing-file', severity: 'error', target: 'gfx1100' }]);
    expect(findings[0].message).toMatch(
      /_gfx1100\.dat` is missing.*RX 7900.*`TensileLibrary_lazy_gfx1100\.dat` asks.*segfault/,
    );
  });

  test('is one finding with no target for a file that several GPUs need', async () => {
    const { findings } = await rocblas(t.remove(t.lazy(), FALLBACK));
    expect(findings).toMatchObject([{ rule: 'missing-file', targets: t.TARGETS }]);
    expect(findings[0].target).toBeUndefined();
  });

  test('finds one file of a mode that the others have, unless the list asks for the other mode', async () => {
    const folder = t.remove(t.lazy(), /fallback_gfx90a-xnack\+/);
    expect((await rocblas(folder)).findings).toMatchObject([{ rule: 'missing-file', target: 'gfx90a:xnack+' }]);
    expect(alarmsOf(await rocblas(folder, { targets: ['gfx90a:xnack-'] }))).toEqual([]);
  });

  test('finds a file that holds the other mode', async () => {
    const folder = t.replace(t.lazy(), /000-gfx90a-xnack-/, codeObject('gfx90a:xnack+'));
    expect((await rocblas(folder)).findings).toMatchObject([
      { rule: 'missing-file', message: expect.stringContaining('holds code for gfx90a:xnack+') },
    ]);
  });

  test('does not look in the flat folder when the GPU has a subfolder', async () => {
    const folder = t.rename(t.lazy(), /^Kernels.so-000-gfx1100/, 'gfx1100/Kernels.so-000-gfx1100');
    expect(alarmsOf(await rocblas(folder))).toEqual([
      `missing-file ${ROCBLAS}/gfx1100/TensileLibrary_lazy_gfx1100.dat gfx1100`,
    ]);
  });

  test("a family's name is a subfolder that no loader takes only under library/", async () => {
    const folder = under('gfx110X-all', t.lazy(['gfx1100']));
    expect((await checkInProcess(under('artifacts', folder))).findings).toEqual([]);
    expect(rulesOf(await rocblas(folder, {}))).toEqual(['missing-file', 'missing-file']);
  });

  test('groups many', async () => {
    const shards = Array.from({ length: 9 }, (_, i) => [t.TRUE, t.placeholder(`TensileLibrary_Type_${i}_gfx1100`)]);
    const master = t.index([], t.rows('Hardware', [[t.hardware('gfx1100'), t.rows('Problem', shards)]]));
    const { findings } = await rocblas(t.replace(t.lazy(), 'lazy_gfx1100', master));
    expect(findings).toMatchObject([{ rule: 'missing-file', path: ROCBLAS, target: 'gfx1100', units: 9 }]);
  });

  test('under fail-on new, one old gap does not excuse another', async () => {
    const old = t.remove(t.lazy(), `${SS}.co`);
    const settings = { ...LISTED, failOn: 'new' };
    expect((await rocblas(old, settings, old)).passed).toBe(true);
    expect((await rocblas(t.remove(t.lazy(), `${SS}.dat`), settings, old)).passed).toBe(false);
  });

  test('a link counts as a file, and one that leads nowhere does not', async () => {
    const moved = t.rename(t.lazy(), `${SS}.co`, 'real.co');
    expect((await rocblas({ ...moved, [`${SS}.co`]: { link: 'real.co' } })).findings).toEqual([]);
    expect(rulesOf(await rocblas({ ...moved, [`${SS}.co`]: { link: 'gone.co' } }))).toEqual(['missing-file']);
  });

  test('the folder that a link leads into is not judged as one of its own', async () => {
    const name = 'TensileLibrary_lazy_gfx1100.dat';
    const linked = under(ROCBLAS, { ...t.lazy(), [name]: { link: `../../../store/${name}` } });
    expect((await checkInProcess({ ...linked, [`store/${name}`]: t.lazy()[name] }, LISTED)).findings).toEqual([]);
  });

  test('masters that are all excluded are not missing, whatever their names were', async () => {
    expect((await lite(t.liteSubfolders(), { ...LISTED, exclude: ['**/*.zlib'] })).findings).toEqual([]);
    expect((await rocblas(t.separate(), { ...LISTED, exclude: ['**/TensileLibrary_gfx*.dat'] })).findings).toEqual([]);
  });

  test('what is excluded is not missing, and an unrelated exclusion hides nothing', async () => {
    expect((await rocblas(t.lazy(), { ...LISTED, exclude: ['**/*_Type_SS_*'] })).findings).toEqual([]);
    expect(rulesOf(await rocblas(t.remove(t.lazy(), `${SS}.dat`), { ...LISTED, exclude: ['**/*.yaml'] }))).toEqual([
      'missing-file',
    ]);
  });
});

describe('a folder as a whole', () => {
  test('a target with no file is missing or lost, and no more', async () => {
    const one = t.lazy(['gfx90a']);
    expect(alarmsOf(await rocblas(one))).toEqual([`missing-target ${ROCBLAS} gfx1100`]);
    expect(alarmsOf(await rocblas(one, {}, t.lazy()))).toEqual([`lost-target ${ROCBLAS} gfx1100`]);
  });

  test('a mode with no file is normal, and a loss against base', async () => {
    const one = t.remove(t.lazy(), /xnack\+/);
    expect((await rocblas(one)).findings).toEqual([]);
    expect(alarmsOf(await rocblas(one, {}, t.lazy()))).toEqual([`lost-target ${ROCBLAS} gfx90a:xnack+`]);
  });

  test('a generic serves no member, since the loader goes by the name', async () => {
    expect(alarmsOf(await rocblas(t.lazy(['gfx11-generic']), { targets: ['gfx1100'] }))).toEqual([
      `missing-target ${ROCBLAS} gfx1100`,
    ]);
  });

  test('shards may come and go with their index', async () => {
    expect(alarmsOf(await rocblas(t.lazy(['gfx90a'], { fallbackOnly: ['gfx1100'] }), LISTED, t.lazy()))).toEqual([]);
  });

  test('a GPU on the fallback alone is covered, and the table says so', async () => {
    const tree = under(ROCBLAS, t.lazy(['gfx1100'], { fallbackOnly: ['gfx1010'] }));
    const { exit, stdout } = await run(folderWith(tree), ['scan', '.', '--targets', 'gfx1010 gfx1100']);
    expect(exit).toBe(0);
    expect(stdout.split('\n').filter((line) => line.includes('fallback kernels only'))).toEqual([
      expect.stringMatching(/^gfx1010/),
    ]);
  });

  test("another GPU's master is found although its fallback row would run", async () => {
    const folder = t.lazy();
    const swapped = t.replace(folder, 'lazy_gfx1100', folder['TensileLibrary_lazy_gfx90a.dat']);
    expect(alarmsOf(await rocblas(swapped))).toEqual([
      `missing-target ${ROCBLAS}/TensileLibrary_lazy_gfx1100.dat gfx1100`,
    ]);
  });

  test.each(['gfx90a', 'gfx1100'])("the master for %s in a shard's place is damage", async (target) => {
    const folder = t.lazy();
    const swapped = t.replace(folder, `${SS}.dat`, folder[`TensileLibrary_lazy_${target}.dat`]);
    expect(alarmsOf(await rocblas(swapped))).toEqual([`corrupt-file ${ROCBLAS}/${SS}.dat`]);
  });

  test("a code object in the master's place is damage", async () => {
    const swapped = t.replace(t.merged(), 'TensileLibrary.dat', codeObject('gfx90a'));
    expect(alarmsOf(await rocblas(swapped))).toEqual([`corrupt-file ${ROCBLAS}/TensileLibrary.dat`]);
  });

  test('a damaged index that no loader opens raises nothing', async () => {
    expect((await rocblas({ ...t.lazy(), 'TensileLibrary_Type_ZZ_gfx1100.dat': 'junk' })).findings).toEqual([]);
  });

  test('a name with a colon or sramecc is a hazard', async () => {
    const { findings } = await rocblas({
      ...t.lazy(),
      'Kernels.so-000-gfx90a:sramecc+.hsaco': codeObject('gfx90a:sramecc+'),
    });
    expect(findings).toMatchObject([{ rule: 'runtime-hazard', cause: 'file-name', severity: 'warning' }]);
  });

  test('its indexes count toward its size', async () => {
    const folder = t.lazy();
    const size = Object.values(folder).reduce((total, { length }) => total + length, 0);
    expect((await rocblas(folder, LISTED, folder)).comparison.size.head).toBe(size);
  });
});

describe('missing-kernel', () => {
  const stale = t.replace(t.lazy(), `${SS}.co`, codeObject('gfx1100', [t.kernelName('S', 32)]));

  test('names the code object, the index and the kernel', async () => {
    const { findings } = await rocblas(stale);
    expect(findings).toMatchObject([
      { rule: 'missing-kernel', severity: 'error', path: `${ROCBLAS}/${SS}.co`, target: 'gfx1100' },
    ]);
    for (const word of [`${SS}.dat`, t.kernelName('S', 64)]) expect(findings[0].message).toContain(word);
  });

  test('is found in a merged folder too', async () => {
    expect(rulesOf(await rocblas(t.replace(t.merged(), 'TensileLibrary_gfx1100.co', codeObject('gfx1100'))))).toEqual([
      'missing-kernel',
    ]);
  });

  test('is not looked for with kernels off', async () => {
    expect((await rocblas(stale, { ...LISTED, kernels: false })).findings).toEqual([]);
  });
});

describe("hipBLASLt's other files", () => {
  const narrow = t.replace(t.lite(), 'Transform', ccob(unit(['gfx90a'])));
  const transform = `${LITE}/hipblasltTransform.hsaco gfx1100`;

  test('a transform bundle without a GPU is missing it, uneven with no list, and a loss against base', async () => {
    expect(alarmsOf(await lite(narrow))).toEqual([`missing-target ${transform}`]);
    expect(alarmsOf(await lite(narrow, {}))).toEqual([`uneven-targets ${transform}`]);
    expect(alarmsOf(await lite(narrow, {}, narrow))).toEqual([`uneven-targets ${transform}`]);
    expect(alarmsOf(await lite(narrow, {}, t.lite()))).toEqual([`lost-target ${transform}`]);
  });

  test.each(['hipblasltTransform.hsaco', 'hipblasltExtOpLibrary.dat'])(
    'an absent %s is only missed against base',
    async (name) => {
      const folder = without(t.lite(), name);
      expect((await lite(folder)).findings).toEqual([]);
      expect(alarmsOf(await lite(folder, LISTED, t.lite()))).toEqual([`removed-file ${LITE}/${name}`]);
    },
  );

  test('a Mapping file that other GPUs have is a warning', async () => {
    const { findings } = await lite(t.remove(t.liteSubfolders(), 'gfx1100_Mapping'));
    expect(findings).toMatchObject([{ rule: 'missing-file', severity: 'warning', target: 'gfx1100' }]);
  });

  test('init keeps the GPU that one file lacks, and waives that file', async () => {
    const folder = folderWith(under(LITE, narrow));
    expect((await run(folder, ['init', '.'])).stdout).toMatch(/\[missing-target][^]*The config waives it/);
    expect((await run(folder, ['scan', '.'])).stdout).toContain('Passed: 1 error waived');
  });
});

describe('packages', () => {
  const part = (pattern) => zip(under(ROCBLAS, t.keep(t.lazy(), pattern)));
  const devices = (name) => Object.fromEntries(t.TARGETS.map((target) => [name(target), part(target)]));

  test.each([
    ['generic', { ...devices((target) => `blas_${target}.zip`), 'blas_generic.zip': part(FALLBACK) }],
    ['with no tag', { ...devices((target) => `blas-${target}-1.0.whl`), 'blas-1.0.whl': part(FALLBACK) }],
    ['of another name', { ...devices((target) => `device_${target}-1.0.whl`), 'libraries-1.0.whl': part(FALLBACK) }],
  ])('for one GPU each make a folder with a shared one that is %s', async (_, tree) => {
    expect((await checkInProcess(tree, LISTED)).findings).toEqual([]);
  });

  test('without the shared one, its files are a notice', async () => {
    const { findings } = await checkInProcess(
      devices((target) => `blas_${target}.zip`),
      LISTED,
    );
    expect(findings).toMatchObject([{ rule: 'missing-file', severity: 'notice' }]);
  });

  test("a shared file that base's package had is missing after all", async () => {
    const wheel = (folder) => ({ 'dist-gfx110X.zip': zip(under(ROCBLAS, folder)) });
    const whole = t.lazy(['gfx1100']);
    const { findings } = await checkInProcess(wheel(t.remove(whole, FALLBACK)), {}, wheel(whole));
    expect(findings).toMatchObject([{ rule: 'missing-file', severity: 'error' }]);
  });

  test.each([
    ['for two Pythons', 'p-gfx110X-cp311.whl', 'p-gfx110X-cp312.whl'],
    ['of one name in two folders', 'linux/p-gfx110X.zip', 'windows/p-gfx110X.zip'],
  ])('%s do not hide a loss in each other', async (_, first, second) => {
    const whole = zip(under(ROCBLAS, t.lazy(['gfx1100', 'gfx1101'])));
    const head = { [first]: whole, [second]: zip(under(ROCBLAS, t.lazy(['gfx1100']))) };
    expect(alarmsOf(await checkInProcess(head, {}, { [first]: whole, [second]: whole }))).toEqual([
      `lost-target ${second}!/${ROCBLAS} gfx1101`,
    ]);
  });

  test('an index that only a link names is there, though it is not followed', async () => {
    const folder = { ...t.rename(t.lazy(), `${SS}.dat`, 'blob'), [`${SS}.dat`]: { link: 'blob' } };
    expect(rulesOf(await checkInProcess({ 'p.tar': tar(under(ROCBLAS, folder)) }, LISTED))).toEqual(['not-inspected']);
  });

  test('each is held to its own override', async () => {
    const tree = {
      ...under(`dist-gfx90a/${ROCBLAS}`, t.lazy(['gfx908'])),
      ...under(`dist-gfx1100/${ROCBLAS}`, t.lazy(['gfx1100'])),
    };
    const overrides = t.TARGETS.map((target) => ({ path: `dist-${target}`, targets: [target] }));
    expect((await checkInProcess(tree, { ...LISTED, overrides })).findings[0]).toMatchObject({
      rule: 'missing-target',
      target: 'gfx90a',
    });
  });

  test('container images that are named after GPUs are each whole by themselves', async () => {
    const image = (folder) => tar(dockerSave({ layers: [under(ROCBLAS, folder)] }));
    const tree = { 'app-gfx90a.tar': image(t.lazy()), 'app-gfx1100.tar': image(t.remove(t.lazy(), FALLBACK)) };
    expect(errorsOf(await checkInProcess(tree, LISTED))).toMatchObject([
      { rule: 'missing-file', path: expect.stringMatching(/^app-gfx1100/) },
    ]);
  });

  test('one that is cut is not also blamed for the files after the cut', async () => {
    const whole = tar(under(ROCBLAS, t.lazy()));
    expect(rulesOf(await checkInProcess({ 'p.tar': whole.subarray(0, whole.length >> 1) }, LISTED))).toEqual([
      'corrupt-file',
    ]);
  });
});
