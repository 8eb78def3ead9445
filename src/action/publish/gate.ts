import { setOutput } from '@actions/core';
import { distinct } from '../../util/collections.js';
import type { Leg } from '../../render/leg.js';
import type { Report } from '../../report/report.js';
import { listOf, quote } from '../../util/words.js';
import { fail } from '../log.js';

/** Fails the step if a leg did not pass. */
export function gate(legs: Leg[]): void {
  const failed = legs.filter(({ report }) => !report.passed);
  if (failed.length === 0) return setOutput('passed', true);
  const names = failed.flatMap(({ name }) => (name === undefined ? [] : quote(name)));
  const where = names.length > 0 ? ` in ${listOf(names, 5)}` : '';
  const rules = distinct(failed.flatMap(({ report }) => rulesAtFault(report)));
  fail(`The GPU code check failed${where}: ${listOf(rules)}. The job summary says what to do.`);
}

function rulesAtFault({ findings, settings: { failOn } }: Report): string[] {
  return findings
    .filter(({ severity }) => severity === 'error' || (severity === 'warning' && failOn === 'warning'))
    .filter(({ waived, onBase }) => waived === undefined && !(onBase && failOn === 'new'))
    .map(({ rule }) => rule);
}
