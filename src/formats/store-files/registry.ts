import type { Format, Task } from '../format.js';
import { tensileIndex, tensileIndexTask } from './tensile/index-file.js';

export const STORE_FORMATS: Format[] = [tensileIndex];

export const STORE_TASKS: Task<never, unknown>[] = [tensileIndexTask];
