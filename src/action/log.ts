import * as core from '@actions/core';
import type { Severity } from '../names/rules.js';
import { logText } from '../render/escape.js';

/** The runner shows this many annotations of each severity for a step, and drops the rest. */
const ANNOTATIONS_PER_STEP = 10;

const MAX_REASONS = 5;

const WRITERS = { error: core.error, warning: core.warning, notice: core.notice };
const written: Record<Severity, number> = { error: 0, warning: 0, notice: 0 };

export function info(text: string): void {
  core.info(logText(text));
}

export function debug(text: string): void {
  for (const line of text.split('\n')) core.debug(logText(line));
}

export function warn(text: string): void {
  annotate('warning', 'fatcheck', [text]);
}

export function fail(reasons: string[]): void {
  annotate('error', 'fatcheck', reasons.slice(0, MAX_REASONS));
  core.setOutput('passed', false);
  process.exitCode = 1;
}

export function annotate(severity: Severity, title: string, lines: string[]): void {
  written[severity]++;
  WRITERS[severity](lines.map((line) => logText(line)).join('\n'), { title: logText(title) });
}

export function annotationsLeft(severity: Severity): number {
  return ANNOTATIONS_PER_STEP - written[severity];
}
