// Random projects and random changes to them, and a model that knows which GPU can launch which kernel.
import fc from 'fast-check';
import { memoised } from '../../src/util/collections.ts';
import { ccob, hostOnly, library, unit } from './build/index.js';

export const GPUS = ['gfx90a', 'gfx942', 'gfx1100'];
const gpuSets = fc.subarray(GPUS, { minLength: 1 });
const libraries = fc.nat(3);
/** A kernel that every source file instantiates, as CUB's `EmptyKernel`. */
const TEMPLATE = { name: 'empty', code: 'empty' };

/** A project is a list of kernels. Each lies in a source file of a library, and has the GPUs of that file. */
export const scenarios = fc
  .record({
    sources: fc.array(fc.record({ library: libraries, gpus: gpuSets, count: fc.integer({ min: 1, max: 3 }) }), {
      minLength: 1,
      maxLength: 5,
    }),
    steps: fc.array(
      fc.record({
        kind: fc.constantFrom('retarget', 'move source', 'move kernel', 'rename', 'delete', 'add'),
        at: fc.nat(),
        to: fc.nat(),
        library: libraries,
        gpus: gpuSets,
      }),
      { minLength: 1, maxLength: 3 },
    ),
  })
  .map(({ sources, steps }) => {
    const base = sources.map(({ count, ...source }, i) => ({
      ...source,
      kernels: Array.from({ length: count }, (_, j) => ({ name: `k${i}_${j}`, code: `k${i}_${j}` })),
    }));
    return { base, head: steps.reduce(changed, base) };
  });

function changed(project, { kind, at, to, library: other, gpus }, step) {
  const sources = structuredClone(project);
  const source = sources[at % sources.length];
  if (kind === 'retarget') source.gpus = gpus;
  if (kind === 'move source') source.library = other;
  if (kind === 'move kernel') sources[to % sources.length].kernels.push(source.kernels.pop());
  if (kind === 'rename') source.kernels[0].name += '_v2';
  if (kind === 'delete' && sources.length > 1) source.kernels.pop();
  if (kind === 'add') sources.push({ library: other, gpus, kernels: [{ name: `new${step}`, code: `new${step}` }] });
  return sources.filter(({ kernels }) => kernels.length > 0);
}

/** The GPUs that lost something, by the table in docs/coverage.md. `*` is a library that is gone with all its kernels. */
export function lossesOf(base, head) {
  const homeOf = ({ code }) => head.find(({ kernels }) => kernels.some((each) => each.code === code));
  const served = (sources) => sources.flatMap(({ gpus }) => gpus);
  const lost = base.flatMap(({ gpus, kernels }) =>
    kernels.flatMap((kernel) => gpus.filter((gpu) => homeOf(kernel)?.gpus.includes(gpu) === false)),
  );
  lost.push(...served(base).filter((gpu) => !served(head).includes(gpu)));
  for (const number of new Set(base.map((source) => source.library))) {
    const [before, after] = [base, head].map((side) => side.filter((source) => source.library === number));
    if (before.some(({ kernels }) => kernels.some(homeOf))) continue;
    lost.push(...(after.length === 0 ? ['*'] : served(before).filter((gpu) => !served(after).includes(gpu))));
  }
  return lost;
}

// Base and head share most of their source files, and every property draws the same projects.
const unitOf = memoised((json) => unit(...JSON.parse(json)));
const compressed = memoised(ccob);

export function built(project, { stem = 'lib', isReversed = false, isCompressed = true, hasTemplate = false } = {}) {
  const tree = {};
  for (const number of new Set(project.map((source) => source.library))) {
    const units = project
      .filter((source) => source.library === number)
      .map(({ gpus, kernels }) => unitOf(JSON.stringify([gpus, hasTemplate ? [...kernels, TEMPLATE] : kernels])));
    const ordered = isReversed ? units.toReversed() : units;
    tree[`${stem}${'abcd'[number]}.so`] = library(
      ordered.map((each) => (isCompressed ? compressed(each) : each)),
      { align: 8 },
    );
  }
  return { ...tree, 'libhost.so': hostOnly() };
}
