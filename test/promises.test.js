// The names that releases promise to keep. A test fails when a name is removed, and not when one is added.
// Each release adds its new names to these lists.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith, reportOf, run } from './support/cli.js';
import { dist, root } from './support/dist.js';

const library = await import(join(dist, 'index.js'));
const schemaOf = (name) => JSON.parse(readFileSync(join(dist, `${name}.schema.json`), 'utf8'));
const validator = (name) => new Ajv({ allowUnionTypes: true, strictTuples: false }).compile(schemaOf(name));
const reports = join(root, 'test/reports');

/** Every field of a JSON Schema, as `files.bundles.format`. */
function fieldsOf(schema, prefix = '') {
  const inner = [schema.items ?? [], schema.anyOf ?? []].flat().flatMap((each) => fieldsOf(each, prefix));
  const own = Object.entries(schema.properties ?? {}).flatMap(([key, each]) => [
    prefix + key,
    ...fieldsOf(each, `${prefix}${key}.`),
  ]);
  return [...own, ...inner];
}

/** Fails, and names them, if some of the `promised` names are not among `actual`. */
function expectKept(actual, promised) {
  const gone = promised
    .trim()
    .split(/\s+/)
    .filter((name) => !actual.includes(name));
  expect(gone).toEqual([]);
}

test('the exports', () => {
  expectKept(Object.keys(library), 'check extract inspect parseReport');
});

test('the commands and flags', async () => {
  const { stdout } = await run(folderWith(), ['--help']);
  expectKept(stdout.match(/(?<=^ {2}fatcheck )\w+/gm), 'init scan diff accept explain extract');
  expectKept(
    stdout.match(/--[a-z-]+/g),
    `--base --target --kernel --out --targets --exclude --fail-on --no-kernels --max-size --max-growth --max-file-size
    --min-rocm --min-cuda --config --jobs --format --output --reason --help --version`,
  );
});

test('the config keys', () => {
  expectKept(
    fieldsOf(schemaOf('config')),
    `targets exclude fail-on kernels max-size max-growth max-file-size min-rocm min-cuda rules
    overrides overrides.path overrides.coverage overrides.targets overrides.max-size overrides.max-growth
    waivers waivers.rule waivers.path waivers.target waivers.cause waivers.reason`,
  );
});

test('the rule ids', () => {
  expectKept(
    schemaOf('config').properties.waivers.items.properties.rule.enum,
    `total-size corrupt-bundle corrupt-image corrupt-file unsupported-format limit-exceeded no-device-code
    target-mismatch missing-file missing-target lost-target missing-kernel missing-symbol size-budget external-code
    uneven-targets removed-file compression-lost link-limit register-spill runtime-hazard debug-build debug-info
    unexpected-target not-built not-inspected`,
  );
});

test('the report fields', () => {
  expectKept(fieldsOf(schemaOf('report')), readFileSync(join(reports, 'fields.txt'), 'utf8'));
});

for (const name of readdirSync(reports).filter((each) => each.endsWith('.json'))) {
  const text = readFileSync(join(reports, name), 'utf8');

  test(`the stored report ${name} opens whole, and fits the published schema`, () => {
    expect(library.parseReport(text)).toEqual(JSON.parse(text));
    expect(validator('report')(JSON.parse(text))).toBe(true);
  });

  test(`the stored report ${name} serves as a base and renders`, async () => {
    const { comparison } = await reportOf(reports, ['diff', name, name]);
    expect(comparison.targets.length).toBeGreaterThan(5);
    for (const { base, head } of comparison.targets) expect(head).toBe(base);
    for (const format of ['text', 'markdown', 'html']) {
      expect((await run(reports, ['diff', name, name, '--format', format])).stdout).toContain('gfx942');
    }
  });
}

test("a report of every fixture fits the published schema, and one without its files doesn't", async () => {
  const report = await reportOf(join(root, 'test'), ['scan', 'fixtures']);
  expect(library.parseReport(JSON.stringify(report))).toEqual(report);
  expect(validator('report')(report)).toBe(true);
  expect(validator('report')({ ...report, files: undefined })).toBe(false);
});

test('the documented config fits the published schema and is accepted, and a typo is not', async () => {
  const [, example] = /```yaml\n([^]*?)```/.exec(readFileSync(join(root, 'docs/config.md'), 'utf8'));
  expect(validator('config')(parse(example))).toBe(true);
  expect(validator('config')({ tragets: ['gfx942'] })).toBe(false);
  const { settings } = await reportOf(folderWith({ '.github/fatcheck.yml': example }), ['scan', '.']);
  expect(settings.waivers).toHaveLength(parse(example).waivers.length);
});
