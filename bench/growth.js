// Ten times the input should cost about ten times the time. Each head differs from its base in its code.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ccob, library, unit, zip } from '../test/support/build/index.js';
import { writeTree } from '../test/support/tree.js';
import { cached, cacheFolder } from './cache.js';
import { compared, describe, measure, ratio } from './measure.js';
import { writeRelease } from './release.js';
import { diff, saveReport } from './reports.js';
import { fatcheck, OTHER, withOther } from './tools.js';

const TARGETS = ['gfx942', 'gfx1100'];

export const growth = {
  columns: [
    'Growth',
    'Step',
    'Small: wall, CPU, peak',
    'Large: wall, CPU, peak',
    'Wall',
    'Peak',
    'To the other build: wall, peak',
  ],
  cases: {
    release: tenfold(200_000, writeRelease, { maxRuns: 1 }),
    files: tenfoldTree(5000, (count, side) =>
      Object.fromEntries(
        times(count, (i) => [
          `${lettersOf(i % 100)}/lib${lettersOf(i)}.so.${side.version}`,
          library([unitOf(i, 1, side)], { align: 8 }),
        ]),
      ),
    ),
    units: tenfoldTree(1000, (count, side) => ({
      [`libunits.so.${side.version}`]: library(times(count, (i) => ccob(unitOf(i, 2, side)))),
    })),
    kernels: tenfoldTree(10_000, (count, side) => ({
      [`libkernels.so.${side.version}`]: library(times(10, (i) => unitOf(i, count / 10, side))),
    })),
    wheels: tenfoldTree(20, (count, side) => {
      const libraries = times(20, (i) => [`demo/lib${lettersOf(i)}.so`, library([unitOf(i, 50, side)], { align: 8 })]);
      const wheel = zip(Object.fromEntries(libraries));
      return Object.fromEntries(times(count, (i) => [`demo_${lettersOf(i)}-${side.version}-py3-none-any.whl`, wheel]));
    }),
    init: tenfoldInit(300),
  },
};

/** Nearly every library is built for other GPUs than its neighbours, and so gets an override of its own. */
function tenfoldInit(small) {
  const gpus = ['gfx908', 'gfx90a', 'gfx942', 'gfx1030', 'gfx1100'];
  const libraryAt = (i) =>
    library([
      unit(
        gpus.filter((_, bit) => ((i % 31) + 1) & (1 << bit)),
        [`kernel_${lettersOf(i)}`],
      ),
    ]);
  return (name, runs) => {
    const counts = [small, 10 * small];
    const configs = join(cacheFolder, 'init-configs');
    const commands = counts.map((count) => {
      const tree = () => Object.fromEntries(times(count, (i) => [`${lettersOf(i)}/lib/libops.so`, libraryAt(i)]));
      const build = cached(`${name}-${count}`, (path) => writeTree(path, tree()));
      return fatcheck('init', build, '--config', join(configs, `${count}.yml`));
    });
    const [a, b] = measure(commands, runs, { cleanUp: () => rmSync(configs, { recursive: true, force: true }) });
    return [rowOf(name, counts, 'init', a, b)];
  };
}

function rowOf(name, counts, step, a, b, older) {
  return [
    `${name}: ${counts.join(' → ')}`,
    step,
    describe(a),
    describe(b),
    ratio(b.wall, a.wall),
    ratio(b.peak, a.peak),
    compared(b, older),
  ];
}

/** `write(path, count, base)` makes one side, and gets the path of the base when it makes the head. */
function tenfold(small, write, { maxRuns = Infinity } = {}) {
  return (name, runs) => {
    const counts = [small, 10 * small];
    const [smaller, larger] = counts.map((count) => {
      const base = cached(`${name}-${count}-base`, (path) => write(path, count));
      const head = cached(`${name}-${count}-head`, (path) => write(path, count, base));
      return { base, head };
    });
    const [few, many] = [stepsOn(smaller), stepsOn(larger)];
    const other = OTHER && stepsOn(larger, true);
    return Object.keys(few).map((step) => {
      // Saving the reports has read every file.
      const commands = [few[step], many[step], ...(other ? [withOther(other[step])] : [])];
      const [a, b, older] = measure(commands, Math.min(runs, maxRuns), { isWarm: true });
      return rowOf(name, counts, step, a, b, older);
    });
  };
}

function tenfoldTree(small, treeOf) {
  return tenfold(small, (path, count, base) =>
    writeTree(path, treeOf(count, base ? { version: '1.3', changed: true } : { version: '1.2', changed: false })),
  );
}

/** Each build compares reports of its own. */
function stepsOn({ base, head }, isOther = false) {
  const reports = [base, head].map((side) => saveReport(side, [], isOther));
  return {
    scan: fatcheck('scan', head, '--format', 'json', '--fail-on', 'never'),
    'diff, as the comment': diff(reports, 'markdown'),
    'diff, as the size map': diff(reports, 'html'),
  };
}

/** In a head, one kernel in ten grows and one unit in a hundred loses a target. */
function unitOf(index, kernelCount, { changed }) {
  const kernels = times(kernelCount, (i) => {
    const template = `kernel_${lettersOf(index)}`;
    return { name: `_Z${template.length}${template}ILi${i}EEvPf`, size: changed && (index + i) % 10 === 0 ? 512 : 64 };
  });
  return unit(changed && index % 100 === 1 ? TARGETS.slice(1) : TARGETS, kernels);
}

/** Digits in a file name could be taken for a version. */
function lettersOf(number) {
  return String(number).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
}

function times(count, make) {
  return Array.from({ length: count }, (_, i) => make(i));
}
