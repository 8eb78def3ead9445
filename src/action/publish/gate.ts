import { setOutput } from '@actions/core';
import { distinct } from '../../util/collections.js';
import { listOf, quote } from '../../util/words.js';
import { DEFAULT_NAME } from '../inputs.js';
import { fail } from '../log.js';
import type { CheckedLeg } from './verdict.js';

/** Fails the step if a leg did not pass. */
export function gate(legs: CheckedLeg[]): void {
  const failed = legs.filter(({ report }) => !report.passed);
  if (failed.length === 0) return setOutput('passed', true);
  const names = failed.flatMap(({ name }) => name ?? (legs.length > 1 ? DEFAULT_NAME : [])).map(quote);
  const where = names.length > 0 ? ` in ${listOf(names, 5)}` : '';
  const causes = distinct(failed.flatMap(causesOfFailure));
  fail(`The GPU code check failed${where}: ${listOf(causes)}. The job summary says what to do.`);
}

function causesOfFailure({ findings, lacksBaseline }: CheckedLeg): string[] {
  const rules = findings.filter(({ status }) => status === 'failing').map(({ rule }) => rule);
  return lacksBaseline ? [...rules, '`require-baseline`, with nothing to compare with'] : rules;
}
