import { UserError } from '../../util/errors.js';
import { shorten } from '../../util/words.js';
import { explain, type Permission } from '../api.js';
import { warn } from '../log.js';

/** A search makes no more calls after this many have failed, since GitHub is then down or refuses the token. */
const MAX_FAILURES = 4;

/** Collects the failed API calls of a search for a baseline. The search goes on, as other calls may still find it. */
export class Problems {
  readonly messages: string[] = [];

  /** Makes an API call. If it fails, records why and resolves to undefined. */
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

/** The error for a baseline that is known not to exist. After any other error, one may exist but be unreachable. */
export class NoBaselineError extends UserError {}

/** Logs each problem as a warning, and returns them as notes for the comment. */
export function warned(problems: string[]): string[] {
  for (const problem of problems) warn(problem);
  return problems.map((problem) => shorten(problem, 1000));
}
