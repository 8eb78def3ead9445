import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { flip } from '../support/build/index.js';
import { folderWith, reportOf } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { preload } from '../support/preload.js';

const AS_NODE_20 = preload(`import zlib from 'node:zlib'; delete zlib.createZstdDecompress;`);

test.runIf('createZstdDecompress' in zlib).each(['device/v3.hipfb', 'packages/demo.tar.zst'])(
  'damage to %s gives the same report with and without native zstd',
  async (name) => {
    const bytes = fixture(name);
    const damaged = Array.from({ length: 40 }, (_, i) => [`${i}/${name}`, flip(bytes, 300 + 37 * i, 1 << (i % 8))]);
    const folder = folderWith(Object.fromEntries(damaged));
    const { files } = await reportOf(folder, ['scan', '.']);
    expect(files.filter(({ faults }) => faults).length).toBeGreaterThan(30);
    expect((await reportOf(folder, ['scan', '.'], AS_NODE_20)).files).toEqual(files);
  },
);
