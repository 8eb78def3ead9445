import { folderWith } from './cli.js';
import { fatcheck } from './library.js';

/** The report that `fatcheck scan .` prints, without the cost of a process. For long tables of inputs. */
export async function scanInProcess(tree, targets) {
  const inventory = await fatcheck.inspect(['.'], { root: folderWith(tree) });
  return JSON.parse(JSON.stringify(fatcheck.check(inventory, { targets })));
}
