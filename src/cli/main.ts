#!/usr/bin/env node
import { logText } from '../render/escape.js';
import { messageOf, shortageOf, UserError } from '../util/errors.js';

const [PASSED, FAILED, COULD_NOT] = [0, 1, 2];

// Nobody may be reading the progress or a message, and the exit code must still be the verdict.
process.stderr.on('error', () => {});

process.on('uncaughtException', (error) => {
  report(error);
  process.exit(COULD_NOT);
});

try {
  // Loading takes many descriptors at once, and a failure in a static import would exit as a finding does.
  const { run } = await import('./run.js');
  process.exitCode = (await run(process.argv.slice(2))) ? PASSED : FAILED;
} catch (error) {
  report(error);
  process.exitCode = COULD_NOT;
}

function report(error: unknown): void {
  process.stderr.write(`${logText(`fatcheck: ${explain(error)}`)}\n`);
}

function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  return shortageOf(error) ?? `Unexpected failure: ${messageOf(error)}. Please report it, with the input if you can.`;
}
