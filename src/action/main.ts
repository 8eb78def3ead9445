import { setFlagsFromString } from 'node:v8';
import { messageOf, shortageOf, UserError } from '../util/errors.js';
import { connect } from './api.js';
import { readInputs } from './inputs.js';
import { debug, fail } from './log.js';
import { reportMode } from './modes/report.js';
import { scanMode } from './modes/scan.js';
import { currentRun } from './run.js';

// By default V8 lets the heap grow to several times what is in use. With two large builds that is gigabytes.
setFlagsFromString('--heap-growing-percent=10');

try {
  process.chdir(process.env.GITHUB_WORKSPACE ?? '.');
  const inputs = readInputs();
  const api = connect(inputs.token);
  const mode = inputs.mode === 'report' ? reportMode : scanMode;
  await mode({ inputs, run: await currentRun(api), api });
} catch (error) {
  if (error instanceof UserError) fail(error.message);
  else
    fail(
      shortageOf(error) ??
        `fatcheck stopped: ${messageOf(error)}. Re-run with debug logging, and report it if it happens again.`,
    );
  if (error instanceof Error) debug(error.stack ?? '');
}
// The sockets of a transfer that timed out would keep the process alive.
process.stdout.write('', () => process.exit());
