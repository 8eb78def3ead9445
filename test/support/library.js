import { createRequire } from 'node:module';
import { join } from 'node:path';
import { dist } from './dist.js';

/** The built library. It is required, not imported, so that vitest runs it as it is instead of transforming it. */
export const fatcheck = createRequire(import.meta.url)(join(dist, 'index.js'));
