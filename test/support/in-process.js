// The reports that the CLI prints, without the cost of a process. For long tables of inputs.
import { folderWith } from './cli.js';
import { fatcheck } from './library.js';

export async function scanInProcess(tree, targets) {
  return asJson(fatcheck.check(await inspect(tree), { targets }));
}

export async function diffInProcess(base, head) {
  return asJson(fatcheck.check(await inspect(head), {}, await inspect(base)));
}

/** With any settings, and a base if there is one. */
export async function checkInProcess(head, settings = {}, base) {
  return asJson(fatcheck.check(await inspect(head, settings), settings, base && (await inspect(base, settings))));
}

function inspect(tree, { exclude, kernels } = {}) {
  return fatcheck.inspect(['.'], { root: folderWith(tree), exclude, kernels });
}

function asJson(report) {
  return JSON.parse(JSON.stringify(report));
}
