import { setFlagsFromString } from 'node:v8';
import { getInput } from '@actions/core';
import { describeFailure } from '../util/errors.js';
import { connect } from './api.js';
import { readInputs } from './inputs.js';
import { debug, fail } from './log.js';
import { reportMode } from './modes/report.js';
import { scanMode } from './modes/scan.js';
import { withdrawOwnComment } from './publish/comment.js';
import { currentRun } from './run.js';

// Limits V8's heap growth. By default the heap grows to several times what is in use, which can be gigabytes.
setFlagsFromString('--heap-growing-percent=10');

const api = connect(getInput('github-token'));
const run = currentRun();
try {
  process.chdir(process.env.GITHUB_WORKSPACE ?? '.');
  const inputs = readInputs();
  await (inputs.mode === 'report' ? reportMode : scanMode)({ inputs, run, api });
} catch (error) {
  // An error here means that the build got no verdict, so the step fails and any earlier comment is withdrawn.
  fail([describeFailure(error)]);
  if (error instanceof Error) debug(error.stack ?? '');
  await withdrawOwnComment({ api, run }, describeFailure(error));
}
// Forces an exit after a second, in case a stalled transfer keeps the process alive. Exiting at once, just after a
// request, can crash Node on Windows.
setTimeout(() => process.stdout.write('', () => process.exit()), 1000).unref();
