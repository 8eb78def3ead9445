// The one description of the settings. Reading them, the config file's JSON Schema and their part of the report's all
// come from it, and it does not compile unless it has each field of `Settings` with its type.
import { FAIL_ON, HAZARD_CAUSES, SEVERITIES } from '../report/finding.js';
import { RULE_IDS } from '../rules/ids.js';
import { ruleOf } from '../rules/registry.js';
import type { Budget, Override, Requirements, Settings, Waiver } from './settings.js';
import * as t from './types.js';

const LEVELS = [...SEVERITIES, 'off'] as const;

function requirements(about: string, type = t.targets): t.Fields<Requirements> {
  return { targets: { key: 'targets', type, about }, cubins: { type: t.lines } };
}

const budget: t.Fields<Budget> = {
  maxSize: {
    key: 'max-size',
    type: t.size,
    about: 'The most that the files with GPU code may weigh as shipped, such as "500 MiB".',
  },
  maxGrowth: {
    key: 'max-growth',
    type: t.growth,
    about: 'The most that they may grow against the base, such as "5%" or "20 MiB".',
  },
};

const override = t.recordOf<Override>({
  path: {
    key: 'path',
    type: t.text,
    about: 'A glob of report paths.',
    missing: 'an override needs a "path".',
    isAlwaysStored: true,
  },
  coverage: {
    key: 'coverage',
    type: t.choice(['every-bundle', 'any-bundle']),
    about: 'any-bundle: one unit with the target is enough.',
  },
  ...requirements('Narrows the top-level list, or stands in for it where there is none.', {
    ...t.targets,
    // A program may ask nothing of a path. In a file, an empty list is a slip.
    read: (value) => (Array.isArray(value.data) && value.data.length === 0 ? [] : t.targets.read(value)),
  }),
  ...budget,
});

const waiver = t.recordOf<Waiver>({
  rule: {
    key: 'rule',
    type: t.openChoice(RULE_IDS),
    about: "A rule's id.",
    missing: 'a waiver needs a "rule".',
    isAlwaysStored: true,
  },
  path: { key: 'path', type: t.glob, about: 'A glob of the paths that findings name.' },
  target: { key: 'target', type: t.someTargets, about: 'A target or a family. A bare processor covers its modes.' },
  cause: { key: 'cause', type: t.openChoice(HAZARD_CAUSES), about: 'One cause of runtime-hazard.' },
  reason: {
    key: 'reason',
    type: t.text,
    about: 'Shown with each finding that it covers.',
    missing: 'a waiver needs a "reason", which is shown with the finding.',
    isAlwaysStored: true,
  },
});

function level(id: string): t.Type<(typeof LEVELS)[number]> {
  if (ruleOf(id)?.kind !== 'damage') return t.choice(LEVELS);
  return {
    ...t.choice(['error']),
    read: (value) =>
      t.choice(LEVELS).read(value) === 'error'
        ? 'error'
        : value.fail(`${id} reports damage, so it cannot be lowered. To accept one file, waive it or exclude it.`),
  };
}

export const settingsType = t.recordOf<Settings>({
  ...requirements('The GPUs that every unit must serve: targets, TheRock families, products or CUDA architectures.'),
  exclude: { key: 'exclude', type: t.lines, about: 'Globs of report paths to leave out.', isAlwaysStored: true },
  failOn: { key: 'fail-on', type: t.choice(FAIL_ON), about: 'The findings that fail the check.', isAlwaysStored: true },
  kernels: { key: 'kernels', type: t.onOrOff, about: 'Whether to list kernels.', isAlwaysStored: true },
  ...budget,
  maxFileSize: {
    key: 'max-file-size',
    type: t.size,
    about: 'The most that any one of those files may weigh, such as "2 GiB".',
  },
  minRocm: { key: 'min-rocm', type: t.release, about: 'The oldest ROCm that must load the build, such as "6.2".' },
  rules: { key: 'rules', type: t.mapOf(RULE_IDS, level), about: 'Other severities for some rules.' },
  overrides: {
    key: 'overrides',
    type: t.listOf(override),
    about: 'Other requirements for some paths.',
    isAlwaysStored: true,
  },
  waivers: {
    key: 'waivers',
    type: t.listOf(waiver),
    about: 'Findings that are accepted, each with a reason.',
    isAlwaysStored: true,
  },
});
