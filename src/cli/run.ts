import version from 'inline:version';
import { parseArguments } from './arguments.js';
import { commands } from './commands/registry.js';
import { print } from './output.js';
import { USAGE } from './usage.js';

/** Does what the command line asks, and gives whether it passed. */
export async function run(args: string[]): Promise<boolean> {
  const invocation = parseArguments(args);
  if (typeof invocation !== 'string') return commands[invocation.command](invocation);
  await print([invocation === 'help' ? USAGE : `${version}\n`]);
  return true;
}
