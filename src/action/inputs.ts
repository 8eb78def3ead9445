import { getInput, getMultilineInput } from '@actions/core';
import type { loadSettings } from '../settings/load.js';
import { UserError } from '../util/errors.js';
import { listOf, quote, suggestion } from '../util/words.js';
import { warn } from './log.js';

export const DEFAULT_NAME = 'default';
export const COMMENT_POLICIES = ['always', 'changes', 'never'] as const;
export type CommentPolicy = (typeof COMMENT_POLICIES)[number];

const MODES = ['all', 'scan', 'report'] as const;
const SCAN_INPUTS = [
  'path',
  'artifact',
  'targets',
  'baseline',
  'exclude',
  'config',
  'fail-on',
  'max-size',
  'max-growth',
  'kernels',
  'retention-days',
];

export interface Inputs {
  mode: (typeof MODES)[number];
  name: string;
  paths: string[];
  artifacts: string[];
  settings: Parameters<typeof loadSettings>[0];
  baseline?: string;
  baseRef?: string;
  /** A file name, without its folder. */
  baseWorkflow?: string;
  comment: CommentPolicy;
  token: string;
  retentionDays?: number;
}

export function readInputs(): Inputs {
  const pathLines = lines('path');
  const kernels = choice('kernels', ['true', 'false']);
  const inputs: Inputs = {
    mode: choice('mode', MODES) ?? 'all',
    name: text('name') ?? DEFAULT_NAME,
    paths: pathLines.filter((line) => !line.startsWith('!')),
    artifacts: lines('artifact'),
    settings: {
      config: text('config'),
      targets: targets(),
      // upload-artifact takes `!pattern` lines, and people copy its `path`.
      exclude: [...lines('exclude'), ...pathLines.filter((line) => line.startsWith('!')).map((line) => line.slice(1))],
      failOn: text('fail-on'),
      maxSize: text('max-size'),
      maxGrowth: text('max-growth'),
      kernels: kernels && kernels === 'true',
    },
    baseline: text('baseline'),
    baseRef: text('base-ref'),
    baseWorkflow: text('base-workflow')?.split('/').at(-1),
    comment: choice('comment', COMMENT_POLICIES) ?? 'always',
    token: getInput('github-token'),
    retentionDays: retentionDays(),
  };

  if (inputs.mode === 'report') warnOfScanInputs();
  else if (inputs.paths.length + inputs.artifacts.length === 0) {
    throw new UserError(
      "There is nothing to scan. Set `path` to the build's files, or `artifact` to one of this run's.",
    );
  } else if (inputs.baseline && inputs.baseRef) {
    throw new UserError('`baseline` and `base-ref` both name the base. Remove one of them.');
  }
  return inputs;
}

function text(name: string): string | undefined {
  return getInput(name) || undefined;
}

function lines(name: string): string[] {
  return getMultilineInput(name).filter((line) => line !== '' && !line.startsWith('#'));
}

function choice<T extends string>(name: string, known: readonly T[]): T | undefined {
  const typed = text(name);
  if (typed === undefined) return undefined;
  const value = known.find((word) => word === typed.toLowerCase());
  if (value) return value;
  throw new UserError(
    `\`${name}\` is ${quote(typed)}; it takes one of ${known.join(', ')}.${suggestion(typed, known)}`,
  );
}

/** An empty value is kept, so that it is refused: it is usually an unset variable. */
function targets(): string | undefined {
  const typed = process.env.INPUT_TARGETS?.trim();
  return typed?.toLowerCase() === 'auto' ? undefined : typed;
}

function retentionDays(): number | undefined {
  const typed = text('retention-days');
  if (typed === undefined) return undefined;
  if (/^\d{1,4}$/.test(typed)) return Number(typed);
  throw new UserError(`\`retention-days\` is ${quote(typed)}; it takes a whole number of days, such as 30.`);
}

function warnOfScanInputs(): void {
  const given = SCAN_INPUTS.filter((name) => (name === 'targets' ? targets() : text(name)));
  if (given.length === 0) return;
  warn(
    `\`mode: report\` only merges verdicts and ignores ${listOf(given.map(quote))}. Set that on the steps that scan.`,
  );
}
