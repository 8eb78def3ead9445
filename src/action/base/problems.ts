import { UserError } from '../../util/errors.js';
import { explain, type Permission } from '../api.js';

/** With this many failed calls GitHub is down or refuses the token, and further ones would only cost time. */
const MAX_FAILURES = 4;

/** The calls of one search that failed. The search goes on without their answers. */
export class Problems {
  readonly messages: string[] = [];

  /** Resolves to undefined if the call fails. `what` begins the sentence that says so. */
  async around<T>(what: string, needs: Permission, call: () => Promise<T>): Promise<T | undefined> {
    if (this.messages.length >= MAX_FAILURES) return undefined;
    try {
      return await call();
    } catch (error) {
      this.messages.push(`${what} could not be looked up. ${explain(error, needs)}`);
      return undefined;
    }
  }
}

/** There is no baseline, and that is known. Any other error leaves it open. */
export class NoneYet extends UserError {}
