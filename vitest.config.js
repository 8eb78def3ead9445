import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // The tests mostly wait for child processes.
    maxWorkers: '100%',
    globalSetup: ['test/support/fresh-dist.js'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'main', include: ['test/**/*.test.js'], exclude: ['test/browser/**'] } },
      { extends: true, test: { name: 'browser', include: ['test/browser/*.test.js'] } },
    ],
  },
});
