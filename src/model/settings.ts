import type { RuleId } from './finding.js';

export const FAIL_ON = ['error', 'warning', 'new', 'never'] as const;
export type FailOn = (typeof FAIL_ON)[number];

export const COVERAGE_MODES = ['every-bundle', 'any-bundle'] as const;

/** What a report is judged with: flags or inputs laid over the config file. */
export interface Settings extends Budget {
  /** Normalised, with families expanded. Absent: judge against the base. */
  targets?: string[];
  exclude: string[];
  failOn: FailOn;
  kernels: boolean;
  overrides: Override[];
  waivers: Waiver[];
}

export interface Budget {
  maxSize?: number;
  maxGrowth?: Growth;
}

export type Growth = { bytes: number } | { percent: number };

export interface Override extends Budget {
  path: string;
  coverage?: (typeof COVERAGE_MODES)[number];
  targets?: string[];
}

export interface Waiver {
  rule: RuleId;
  path?: string;
  target?: string;
  reason: string;
}

export const DEFAULT_SETTINGS: Settings = { exclude: [], failOn: 'error', kernels: true, overrides: [], waivers: [] };
