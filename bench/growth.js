// Ten times the input should cost about ten times the time. Each head differs from its base in version and in code.
import { ccob, library, unit } from '../test/support/build/index.js';
import { writeTree } from '../test/support/tree.js';
import { cached } from './cache.js';
import { describe, measure } from './measure.js';
import { diff, saveReport } from './reports.js';
import { fatcheck } from './tools.js';

const TARGETS = ['gfx942', 'gfx1100'];

export const growth = {
  columns: ['Growth', 'Step', 'Small: wall, CPU, peak', 'Large: wall, CPU, peak', 'Wall', 'Peak'],
  cases: {
    files: tenfold(5000, (count, side) =>
      Object.fromEntries(
        times(count, (i) => [
          `${lettersOf(i % 100)}/lib${lettersOf(i)}.so.${side.version}`,
          library([unitOf(i, 1, side)], { align: 8 }),
        ]),
      ),
    ),
    units: tenfold(1000, (count, side) => ({
      [`libunits.so.${side.version}`]: library(times(count, (i) => ccob(unitOf(i, 2, side)))),
    })),
    kernels: tenfold(10_000, (count, side) => ({
      [`libkernels.so.${side.version}`]: library(times(10, (i) => unitOf(i, count / 10, side))),
    })),
  },
};

function tenfold(small, treeOf) {
  return (name, runs) => {
    const counts = [small, 10 * small];
    const [few, many] = counts.map((count) => {
      const [base, head] = [
        { version: '1.2', changed: false },
        { version: '1.3', changed: true },
      ].map((side) => cached(`${name}-${count}-${side.version}`, (path) => writeTree(path, treeOf(count, side))));
      return stepsOn(base, head);
    });
    return Object.keys(few).map((step) => {
      const [a, b] = measure([few[step], many[step]], runs);
      const ratios = [b.wall / a.wall, b.peak / a.peak].map((ratio) => `${ratio.toFixed(1)}×`);
      return [`${counts.join(' → ')} ${name}`, step, describe(a), describe(b), ...ratios];
    });
  };
}

function stepsOn(base, head) {
  const reports = [saveReport(base), saveReport(head)];
  return {
    scan: fatcheck('scan', head, '--format', 'json'),
    compare: diff(reports, 'json'),
    'compare, Markdown': diff(reports, 'markdown'),
    'compare, HTML': diff(reports, 'html'),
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
