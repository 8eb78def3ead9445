import type { Format, Task } from '../format.js';
import { tensileIndex } from './tensile-index.js';

export const STORE_FORMATS: Format[] = [tensileIndex];

export const STORE_TASKS: Task<never, unknown>[] = [];
