import type { Format, Task } from '../format.js';
import { aotritonPack, aotritonPackTask } from './aotriton/pack-file.js';
import { databases } from './databases.js';
import { tensileIndex, tensileIndexTask } from './tensile/index-file.js';

export const STORE_FORMATS: Format[] = [tensileIndex, aotritonPack, ...databases];

export const STORE_TASKS: Task<never, unknown>[] = [tensileIndexTask, aotritonPackTask];
