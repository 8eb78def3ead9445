import { setOutput } from '@actions/core';
import type { Leg } from '../../render/leg.js';
import { distinct } from '../../util/collections.js';
import { listOf, quote } from '../../util/words.js';
import { DEFAULT_NAME } from '../inputs.js';
import { fail } from '../log.js';

/** Fails the step if a leg did not pass. */
export function gate(legs: Leg[]): void {
  const failed = legs.filter(({ report }) => !report.passed);
  if (failed.length === 0) return setOutput('passed', true);
  const names = failed.flatMap(({ name }) => name ?? (legs.length > 1 ? DEFAULT_NAME : [])).map(quote);
  const where = names.length > 0 ? ` in ${listOf(names, 5)}` : '';
  const causes = distinct(failed.flatMap(causesOfFailure));
  fail(`The GPU code check failed${where}: ${listOf(causes)}. The job summary says what to do.`);
}

function causesOfFailure({ findings, failure }: Leg): string[] {
  const rules = findings.filter(({ status }) => status === 'failing').map(({ rule }) => rule);
  return failure ? [...rules, '`require-baseline`, with nothing to compare with'] : rules;
}
