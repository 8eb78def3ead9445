import { parentPort, workerData } from 'node:worker_threads';
import { caseOf } from './inputs.js';
import { judge } from './judge.js';

const { seed, folder } = workerData;

parentPort.on('message', (number) => {
  judge(caseOf(seed, number), folder).then(
    () => parentPort.postMessage(undefined),
    (error) => parentPort.postMessage(error.code === 'ERR_ASSERTION' ? error.message : error.stack),
  );
});
