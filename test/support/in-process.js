// The reports that the CLI prints, without the cost of a process. For long tables of inputs.
import { folderWith } from './cli.js';
import { fatcheck } from './library.js';

export async function scanInProcess(tree, targets) {
  return asJson(fatcheck.check(await inspect(tree), { targets }));
}

export async function diffInProcess(base, head) {
  return asJson(fatcheck.check(await inspect(head), {}, await inspect(base)));
}

function inspect(tree) {
  return fatcheck.inspect(['.'], { root: folderWith(tree) });
}

function asJson(report) {
  return JSON.parse(JSON.stringify(report));
}
