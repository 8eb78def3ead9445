// What people read, whole. After an intended change, run `npm test -- -u` and read the difference.
import { expect, test } from 'vitest';
import { run } from '../support/cli.js';
import { fixtures } from '../support/fixtures.js';

const CASES = {
  builds: ['diff', 'builds/base', 'builds/head'],
  spills: ['diff', 'libs/calm.so', 'libs/spilling.so'],
  uneven: ['scan', 'libs/uneven.so', '--targets', 'gfx942;gfx1100'],
  kpack: ['scan', 'kpack'],
};

for (const [name, args] of Object.entries(CASES)) {
  for (const [format, extension] of Object.entries({ text: 'txt', markdown: 'md', json: 'json' })) {
    test(`${name} as ${format}`, async () => {
      const { stdout } = await run(fixtures, [...args, '--format', format]);
      await expect(stdout.replace(/"version": "[\d.]+"/, '"version": "*"')).toMatchFileSnapshot(
        `snapshots/${name}.${extension}`,
      );
    });
  }
}
