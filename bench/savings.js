// Holds the savings that `fatcheck explain` gives against really taking each step with LLVM's tools.
//   node bench/savings.js PATH...
// A path is a library of uncompressed bundles, or a folder of bare code objects. An even sample of each is used.
// It needs Node 22.15 or later, to read large compressed bundles.
import {
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fatcheck, listBundles, run } from './tools.js';

const SAMPLE = 16;
const UNITS = { B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
const HOST = 'host-x86_64-unknown-linux-gnu-';

for (const path of process.argv.slice(2)) {
  const scratch = mkdtempSync(join(tmpdir(), 'fatcheck-savings-'));
  try {
    console.log(basename(path));
    if (statSync(path).isDirectory()) measureFolder(path, scratch);
    else measureLibrary(path, scratch);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function measureLibrary(library, scratch) {
  const fd = openSync(library, 'r');
  const bundles = sample(listBundles(library)).map((images, index) =>
    images.map(({ id, target, offset, size }) => {
      const bytes = Buffer.alloc(size);
      readSync(fd, bytes, 0, size, offset);
      const file = join(scratch, `${index}-${target}`);
      for (const copy of [file, `${file}.stripped`]) writeFileSync(copy, bytes);
      return { id, target, file };
    }),
  );
  const stripped = bundles.map((images) => images.map((image) => ({ ...image, file: `${image.file}.stripped` })));
  run(['llvm-strip-22', '--strip-debug', ...stripped.flat().map(({ file }) => file)]);

  const sizes = [[], ['--compress']].map((flags) => {
    const form = flags.length > 0 ? 'compressed' : 'plain';
    const asBuilt = rebundle(bundles, join(scratch, form), flags);
    const release = rebundle(stripped, join(scratch, `${form}-release`), flags);
    const text = run(fatcheck('explain', join(scratch, form)));
    compare(`no debug info, ${form}`, text, /Leave out GPU debug/, asBuilt - release);

    const [, largest] = /Drop (\w+)/.exec(text);
    const others = bundles.map((images) => images.filter(({ target }) => target.split(':')[0] !== largest));
    compare(`no ${largest}, ${form}`, text, /Drop /, asBuilt - rebundle(others, join(scratch, `${form}-fewer`), flags));
    return { text, release };
  });
  compare('compressed, once debug info is gone', sizes[0].text, /Compress /, sizes[0].release - sizes[1].release);
}

function measureFolder(folder, scratch) {
  const names = sample(
    readdirSync(folder)
      .filter((name) => /gfx\w+\.(co|hsaco)$/.test(name))
      .sort(),
  );
  mkdirSync(join(scratch, 'bare'));
  const bundles = names.map((name, index) => {
    const target = /gfx[\da-f]+/.exec(name)[0];
    // Under its own name, it would be part of a Tensile folder that lacks most of its files.
    const file = join(scratch, 'bare', `${index}-${target}.co`);
    writeFileSync(file, readFileSync(join(folder, name)));
    return [{ id: `hipv4-amdgcn-amd-amdhsa--${target}`, file }];
  });
  const text = run(fatcheck('explain', join(scratch, 'bare')));
  run(['llvm-strip-22', '--strip-debug', ...bundles.flat().map(({ file }) => file)]);
  const saved = sizeOf(join(scratch, 'bare')) - rebundle(bundles, join(scratch, 'compressed'), ['--compress']);
  compare('compressed, once debug info is gone', text, /Compress /, saved);
}

function sample(items) {
  return items.filter((_, index) => index % Math.ceil(items.length / SAMPLE) === 0);
}

/** Writes each bundle as Clang would, and gives their total size. */
function rebundle(bundles, folder, flags) {
  mkdirSync(folder);
  for (const [index, images] of bundles.entries()) {
    const entries = [{ id: HOST, file: '/dev/null' }, ...images];
    run([
      'clang-offload-bundler-22',
      '--type=o',
      '--bundle-align=4096',
      ...flags,
      `--targets=${entries.map(({ id }) => id).join()}`,
      ...entries.map(({ file }) => `--input=${file}`),
      `--output=${join(folder, `${index}.hipfb`)}`,
    ]);
  }
  return sizeOf(folder);
}

function sizeOf(folder) {
  return readdirSync(folder).reduce((total, name) => total + statSync(join(folder, name)).size, 0);
}

function compare(step, text, pattern, real) {
  const [said] = text
    .split('\n')
    .find((line) => pattern.test(line))
    .trim()
    .split('  ');
  const figures = [...said.matchAll(/([\d.]+) (\w+)/g)].map(([, value, unit]) => value * UNITS[unit]);
  const [least, most] = said.startsWith('up to') ? [0, ...figures] : figures;
  const verdict =
    most === undefined
      ? `${(100 * (least / real - 1)).toFixed(1)}%`
      : real >= least && real <= most
        ? 'within'
        : 'outside';
  console.log(`  ${step}: said ${said}, saved ${(real / UNITS.MiB).toFixed(1)} MiB, ${verdict}`);
}
