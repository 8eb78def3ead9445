// npm run bench -- [--runs N] [NAME...]
// Inputs are made on first use and kept in FATCHECK_BENCH_DIR.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { markdownTable } from 'markdown-table';
import { growth } from './growth.js';
import { reports } from './reports.js';
import { speed } from './speed.js';

const tables = [speed, reports, growth];
const known = tables.flatMap(({ cases }) => Object.keys(cases));
const { values, positionals } = parseArgs({
  options: { runs: { type: 'string', default: '5' } },
  allowPositionals: true,
});
const runs = Number(values.runs);
if (!Number.isInteger(runs) || runs < 1 || positionals.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run bench -- [--runs N] [NAME...]\nNames: ${known.join(', ')}`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}.`);
console.log(`Medians of ${runs} interleaved runs with a warm cache. A MB is 1,000,000 bytes.`);
for (const { columns, cases } of tables) {
  const chosen = Object.entries(cases).filter(([name]) => positionals.length === 0 || positionals.includes(name));
  const rows = chosen.flatMap(([name, measureCase]) => {
    console.error(`Measuring ${name}`);
    return measureCase(name, runs);
  });
  if (rows.length > 0) console.log(`\n${markdownTable([columns, ...rows])}`);
}
