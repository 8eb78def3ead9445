import { logText } from '../render/escape.js';
import { messageOf, shortageOf, UserError } from '../util/errors.js';

/** The line for stderr when the job could not be done. */
export function describeFailure(error: unknown): string {
  const message =
    error instanceof UserError
      ? error.message
      : (shortageOf(error) ?? `Unexpected failure: ${messageOf(error)}. Please report it, with the input if you can.`);
  return `${logText(`fatcheck: ${message}`)}\n`;
}
