import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** The build under test. `npm run bundle -- DIR` and FATCHECK_DIST=DIR try a change without touching dist/. */
export const dist = resolve(root, process.env.FATCHECK_DIST ?? 'dist');
