import type { Task } from '../format.js';
import { ccobTask } from './ccob.js';
import { codeObjectTask } from './code-object.js';
import { fatbinTask } from './fatbin.js';
import { kpackTask } from './kpack.js';
import { offloadBinaryTask } from './offload-binary.js';
import { plainTask } from './plain.js';

export const BUNDLE_TASKS: Task<never, unknown>[] = [
  plainTask,
  ccobTask,
  codeObjectTask,
  offloadBinaryTask,
  fatbinTask,
  kpackTask,
];
