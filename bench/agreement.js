// node bench/agreement.js [LIBCURAND]
// Checks the built CLI against LLVM's tools on Debian's libraries, and against cuobjdump on a CUDA library.
import { buildSync } from 'esbuild';
import { root } from '../test/support/dist.js';
import { deb, library, ROCRAND, ROCSPARSE } from './debian.js';
import { listBundles, run, scan } from './tools.js';

const demangle = await loadDemangler();

for (const [name, kernels] of [
  [ROCRAND, 560],
  [ROCSPARSE, 88_137],
]) {
  const bundles = bundlesOf(library(name));
  const images = bundles.flatMap((bundle) => bundle.images);
  const listed = listBundles(library(name));
  check(`${name}: images equal llvm-readobj's`, sizesOf(bundles.map((bundle) => bundle.images)), sizesOf(listed));

  const counted = images.reduce((total, image) => total + image.kernelCount, 0);
  const rows = images.flatMap((image) => image.kernels.name).length;
  check(`${name}: ${kernels} kernels are counted, and listed`, [counted, rows], [kernels, kernels]);

  const asText = (bundle) => JSON.stringify(bundle);
  check(`${name}: the package's bundles equal the library's`, bundlesOf(deb(name)).map(asText), bundles.map(asText));

  const names = [...new Set(bundles.flatMap((bundle) => bundle.kernelNames ?? []))];
  const expected = run(['llvm-cxxfilt-22'], { input: names.join('\n') })
    .trimEnd()
    .split('\n');
  const unspaced = (text) => text.replaceAll(' ', '');
  check(`${name}: demangled names equal llvm-cxxfilt's`, names.map(demangle).map(unspaced), expected.map(unspaced));
}

const [cudaLibrary] = process.argv.slice(2);
if (cudaLibrary) {
  const listing = run(['cuobjdump', '-lelf', '-lptx', cudaLibrary]);
  const expected = [...listing.matchAll(/\.sm_(\w+)\.(cubin|ptx)$/gm)].map(
    ([, number, kind]) => `${kind === 'ptx' ? 'compute' : 'sm'}_${number}`,
  );
  const targets = bundlesOf(cudaLibrary).flatMap((bundle) => bundle.images.map((image) => image.target));
  check("CUDA: images per target equal cuobjdump's", targets.toSorted(byText), expected.toSorted(byText));
} else {
  console.log('skip CUDA: give the path of libcurand, with cuobjdump on PATH');
}

/** The demangler is not part of the public API, so it is built from its source. */
async function loadDemangler() {
  const options = {
    absWorkingDir: root,
    entryPoints: ['src/demangle/demangle.ts'],
    bundle: true,
    format: 'esm',
    write: false,
  };
  const [{ text }] = buildSync(options).outputFiles;
  return (await import(`data:text/javascript,${encodeURIComponent(text)}`)).demangle;
}

function bundlesOf(path) {
  return scan(path).files.flatMap((file) => file.bundles);
}

function sizesOf(bundles) {
  return bundles.flatMap((images, index) =>
    images.map(({ target, size }) => `bundle ${index} ${target} ${size}`).sort(byText),
  );
}

function byText(a, b) {
  return a.localeCompare(b);
}

/** An empty list fails too: it means that the peer's output was not understood. */
function check(claim, actual, expected) {
  const length = Math.max(actual.length, expected.length, 1);
  const differing = Array.from({ length }, (_, i) => i).filter(
    (i) => i >= expected.length || actual[i] !== expected[i],
  );
  console.log(`${differing.length > 0 ? 'FAIL' : 'ok  '} ${claim} (${length - differing.length} of ${length})`);
  for (const i of differing.slice(0, 3)) {
    console.log(`     found    ${String(actual[i]).slice(0, 300)}\n     expected ${String(expected[i]).slice(0, 300)}`);
  }
  if (differing.length > 0) process.exitCode = 1;
}
