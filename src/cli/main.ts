#!/usr/bin/env node
import version from 'inline:version';
import { causeOf, isOutOfDescriptors, messageOf, UserError } from '../util/errors.js';
import { logText } from '../render/escape.js';
import { parseArguments } from './arguments.js';
import { commands } from './commands/registry.js';
import { print } from './output.js';
import { USAGE } from './usage.js';

const [PASSED, FAILED, COULD_NOT] = [0, 1, 2];

// Nobody may be reading the progress or a message, and the exit code must still be the verdict.
process.stderr.on('error', () => {});

process.on('uncaughtException', (error) => {
  report(error);
  process.exit(COULD_NOT);
});

try {
  const invocation = parseArguments(process.argv.slice(2));
  if (typeof invocation === 'string') await print([invocation === 'help' ? USAGE : `${version}\n`]);
  else process.exitCode = (await commands[invocation.command](invocation)) ? PASSED : FAILED;
} catch (error) {
  report(error);
  process.exitCode = COULD_NOT;
}

function report(error: unknown): void {
  process.stderr.write(`${logText(`fatcheck: ${explain(error)}`)}\n`);
}

function explain(error: unknown): string {
  if (error instanceof UserError) return error.message;
  if (isOutOfDescriptors(error)) return `Cannot go on: ${causeOf(error)}.`;
  return `Unexpected failure: ${messageOf(error)}. Please report it, with the input if you can.`;
}
