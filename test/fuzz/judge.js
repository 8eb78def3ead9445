import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fatcheck } from '../support/library.js';
import { bundlesOf, imagesOf } from '../support/report.js';

const baselines = new Map();

/** Scans one case in `folder`, and throws if the result is not what any input must give. */
export async function judge({ input, bytes, isBlank, mayEndTar }, folder) {
  if (!baselines.has(input)) baselines.set(input, fatcheck.check(await inspect(input.name, input.original, folder)));
  const base = baselines.get(input);
  let inventory;
  try {
    inventory = await inspect(input.name, bytes, folder);
  } catch (error) {
    // Damage can declare a zstd window that only a newer Node can verify.
    if (/Node 22/.test(error.message)) return;
    throw error;
  }

  const report = fatcheck.check(inventory);
  const text = JSON.stringify(fatcheck.check(inventory, { targets: ['gfx942', 'sm_80'] }, base));
  assert.deepEqual(
    JSON.parse(JSON.stringify(fatcheck.parseReport(text))),
    JSON.parse(text),
    'the report does not read back',
  );
  for (const { message } of report.findings)
    assert.doesNotMatch(message.replaceAll(/`.*?`/g, ''), /undefined|NaN|\[object/);
  for (const { parts, size } of imagesOf(report)) {
    assert.equal(
      Object.values(parts).reduce((a, b) => a + b),
      size,
      'the parts do not add up',
    );
  }
  const paths = report.files.map(({ path }) => path);
  assert.equal(new Set(paths).size, paths.length, 'two files have one path');
  for (const { tensile } of report.files) {
    const kernels = (tensile?.routes ?? []).flatMap(({ assembly, source }) =>
      [assembly, source].flatMap((each) => each?.kernels ?? []),
    );
    assert.ok(
      kernels.every((index) => index in tensile.kernelNames),
      'a route leads to a kernel that has no name',
    );
  }
  // Where no wrapper points at it, a bundle that became all zeros is padding.
  if (isBlank) return;
  // Zeros in the place of a header end a tar, and what follows is not installed.
  if (mayEndTar) return;
  // A header or manifest with a right checksum may well describe other members.
  if (input.name.startsWith('resealed')) return;
  // A program whose zip has lost its end is a program with some bytes behind it.
  if (input.name === 'appended.exe') return;
  const isReported =
    report.findings.some(({ severity, rule }) => severity === 'error' || rule === 'not-inspected') ||
    report.files.some(({ unread }) => unread);
  if (isReported) return;
  assert.ok(!hasDropped(report, base, bytes.length < input.original.length), 'a bundle was dropped in silence');
  assert.ok(
    storeFilesOf(report) >= storeFilesOf(base) || hasLostAName(report, base),
    'an index or pack was dropped in silence',
  );
}

/** Some damage leaves a file that is valid in itself, which only a comparison with the base can fault. */
function hasDropped(report, base, isShorter) {
  // Loose bundles and archives with no index have no end mark.
  if (isShorter && ['device', 'archive'].includes(base.files[0]?.kind)) return false;
  const lostItsSections = hostOnlyFilesOf(report).length > hostOnlyFilesOf(base).length;
  return !hasLostAName(report, base) && !lostItsSections && bundlesOf(report).length < bundlesOf(base).length;
}

/** A member that lost its name as well as its magic is plain data. */
function hasLostAName(report, base) {
  // A few characters under a library's name are how some packages store a link.
  const plain = otherMembersOf(report).filter(([name, size]) => size < 16 || !/\.(so|o)$/.test(name));
  return plain.length > otherMembersOf(base).length;
}

/** How many files say what they hold, or why that is not known. */
function storeFilesOf(report) {
  return report.files.filter(({ tensile, pack }) => tensile ?? pack).length;
}

function otherMembersOf(report) {
  return report.files.flatMap((file) => file.otherMembers ?? []);
}

function hostOnlyFilesOf(report) {
  return report.files.filter(({ kind, bundles }) => ['linked', 'object'].includes(kind) && bundles.length === 0);
}

async function inspect(name, bytes, folder) {
  writeFileSync(join(folder, name), bytes);
  try {
    return await fatcheck.inspect([name], { root: folder, jobs: 1 });
  } finally {
    rmSync(join(folder, name));
  }
}
