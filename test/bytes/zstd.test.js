import zlib from 'node:zlib';
import { expect, test } from 'vitest';
import { ccob, concat, flip, hex, integer, u32, zeros } from '../support/build/index.js';
import { folderWith, reportOf, scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { preload } from '../support/preload.js';

const AS_NODE_20 = preload(`import zlib from 'node:zlib'; delete zlib.createZstdDecompress;`);

test.runIf('createZstdDecompress' in zlib).each(['device/v3.hipfb', 'packages/demo.tar.zst'])(
  'damage to %s gives the same faults with and without native zstd',
  async (name) => {
    const bytes = fixture(name);
    const damaged = Array.from({ length: 40 }, (_, i) => [`${i}/${name}`, flip(bytes, 300 + 37 * i, 1 << (i % 8))]);
    const folder = folderWith(Object.fromEntries(damaged));
    const { files } = await reportOf(folder, ['scan', '.']);
    expect(files.filter(({ faults }) => faults).length).toBeGreaterThan(30);
    // One decoder may stop where the other goes on to a wrong hash, so their words differ.
    const faultsIn = (all) => all.map(({ path, faults = [] }) => [path, faults.map(({ rule }) => rule)]);
    expect(faultsIn((await reportOf(folder, ['scan', '.'], AS_NODE_20)).files)).toEqual(faultsIn(files));
  },
);

test('a block whose matches run far past its end is refused, and not copied', async () => {
  // One literal, and then 32,000 sequences that each repeat it 65,539 times.
  const block = concat(hex('0841fd0054010034'), zeros(64_000), hex('01'));
  const stream = concat(hex('28b52ffda0'), u32(100_000), integer(3, 8 * block.length + 5), block);
  const { findings } = await scan({ file: ccob(zeros(100_000), { stream }) });
  expect(findings).toMatchObject([{ rule: 'corrupt-bundle', message: expect.stringContaining('does not decode') }]);
});
