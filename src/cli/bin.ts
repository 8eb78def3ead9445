#!/usr/bin/env node
import { describeFailure } from './failure.js';

const COULD_NOT = 2;

// A reader may have gone, and the exit code must still be the verdict. `print` sees the errors of stdout.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

process.on('uncaughtException', (error) => {
  process.stderr.write(describeFailure(error));
  process.exit(COULD_NOT);
});

// A failure in a static import would exit as a finding does.
const { main } = await import('./main.js');
const { env, stdout, stderr } = process;
process.exitCode = await main(process.argv.slice(2), { cwd: '.', env, stdout, stderr });
