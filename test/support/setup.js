import { takeCoverage } from 'node:v8';
import { afterAll } from 'vitest';

// vitest kills its processes, which then have no time to write what they covered.
if (process.env.NODE_V8_COVERAGE) afterAll(() => takeCoverage());
