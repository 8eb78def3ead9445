import version from 'inline:version';
import { describeFailure } from '../util/errors.js';
import { type Invocation, parseArguments, USAGE } from './arguments.js';
import { diff, scan } from './commands/check.js';
import { explain } from './commands/explain.js';
import { extract } from './commands/extract.js';
import { print } from './output.js';
import { remark, type Terminal } from './terminal.js';

const [PASSED, FAILED, COULD_NOT] = [0, 1, 2];

/** Each command resolves to whether it passed. */
const COMMANDS: Record<Invocation['command'], (invocation: Invocation, terminal: Terminal) => Promise<boolean>> = {
  // These two edit YAML, whose parser most runs do not need to load.
  init: async (...args) => (await import('./commands/init.js')).init(...args),
  accept: async (...args) => (await import('./commands/accept.js')).accept(...args),
  scan,
  diff,
  explain,
  extract,
};

/** Does what the command line asks, and returns the exit code. */
export async function main(args: string[], terminal: Terminal): Promise<number> {
  try {
    const invocation = parseArguments(args);
    if (typeof invocation !== 'string')
      return (await COMMANDS[invocation.command](invocation, terminal)) ? PASSED : FAILED;
    await print(terminal, [invocation === 'help' ? USAGE : `${version}\n`]);
    return PASSED;
  } catch (error) {
    remark(terminal, `fatcheck: ${describeFailure(error)}`);
    return COULD_NOT;
  }
}
