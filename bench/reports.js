// What a stored report costs: its size, and the time to compare two and to render the result.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cacheFolder } from './cache.js';
import { alteredTwin, library, ROCSPARSE, twin } from './debian.js';
import { describe, measure } from './measure.js';
import { fatcheck, run, withOther } from './tools.js';

export const reports = {
  columns: ['rocSPARSE', 'Wall, CPU, peak', 'Output'],
  cases: {
    'report-size': () =>
      [[], ['--no-kernels']].map((flags) => [
        ['scan --format json', ...flags].join(' '),
        '',
        `${megabytesOf(saveReport(library(ROCSPARSE), flags)).toFixed(3)} MB`,
      ]),
    diff: (_, runs) => {
      const sides = [saveReport(twin()), saveReport(alteredTwin())];
      const formats = ['json', 'text', 'markdown', 'html'];
      const outputOf = (format) => join(cacheFolder, `diff.${format}`);
      const commands = formats.map((format) => [...diff(sides, format), '--output', outputOf(format)]);
      return measure(commands, runs).map((usage, index) => [
        `diff of two reports, ${formats[index]}`,
        describe(usage),
        `${megabytesOf(outputOf(formats[index])).toFixed(3)} MB`,
      ]);
    },
  },
};

/** Never cached, since it depends on the build under test. */
export function saveReport(input, flags = [], isOther = false) {
  const output = `${input}${isOther ? '.other' : ''}.json`;
  const [cwd, path] = statSync(input).isDirectory() ? [input, '.'] : [cacheFolder, basename(input)];
  const scan = fatcheck('scan', path, ...flags, '--format', 'json', '--fail-on', 'never', '--output', output);
  run(isOther ? withOther(scan) : scan, { cwd });
  return output;
}

export function diff(sides, format) {
  return fatcheck('diff', ...sides, '--format', format, '--fail-on', 'never');
}

function megabytesOf(path) {
  return statSync(path).size / 1e6;
}
