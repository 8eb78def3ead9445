import { UserError } from '../../util/errors.js';
import { shorten } from '../../util/words.js';
import { explain, type Permission } from '../api.js';
import { warn } from '../log.js';

/** A search makes no more calls after this many have failed, since GitHub is then down or refuses the token. */
const MAX_FAILURES = 4;

/** Collects the failed calls of one search. The search goes on, since another route may lead to the same report. */
export class Problems {
  readonly messages: string[] = [];

  /** Makes a call, and resolves to undefined if it fails. */
  async attempt<T>(needs: Permission, call: () => Promise<T>): Promise<T | undefined> {
    if (this.messages.length >= MAX_FAILURES) return undefined;
    try {
      return await call();
    } catch (error) {
      this.messages.push(`The baseline could not be looked for. ${explain(error, needs)}`);
      return undefined;
    }
  }
}

/** Says that there is known to be no baseline. After any other error, there may be one. */
export class NoBaselineError extends UserError {}

/** Logs each problem as a warning, and returns them as notes for the comment. */
export function warned(problems: string[]): string[] {
  for (const problem of problems) warn(problem);
  return problems.map((problem) => shorten(problem, 1000));
}
