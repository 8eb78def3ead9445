import type { FailOn } from '../report/finding.js';
import { formatSize, quote } from '../util/words.js';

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
  rule: string;
  path?: string;
  target?: string;
  reason: string;
}

export const DEFAULT_SETTINGS: Settings = { exclude: [], failOn: 'error', kernels: true, overrides: [], waivers: [] };

export function formatGrowth(growth: Growth): string {
  return 'percent' in growth ? `${growth.percent}%` : formatSize(growth.bytes);
}

/** A new reason makes a new waiver, which is how a second intended loss in the same place is accepted. */
export function sameWaiver(a: Waiver, b: Waiver): boolean {
  return a.rule === b.rule && a.path === b.path && a.target === b.target && a.reason === b.reason;
}

export function describeWaiver({ rule, path, target }: Waiver): string {
  return `\`${rule}\`${target === undefined ? '' : ` for ${target}`}${path === undefined ? '' : ` in ${quote(path)}`}`;
}
