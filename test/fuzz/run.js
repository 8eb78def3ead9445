// npm run fuzz -- [seconds] [seed]
// Cases run in a worker, so that one which hangs or exhausts the heap can be stopped and saved like any other failure.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { caseOf, INPUTS } from './inputs.js';

const HANG_SECONDS = 20;
const MAX_FAILURES = 50;

const [seconds = '60', seed = String(randomInt(1e9))] = process.argv.slice(2);
if (!(Number(seconds) > 0)) {
  console.error('Usage: npm run fuzz -- [seconds] [seed]');
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), 'fatcheck-fuzz-'));
console.log(`Mutating ${INPUTS.length} inputs for ${seconds} s with seed ${seed}.`);

let worker;
let [cases, failures] = [0, 0];
for (const end = Date.now() + 1000 * Number(seconds); Date.now() < end && failures < MAX_FAILURES; cases++) {
  const failure = await attempt(cases);
  if (failure) save(cases, failure);
}
await worker?.terminate();
rmSync(failures > 0 ? join(folder, 'work') : folder, { recursive: true });
console.log(`${cases} cases, ${failures} failed.`);
process.exitCode = failures > 0 ? 1 : 0;

async function attempt(number) {
  worker ??= startWorker();
  worker.postMessage(number);
  const hang = new AbortController();
  const timer = setTimeout(() => hang.abort(), 1000 * HANG_SECONDS);
  try {
    const [failure] = await once(worker, 'message', { signal: hang.signal });
    return failure;
  } catch (error) {
    await worker.terminate();
    worker = undefined;
    return hang.signal.aborted ? `no result after ${HANG_SECONDS} s` : error.stack;
  } finally {
    clearTimeout(timer);
  }
}

function startWorker() {
  const workerData = { seed, folder: join(folder, 'work') };
  mkdirSync(workerData.folder, { recursive: true });
  return new Worker(new URL('worker.js', import.meta.url), {
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: 512 },
  });
}

function save(number, failure) {
  const { input, bytes, description } = caseOf(seed, number);
  const path = join(folder, `${number}-${input.name}`);
  writeFileSync(path, bytes);
  console.log(`${path}\n  ${description}\n  ${failure.split('\n').slice(0, 8).join('\n  ')}`);
  failures++;
}
