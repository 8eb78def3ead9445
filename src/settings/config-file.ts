import { FAIL_ON } from '../report/finding.js';
import { type Budget, COVERAGE_MODES, type Override, type Settings, type Waiver } from './settings.js';
import { parseTargetList } from '../targets/list.js';
import { RULE_IDS } from '../rules/registry.js';
import { configSchema, overrideSchema, waiverSchema } from './config-schema.js';
import { parseChoice, parseGrowth, parseSize, parseSwitch } from './values.js';
import { YamlValue } from './yaml-value.js';

export function parseConfig(text: string, name: string): Partial<Settings> {
  // A no-break space comes with text that is copied from a web page, and is never meant.
  const fields = YamlValue.parse(text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' '), name).fields(
    configSchema.keyof().options,
  );
  return {
    targets:
      fields.targets &&
      fields.targets
        .items()
        .map((item) => item.text())
        .join() !== 'auto'
        ? targetsOf(fields.targets)
        : undefined,
    exclude: fields.exclude?.items().flatMap((item) =>
      item
        .text()
        .split(/\s*\n\s*/)
        .filter(Boolean),
    ),
    failOn: fields['fail-on']?.as((value, label) => parseChoice(value, FAIL_ON, label)),
    kernels: fields.kernels?.as(parseSwitch),
    ...budgetOf(fields),
    overrides: fields.overrides?.items().map(overrideOf),
    waivers: fields.waivers?.items().flatMap(waiversOf),
  };
}

function overrideOf(value: YamlValue): Override {
  const fields = value.fields(overrideSchema.keyof().options);
  return {
    path: fields.path?.text() || value.fail('an override needs a "path".'),
    coverage: fields.coverage?.as((text, label) => parseChoice(text, COVERAGE_MODES, label)),
    targets: fields.targets && targetsOf(fields.targets),
    ...budgetOf(fields),
  };
}

/** A family or list in `target` gives one waiver for each member. */
function waiversOf(value: YamlValue): Waiver[] {
  const fields = value.fields(waiverSchema.keyof().options);
  const rule =
    fields.rule?.as((text, label) => parseChoice(text, RULE_IDS, label)) ?? value.fail('a waiver needs a "rule".');
  const path = fields.path && (fields.path.text() || fields.path.fail('path is empty. Give a glob, or leave it out.'));
  const reason = fields.reason?.text() || value.fail('a waiver needs a "reason", which is shown with the finding.');
  return (fields.target ? targetsOf(fields.target) : [undefined]).map((target) => ({ rule, path, target, reason }));
}

function budgetOf(fields: { 'max-size'?: YamlValue; 'max-growth'?: YamlValue }): Budget {
  return { maxSize: fields['max-size']?.as(parseSize), maxGrowth: fields['max-growth']?.as(parseGrowth) };
}

function targetsOf(value: YamlValue): string[] {
  // Each item is tried first, so that an error names its line.
  const items = value.items().flatMap((item) => (item.isEmpty() ? [] : item.as(parseTargetList)));
  return value.as(parseTargetList, items.join(';'));
}
