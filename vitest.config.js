import { defineConfig } from 'vitest/config';

const LARGE = 'test/**/*large.test.js';
/** What depends on Node's version, or on how dist/ is put together. */
const BY_NODE = ['test/{bytes,formats,scan}/*.test.js', 'test/{promises,cli/cli,action/interface}.test.js'];

const project = (name, include, exclude = []) => ({ extends: true, test: { name, include, exclude } });

export default defineConfig({
  test: {
    maxWorkers: '100%',
    maxConcurrency: 2,
    // Test files share the loaded builders, the built CLI and the Action's processes.
    isolate: false,
    globalSetup: ['test/support/fresh-dist.js'],
    setupFiles: ['test/support/setup.js'],
    chaiConfig: { truncateThreshold: 400 },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      project('main', ['test/**/*.test.js'], ['test/browser/**', LARGE]),
      project('large', [LARGE]),
      project('node', BY_NODE, [LARGE]),
      project('browser', ['test/browser/*.test.js']),
    ],
  },
});
