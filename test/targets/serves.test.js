import { expect, test } from 'vitest';
import { parseTargetList } from '../../src/targets/list.ts';
import { serves, standInFor } from '../../src/targets/serves.ts';
import { withoutTags } from '../../src/targets/tags.ts';

test.each([
  ['gfx90a:sramecc-', 'gfx90a:sramecc-', 'gfx90a gfx90a:xnack-'],
  ['gfx908:sramecc+:xnack-', 'gfx908', 'gfx908:xnack+'],
  ['gfx1250:xnack+', 'gfx1250 gfx1250:xnack-', 'gfx1251'],
  ['sm_80', 'sm_80 sm_86 sm_89 sm_89-real', 'sm_75 sm_87 sm_90'],
  ['sm_87', 'sm_87', 'sm_89'],
  ['sm_70', 'sm_75', 'sm_72'],
  ['sm_101', 'sm_101 sm_110', 'sm_103'],
  ['sm_100f', 'sm_103', 'sm_101 sm_110'],
  ['compute_80', 'sm_87 sm_110 sm_120', 'sm_75 sm_89-real'],
])('%s serves %s and not %s', (held, served, unserved) => {
  expect(`${served} ${unserved}`.split(' ').filter((target) => serves([held], target))).toEqual(served.split(' '));
});

test.each([
  [['gfx1100', 'gfx11-generic'], 'gfx1100', undefined],
  [['amdgcnspirv', 'gfx11-generic'], 'gfx1101', 'gfx11-generic'],
  [['compute_80', 'sm_80'], 'sm_86', undefined],
  [['compute_80', 'sm_80'], 'sm_90', 'compute_80'],
])('among %j, what stands in for %s is %s', (held, target, standIn) => {
  expect(standInFor(held, target)).toBe(standIn);
});

test.each([
  ['MI300X, Radeon RX 7900 XTX, rx9070', 'gfx1100 gfx1201 gfx942'],
  ['AMD Instinct™ MI250X 780M', 'gfx1103 gfx90a'],
  ['RX 7700 XT;RX 7700S', 'gfx1101 gfx1102'],
  ['Radeon PRO W7900\n7800 XT\nStrix Halo', 'gfx1100 gfx1101 gfx1151'],
  ['Radeon VII gfx908 MI 100', 'gfx906 gfx908'],
  ['NVIDIA RTX A6000, A10, Tesla P40, GTX 1080 Ti', 'sm_61 sm_86'],
  ['RTX 6000 Ada Generation; RTX 4000 SFF Ada; Quadro RTX 6000; RTX PRO 6000 Blackwell', 'sm_120 sm_75 sm_89'],
  ['Jetson AGX Orin, Jetson Orin Nano, Jetson Nano, Jetson T5000', 'sm_110 sm_53 sm_87'],
  ['A100-SXM4-80GB GH200 GB200 GB300 DGX Spark MI308X 880M', 'gfx1150 gfx942 sm_100 sm_103 sm_121 sm_80 sm_90'],
  ['H100 GeForce RTX 4090 8.6', 'sm_86 sm_89 sm_90'],
])('%j means %s', (text, targets) => {
  expect(parseTargetList(text)).toEqual(targets.split(' '));
});

test.each([
  ['906;942', '"gfx906"'],
  ['1100', '"gfx1100"'],
  ['gfx110', '"gfx1100" or "gfx110X-all"'],
  ['7900', '"RX 7900"'],
  ['MI999', 'give its target'],
])('%j is refused with %s', (text, hint) => {
  expect(() => parseTargetList(text)).toThrow(hint);
});

test.each([
  ['libconv_gfx90a-xnack-.so', 'libconv.so'],
  ['_ext_sm90.cpython-312.so', '_ext.cpython-312.so'],
  ['dist-gfx110X-all-7.13.tar.gz', 'dist-7.13.tar.gz'],
  ['device_gfx12_0-7.0.whl', 'device-7.0.whl'],
  ['lib/gfx10-3-generic/a.so', 'lib/a.so'],
  ['libtrsm64.so', 'libtrsm64.so'],
])('%s without its tag is %s', (name, plain) => {
  expect(withoutTags(name)).toBe(plain);
});
