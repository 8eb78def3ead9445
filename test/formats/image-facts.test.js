import { describe, expect, test } from 'vitest';
import { bitcode, bundle, ccob, codeObject, entryId, kpack, rdcObject, spirv } from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { imagesOf } from '../support/report.js';

const imagesIn = async (bytes) => imagesOf(await scanInProcess({ file: bytes }));
const imageIn = async (bytes) => (await imagesIn(bytes))[0];

describe('the ELF flags', () => {
  test.each([
    ['gfx90a', 'gfx90a:xnack+', 6, 'gfx90a:xnack+'],
    ['gfx942', 'gfx942:sramecc-', 4, 'gfx942:sramecc-'],
    ['gfx942:xnack-', 'gfx942:sramecc+', 5, 'gfx942:sramecc+:xnack-'],
    ['gfx942:sramecc+:xnack-', 'gfx942:xnack+', 6, 'gfx942:xnack+'],
    ['gfx90a:xnack-', 'gfx90a', 6, undefined],
    ['gfx90a:xnack-', 'gfx90a:xnack-', 6, undefined],
    ['gfx90a', 'gfx942:xnack+', 6, undefined],
    ['gfx1250', 'gfx1250:xnack+', 6, undefined],
    ['gfx906', 'gfx906:xnack+', 3, undefined],
    ['gfx906:xnack+', 'gfx906', 3, undefined],
  ])('under the label %s, for %s in version %i, narrow it to %s', async (label, code, version, narrowedTo) => {
    const image = await imageIn(bundle([[entryId(label), codeObject(code, ['k'], { version })]]));
    expect([image.target, image.narrowedTo]).toEqual([label, narrowedTo]);
  });

  test('give a bare gfx1250 code object no xnack mode', async () => {
    expect(await imageIn(codeObject('gfx1250:xnack+'))).toMatchObject({ target: 'gfx1250' });
  });
});

describe('an entry ID', () => {
  test.each([
    ['hipv4-amdgcn-amd-amdhsa--gfx942:xnack-', 'gfx942:xnack-', undefined, undefined],
    ['hip-amdgcn-amd-amdhsa--gfx9-4-generic', 'gfx9-4-generic', undefined, undefined],
    ['hipv4-amdgcn-amd-amdhsa-unknown-gfx942', 'gfx942', '"unknown"', undefined],
    ['hcc-amdgcn-amd-amdhsa--gfx900', 'gfx900', undefined, '"hcc"'],
    ['hip-amdgcn-amd-amdhsa-gfx90a', 'gfx90a', 'one dash', 'one dash'],
    ['hip-amdgpu9.42-amd-amdhsa--gfx942', 'gfx942', '"amdgpu"', '"amdgpu"'],
    ['hipv4-amdgcn-amd-amdhsa--gfx942-xnack-', 'gfx942:xnack-', 'colon', 'colon'],
    ['hipv4-amdgcn-amd-amdhsa--gfx942-sramecc--xnack+', 'gfx942:sramecc-:xnack+', 'colon', 'colon'],
    ['hipv4-amdgcn-amd-amdhsa--gfx1100:xnack-', 'gfx1100:xnack-', 'xnack, which gfx1100', 'xnack, which gfx1100'],
    ['hipv4-amdgcn-amd-amdhsa--gfx900:sramecc+', 'gfx900:sramecc+', 'sramecc', 'sramecc'],
    ['hipv4-amdgcn-amd-amdhsa--gfx1400:xnack+', 'gfx1400:xnack+', undefined, undefined],
    ['openmp-amdgcn-amd-amdhsa-gfx942', 'gfx942', undefined, undefined],
  ])('%s is for %s, and says if it never matches', async (id, target, ...reasons) => {
    const plain = bundle([[id, codeObject(target)]]);
    const images = [await imageIn(plain), await imageIn(ccob(plain))];
    expect(images.map((image) => image.target)).toEqual([target, target]);
    expect(images.map(({ unmatched }) => unmatched)).toEqual(
      reasons.map((each) => each && expect.stringContaining(each)),
    );
  });

  test.each([
    ['SPIR-V', bundle([['hip-spirv64-amd-amdhsa-unknown-amdgcnspirv', spirv()]])],
    ['bitcode', bundle([['hip-amdgcn-amd-amdhsa-gfx90a', bitcode()]])],
    ['an rdc object', rdcObject([['hip-amdgcn-amd-amdhsa-gfx90a', bitcode()]])],
  ])('of %s is not held to those rules', async (_, bytes) => {
    expect(await imageIn(bytes)).not.toHaveProperty('unmatched');
  });
});

describe('variables', () => {
  const made = ['__hip_cuid_12ab', '__oclc_ABI_version', '_ZTV5Shape', '_ZN17__HIP_CoordinatesI14__HIP_BlockIdxE1xE'];
  test.each([
    ['are counted', codeObject('gfx942', [], { variables: ['a', '__b', ...made] }), 2],
    ['leave out what the compiler adds', codeObject('gfx942', [], { variables: made }), 0],
    ['count once if managed', codeObject('gfx942', [], { variables: ['a', 'a.managed'] }), 1],
    ['are not counted beside kernels', codeObject('gfx942', ['k'], { variables: ['a'] }), undefined],
    ['are those that the source declares', fixture('facts/variables.so'), 2],
  ])('%s', async (_, bytes, count) => {
    expect((await imageIn(bytes)).variableCount).toBe(count);
  });

  test('are counted with --no-kernels', async () => {
    const report = await scan({ file: fixture('facts/variables.so') }, '--no-kernels');
    expect(imagesOf(report)).toMatchObject([{ kernelCount: 0, variableCount: 2 }]);
  });
});

describe('a kernel with only a descriptor', () => {
  test('reaches to the next kernel or function', async () => {
    const kernels = [
      { name: 'a', size: 256 },
      { name: 'b', size: 1024 },
    ];
    const image = await imageIn(codeObject('gfx942', kernels, { descriptorsOnly: true, shared: 512 }));
    expect(image).toMatchObject({ kernels: { size: [256, 1024] }, parts: { kernels: 1280, shared: 512 } });
  });

  // Its two kernels start 256 bytes apart, in 1,408 bytes of code and padding.
  test('is measured in what lld and llvm-strip leave', async () => {
    expect((await imageIn(fixture('facts/descriptors.hsaco'))).kernels.size).toEqual([256, 1152]);
  });
});

test("a cubin's scratch is the stack frame that ptxas reports", async () => {
  expect((await imageIn(fixture('facts/frame.fatbin'))).kernels).toMatchObject({ vgprs: [24], scratch: [312] });
});

test('a kpack entry is unlisted if gfx_arches leaves its target out', async () => {
  const entries = ['gfx90a', 'gfx90a:xnack+', 'gfx942'].map((target) => ({ target, image: codeObject(target) }));
  const images = await imagesIn(kpack(entries, { editToc: (toc) => (toc.gfx_arches = ['gfx90a']) }));
  expect(images.map(({ unlisted }) => unlisted)).toEqual([undefined, true, true]);
});
