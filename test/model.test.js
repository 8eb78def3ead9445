// Random projects and random changes to them, against a model that knows which GPU can launch which kernel.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ccob, flip, gzip, hostOnly, library, tar, unit, zip } from './support/build/index.js';
import { checkInProcess } from './support/in-process.js';
import { under } from './support/tree.js';

const RUNS = { seed: 20_261_230, numRuns: 120 };
const GPUS = ['gfx90a', 'gfx942', 'gfx1100'];
const gpuSets = fc.subarray(GPUS, { minLength: 1 });
const libraries = fc.nat(3);

/** A project is a list of kernels. Each lies in a source file of a library, and has the GPUs of that file. */
const scenarios = fc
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
function lossesOf(base, head) {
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

function built(project, { stem = 'lib', isReversed = false, isCompressed = true } = {}) {
  const tree = {};
  for (const number of new Set(project.map((source) => source.library))) {
    const units = project.filter((source) => source.library === number).map(({ gpus, kernels }) => unit(gpus, kernels));
    const ordered = isReversed ? units.toReversed() : units;
    tree[`${stem}${'abcd'[number]}.so`] = library(
      ordered.map((each) => (isCompressed ? ccob(each) : each)),
      { align: 8 },
    );
  }
  return { ...tree, 'libhost.so': hostOnly() };
}

const passes = async (head, base, settings = {}) => (await checkInProcess(head, settings, base)).passed;

test('the check fails exactly when a kernel or a library loses a GPU', async () => {
  const verdicts = new Set();
  const property = fc.asyncProperty(scenarios, async ({ base, head }) => {
    const isHarmless = lossesOf(base, head).length === 0;
    verdicts.add(isHarmless);
    expect(await passes(built(head), built(base))).toBe(isHarmless);
  });
  await fc.assert(property, RUNS);
  expect(verdicts.size).toBe(2);
});

const PACKINGS = [
  (tree) => tree,
  (tree) => under('build-9f3c2e1/lib', tree),
  (tree) => ({ 'demo-1.0+main-cp312-cp312-linux_x86_64.whl': zip(under('demo', tree)) }),
  (tree) => ({ 'nightly.tar.gz': gzip(tar(tree)) }),
];

test('packing, renaming or reordering changes no verdict', async () => {
  const packings = fc.constantFrom(...PACKINGS);
  const forms = fc.record({ isReversed: fc.boolean(), isCompressed: fc.boolean() });
  const property = fc.asyncProperty(
    scenarios,
    packings,
    packings,
    forms,
    async ({ base, head }, before, after, form) => {
      expect(await passes(after(built(head, form)), before(built(base)))).toBe(lossesOf(base, head).length === 0);
      expect(await passes(after(built(base, { ...form, stem: 'libnew_' })), before(built(base)))).toBe(true);
    },
  );
  await fc.assert(property, { ...RUNS, numRuns: 60 });
});

test('old or waived damage turns no failure into a pass', async () => {
  const bundle = ccob(unit(GPUS, ['other']));
  const withDamage = (project) => ({ ...built(project), 'libbroken.so': library([flip(bundle, bundle.length - 20)]) });
  const excuses = fc.constantFrom({ failOn: 'new' }, { waivers: [{ rule: 'corrupt-bundle', reason: 'known' }] });
  const property = fc.asyncProperty(scenarios, excuses, async ({ base, head }, settings) => {
    expect(await passes(withDamage(head), withDamage(base), settings)).toBe(lossesOf(base, head).length === 0);
  });
  await fc.assert(property, { ...RUNS, numRuns: 60 });
});

test('a list is never milder for a listed GPU', async () => {
  const property = fc.asyncProperty(scenarios, fc.constantFrom('error', 'new'), async ({ base, head }, failOn) => {
    for (const gpu of new Set(lossesOf(base, head).filter((each) => each !== '*'))) {
      const overrides = [{ path: '**', coverage: 'any-bundle' }];
      expect(await passes(built(head), built(base), { targets: [gpu], failOn, overrides }), gpu).toBe(false);
    }
  });
  await fc.assert(property, { ...RUNS, numRuns: 60 });
});
