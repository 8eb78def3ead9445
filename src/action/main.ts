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

// By default V8 lets the heap grow to several times what is in use. With two large builds that is gigabytes.
setFlagsFromString('--heap-growing-percent=10');

const api = connect(getInput('github-token'));
const run = currentRun();
try {
  process.chdir(process.env.GITHUB_WORKSPACE ?? '.');
  const inputs = readInputs();
  await (inputs.mode === 'report' ? reportMode : scanMode)({ inputs, run, api });
} catch (error) {
  // A mode throws only if it has no verdict to give.
  fail([describeFailure(error)]);
  if (error instanceof Error) debug(error.stack ?? '');
  await withdrawOwnComment({ api, run }, describeFailure(error));
}
// The exit is forced only if the sockets of a stalled transfer keep the process alive. On Windows, an exit soon after a
// request can crash Node.
setTimeout(() => process.stdout.write('', () => process.exit()), 1000).unref();
