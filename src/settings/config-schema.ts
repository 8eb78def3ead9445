import * as z from 'zod';
import { FAIL_ON } from '../report/finding.js';
import { COVERAGE_MODES } from './settings.js';
import { RULE_IDS } from '../rules/registry.js';

const word = z.union([z.string(), z.number()]);
const targets = z.union([word, z.array(word).min(1)]);
const glob = z.string().min(1);

const budget = {
  'max-size': word
    .optional()
    .describe('The most that the files with GPU code may weigh as shipped, such as "500 MiB".'),
  'max-growth': word.optional().describe('The most that they may grow against the base, such as "5%" or "20 MiB".'),
};

export const overrideSchema = z.strictObject({
  path: glob.describe('A glob of report paths.'),
  coverage: z.enum(COVERAGE_MODES).optional().describe('any-bundle: one unit with the target is enough.'),
  targets: targets.optional().describe('Narrows the top-level list, or stands in for it where there is none.'),
  ...budget,
});

export const waiverSchema = z.strictObject({
  rule: z.enum(RULE_IDS),
  path: glob.optional().describe('A glob of the paths that findings name.'),
  target: word.optional(),
  reason: z.string().min(1).describe('Shown with each finding that it covers.'),
});

/** The config file as editors check it. Its keys are also the ones that config-file.ts accepts. */
export const configSchema = z.strictObject({
  targets: targets
    .optional()
    .describe('The GPUs that every unit must serve: targets, TheRock families or CUDA architectures.'),
  exclude: z
    .union([glob, z.array(glob)])
    .optional()
    .describe('Globs of report paths to leave out.'),
  'fail-on': z.enum(FAIL_ON).optional().describe('The findings that fail the check.'),
  kernels: z.boolean().optional().describe('Whether to list kernels.'),
  ...budget,
  overrides: z.array(overrideSchema).optional().describe('Other requirements for some paths.'),
  waivers: z.array(waiverSchema).optional().describe('Findings that are accepted, each with a reason.'),
});
