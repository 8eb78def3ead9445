#!/usr/bin/env node
import { logText } from '../render/escape.js';
import { describeFailure } from '../util/errors.js';

const COULD_NOT = 2;

// Errors of a closed pipe are ignored here, so that the exit code stays the verdict. `print` handles those of stdout.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

process.on('uncaughtException', (error) => {
  process.stderr.write(`fatcheck: ${logText(describeFailure(error))}\n`);
  process.exit(COULD_NOT);
});

// The CLI is imported late, because a failure in a static import would exit 1, as a finding does.
const { main } = await import('./main.js');
const { env, stdout, stderr } = process;
process.exitCode = await main(process.argv.slice(2), { cwd: '.', env, stdout, stderr });
