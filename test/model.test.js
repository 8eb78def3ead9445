// Properties of the verdict, on the random projects of support/projects.js.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ccob, flip, gzip, library, tar, unit, zip } from './support/build/index.js';
import { reportOf, run, sides } from './support/cli.js';
import { checkInProcess } from './support/in-process.js';
import { built, GPUS, lossesOf, scenarios } from './support/projects.js';
import { under } from './support/tree.js';

const RUNS = { seed: 20_261_230, numRuns: 100 };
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
  await fc.assert(property, { ...RUNS, numRuns: 40 });
});

test('old or waived damage turns no failure into a pass', async () => {
  const bundle = ccob(unit(GPUS, ['other']));
  const withDamage = (project) => ({ ...built(project), 'libbroken.so': library([flip(bundle, bundle.length - 20)]) });
  const excuses = fc.constantFrom({ failOn: 'new' }, { waivers: [{ rule: 'corrupt-bundle', reason: 'known' }] });
  const property = fc.asyncProperty(scenarios, excuses, async ({ base, head }, settings) => {
    expect(await passes(withDamage(head), withDamage(base), settings)).toBe(lossesOf(base, head).length === 0);
  });
  await fc.assert(property, { ...RUNS, numRuns: 40 });
});

test('a list is never milder for a listed GPU', async () => {
  const property = fc.asyncProperty(scenarios, fc.constantFrom('error', 'new'), async ({ base, head }, failOn) => {
    for (const gpu of new Set(lossesOf(base, head).filter((each) => each !== '*'))) {
      const overrides = [{ path: '**', coverage: 'any-bundle' }];
      expect(await passes(built(head), built(base), { targets: [gpu], failOn, overrides }), gpu).toBe(false);
    }
  });
  await fc.assert(property, { ...RUNS, numRuns: 40 });
});

test('a template in every source file changes no verdict', async () => {
  const withSeveralSources = scenarios.filter(
    ({ base }) => base.length > 1 && base.every(({ gpus }) => gpus.includes('gfx942')),
  );
  const property = fc.asyncProperty(withSeveralSources, async ({ base, head }) => {
    const form = { hasTemplate: true };
    expect(await passes(built(head, form), built(base, form))).toBe(lossesOf(base, head).length === 0);
  });
  await fc.assert(property, { ...RUNS, numRuns: 40 });
});

test('a second wheel, for another toolkit, neither causes nor excuses a loss', async () => {
  const wheel = (toolkit, project) => ({ [`p-1.0+${toolkit}-cp312-linux.whl`]: zip(built(project)) });
  const property = fc.asyncProperty(scenarios, async ({ base, head }) => {
    const old = wheel('rocm7.0', base);
    expect(await passes({ ...old, ...wheel('rocm6.4', head) }, old)).toBe(true);
    const isHarmless = lossesOf(base, head).length === 0;
    expect(await passes({ ...old, ...wheel('rocm6.4', head) }, { ...old, ...wheel('rocm6.4', base) })).toBe(isHarmless);
  });
  await fc.assert(property, { ...RUNS, numRuns: 40 });
});

test("a waiver of one rule changes no other rule's status", async () => {
  const property = fc.asyncProperty(scenarios, async ({ base, head }) => {
    const check = (waivers) => checkInProcess(built(head), { targets: GPUS, waivers }, built(base));
    const { findings } = await check([]);
    for (const rule of new Set(findings.map((finding) => finding.rule))) {
      const others = (await check([{ rule, reason: 'meant' }])).findings.filter((finding) => finding.rule !== rule);
      const keyOf = ({ rule: id, path, target, severity, waived }) => [id, path, target, severity, waived].join();
      const expected = findings.filter((finding) => finding.rule !== rule).map(keyOf);
      expect(others.map(keyOf)).toEqual(expect.arrayContaining(expected));
      expect(others.filter(({ waived }) => waived)).toEqual([]);
    }
  });
  await fc.assert(property, { ...RUNS, numRuns: 30 });
});

/** 2 for a failure, 1 for a warning that base did not have, and otherwise 0. */
const gravityOf = ({ passed, findings }) =>
  passed ? Number(findings.some(({ severity, onBase, waived }) => severity === 'warning' && !onBase && !waived)) : 2;

test('the config that init wrote is never milder than none, and passes after accept', async () => {
  const gravities = new Set();
  const property = fc.asyncProperty(scenarios, async ({ base, head }) => {
    const cwd = sides(built(base), built(head));
    const plain = gravityOf(await reportOf(cwd, ['diff', 'base', 'head']));
    gravities.add(plain);
    await run(cwd, ['init', 'base']);
    await run(cwd, ['scan', 'base', '--format', 'json', '--output', 'base.json']);
    const check = () => reportOf(cwd, ['scan', 'head', '--base', 'base.json']);
    expect(gravityOf(await check())).toBeGreaterThanOrEqual(plain);

    await run(cwd, ['scan', 'head', '--base', 'base.json', '--format', 'json', '--output', 'run.json']);
    expect((await run(cwd, ['accept', 'run.json', '--reason', 'Meant'])).exit).toBe(0);
    expect((await check()).passed).toBe(true);

    // The accepted config must still guard the way back.
    await run(cwd, ['scan', 'head', '--format', 'json', '--output', 'head.json']);
    const back = await reportOf(cwd, ['scan', 'base', '--base', 'head.json']);
    if (lossesOf(head, base).length > 0) expect(back.passed).toBe(false);
  });
  await fc.assert(property, { ...RUNS, numRuns: 40 });
  expect(gravities.size).toBe(3);
});
