// fatcheck with default options beside a peer that verifies no hash and lists no kernels.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { condaFile, CUOBJDUMP, LLAMA } from './conda.js';
import { cached, cacheFolder } from './cache.js';
import { deb, huge, library, payload, ROCSPARSE, twin } from './debian.js';
import { compared, describe, measure, ratio } from './measure.js';
import { fatcheck, OTHER, withOther } from './tools.js';
import { GGML, HIPBLASLT, unstableDeb, unstableTree } from './unstable.js';

const UNPACKED = join(cacheFolder, 'unpacked');

const readobj = { name: 'llvm-readobj', command: (input) => ['llvm-readobj-22', '--offloading', input] };
const md5sum = { name: 'md5sum', command: (input) => ['md5sum', input] };
const cuobjdump = { name: 'cuobjdump', command: (input) => [condaFile(CUOBJDUMP), '-res-usage', input] };
const xz = { name: 'xz -t', command: () => ['xz', '-T1', '-t', payload(ROCSPARSE)] };
const dpkg = {
  name: 'dpkg-deb -x',
  command: (input) => ['dpkg-deb', '-x', input, UNPACKED],
  cleanUp: () => rmSync(UNPACKED, { recursive: true, force: true }),
};
const bundler = {
  name: 'clang-offload-bundler',
  command(tree) {
    const list = ['clang-offload-bundler-22', '-list', '-type=o', '-input={}'];
    return ['xargs', '--max-procs=2', '--replace', `--arg-file=${tensileCodeObjects(tree)}`, ...list];
  },
};
const rocsparse = () => library(ROCSPARSE);

export const speed = {
  columns: [
    'Case',
    'fatcheck: wall, CPU, peak',
    'Peer',
    'Peer: wall, CPU, peak',
    'Wall ratio',
    'CPU ratio',
    'To the other build: wall, peak',
  ],
  cases: {
    rocsparse: race({ input: rocsparse, peer: md5sum }),
    twin: race({ input: twin, peer: readobj }),
    hipblaslt: race({ input: () => unstableTree(HIPBLASLT), peer: bundler }),
    ggml: race({ input: () => unstableDeb(GGML), peer: dpkg }),
    llama: race({ input: () => condaFile(LLAMA), peer: cuobjdump }),
    'no-kernels': race({ input: rocsparse, flags: ['--no-kernels'], peer: readobj }),
    huge: race({ input: huge, peer: readobj }),
    deb: race({ input: () => deb(ROCSPARSE), peer: xz }),
    'deb-no-xz': race({ input: () => deb(ROCSPARSE), prefix: ['env', 'PATH=/nonexistent'], peer: xz }),
  },
};

function race({ input, prefix = [], flags = [], peer }) {
  return (name, runs) => {
    const scan = [...prefix, ...fatcheck('scan', input(), '--fail-on', 'never', ...flags)];
    const other = OTHER ? [withOther(scan)] : [];
    const [ours, theirs, older] = measure([scan, peer.command(input()), ...other], runs, { cleanUp: peer.cleanUp });
    return [
      [
        name,
        describe(ours),
        peer.name,
        describe(theirs),
        ratio(ours.wall, theirs.wall),
        ratio(ours.cpu, theirs.cpu),
        compared(ours, older),
      ],
    ];
  };
}

/** A file that lists them, one to a line. */
function tensileCodeObjects(tree) {
  return cached('tensile-code-objects.txt', (path) => {
    const names = readdirSync(tree, { recursive: true }).filter((name) => /\/TensileLibrary[^/]*\.co$/.test(name));
    writeFileSync(path, names.map((name) => `${join(tree, name)}\n`).join(''));
  });
}
