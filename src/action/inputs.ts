import { getInput, getMultilineInput } from '@actions/core';
import type { GivenSettings } from '../settings/load.js';
import { FLAGS } from '../settings/schema.js';
import type { Growth } from '../settings/settings.js';
import { parseChoice, parseGrowth, parseSwitch } from '../settings/values.js';
import { UserError } from '../util/errors.js';
import { listOf, quote } from '../util/words.js';
import { warn } from './log.js';

export const DEFAULT_NAME = 'default';
export const MERGE_BASE = 'merge-base';
export const COMMENT_POLICIES = ['always', 'changes', 'never'] as const;
export type CommentPolicy = (typeof COMMENT_POLICIES)[number];

const MODES = ['all', 'scan', 'report'] as const;
const SIZE_MAPS = ['zip', 'page', 'none'] as const;
const SCAN_INPUTS = ['path', 'artifact', 'baseline', 'config', ...FLAGS.map(({ key }) => key), 'retention-days'];

export interface Inputs {
  mode: (typeof MODES)[number];
  name: string;
  paths: string[];
  /** The `!` lines of `path`, without the `!`. They are accepted because people copy `path` from upload-artifact. */
  negatedPaths: string[];
  artifacts: string[];
  settings: GivenSettings;
  baseline: string[];
  requireBaseline: boolean | 'auto';
  baseRef?: string;
  /** The file name, such as `ci.yml`, of the workflow that stores the baselines. */
  baseWorkflow?: string;
  comment: CommentPolicy;
  threshold?: Growth;
  sizeMap: (typeof SIZE_MAPS)[number];
  token: string;
  /** The id of this step's job. Old runners do not give it. */
  job?: number;
  retentionDays?: number;
}

export function readInputs(): Inputs {
  const pathLines = lines('path');
  const inputs: Inputs = {
    mode: choice('mode', MODES) ?? 'all',
    name: text('name') ?? DEFAULT_NAME,
    paths: pathLines.filter((line) => !line.startsWith('!')),
    negatedPaths: pathLines.filter((line) => line.startsWith('!')).map((line) => line.slice(1).trim()),
    artifacts: lines('artifact'),
    settings: {
      ...Object.fromEntries(FLAGS.map(({ name, key }) => [name, text(key)])),
      config: text('config'),
      targets: targets(),
      exclude: lines('exclude'),
    },
    baseline: lines('baseline'),
    requireBaseline: requireBaseline(),
    baseRef: text('base-ref'),
    baseWorkflow: text('base-workflow')?.split('/').at(-1),
    comment: choice('comment', COMMENT_POLICIES) ?? 'always',
    threshold: parsed('comment-threshold', parseGrowth),
    sizeMap: choice('size-map', SIZE_MAPS) ?? 'zip',
    token: getInput('github-token'),
    job: Number(text('job-id')) || undefined,
    retentionDays: parsed('retention-days', parseDays),
  };

  if (inputs.threshold && inputs.mode === 'all' && inputs.comment === 'always') {
    warn('`comment-threshold` has no effect unless `comment` is `changes`.');
  }
  if (inputs.mode === 'report') warnOfScanInputs();
  else if (inputs.paths.length + inputs.artifacts.length === 0) {
    throw new UserError(
      "There is nothing to scan. Set `path` to the build's files, or `artifact` to one of this run's.",
    );
  } else if (inputs.baseline.length > 0 && inputs.baseRef) {
    throw new UserError('`baseline` and `base-ref` both name the base. Remove one of them.');
  }
  return inputs;
}

/** Returns the name of this step's PR comment, or undefined if it posts none. It works even if inputs are invalid. */
export function commentName(): string | undefined {
  const isSilent = /^scan$/i.test(getInput('mode')) || /^never$/i.test(getInput('comment'));
  return isSilent ? undefined : (text('name') ?? DEFAULT_NAME);
}

function text(name: string): string | undefined {
  return getInput(name) || undefined;
}

function lines(name: string): string[] {
  return getMultilineInput(name).filter((line) => line !== '' && !line.startsWith('#'));
}

function parsed<T>(name: string, parse: (text: string, label: string) => T): T | undefined {
  const typed = text(name);
  return typed === undefined ? undefined : parse(typed, name);
}

function choice<T extends string>(name: string, known: readonly T[]): T | undefined {
  return parsed(name, (typed) => parseChoice(typed, known, name));
}

/** Reads `targets`. An empty value is kept so that it is refused, because it is usually an unset variable. */
function targets(): string | undefined {
  const typed = process.env.INPUT_TARGETS?.trim();
  return typed?.toLowerCase() === 'auto' ? undefined : typed;
}

function requireBaseline(): Inputs['requireBaseline'] {
  const typed = text('require-baseline') ?? 'auto';
  try {
    return parseSwitch(typed, 'require-baseline');
  } catch {
    return parseChoice(typed, ['auto', 'true', 'false'], 'require-baseline') as 'auto';
  }
}

function parseDays(typed: string, name: string): number {
  if (/^\d{1,4}$/.test(typed)) return Number(typed);
  throw new UserError(`${quote(name)} is ${quote(typed)}; it takes a whole number of days, such as 30.`);
}

function warnOfScanInputs(): void {
  const given = SCAN_INPUTS.filter((name) => (name === 'targets' ? targets() : text(name)));
  if (given.length === 0) return;
  warn(
    `\`mode: report\` only merges verdicts and ignores ${listOf(given.map(quote))}. Set that on the steps that scan.`,
  );
}
