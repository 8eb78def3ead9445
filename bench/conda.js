// Files of conda-forge packages, fetched with micromamba.
import { join } from 'node:path';
import { cached } from './cache.js';
import { run } from './tools.js';

export const LLAMA = { spec: 'llama.cpp=7700=cuda130_he6c2680_0', file: 'lib/libggml-cuda.so' };
export const CUOBJDUMP = { spec: 'cuda-cuobjdump=13', file: 'bin/cuobjdump' };

export function condaFile({ spec, file }) {
  const create = (prefix) =>
    run(['micromamba', 'create', '--yes', '--no-deps', '--prefix', prefix, '--channel', 'conda-forge', spec], {
      env: { ...process.env, CONDA_OVERRIDE_CUDA: '13.0' },
    });
  return join(cached(spec.split('=')[0], create), file);
}
