import { UserError } from '../util/errors.js';
import { formatCount } from '../util/words.js';

/** The limits on a report that is read back. They leave room for about four million kernels with Tensile's long names. */
export const JSON_LIMITS = {
  text: { max: 2 ** 31, what: 'characters' },
  values: { max: 50_000_000, what: 'values' },
  containers: { max: 10_000_000, what: 'lists and objects' },
  value: { max: 2 ** 26, what: 'characters in one value' },
  fields: { max: 100_000, what: 'fields in one object' },
  depth: { max: 16, what: 'levels of nesting' },
};

export function checkJsonLimit(limit: keyof typeof JSON_LIMITS, value: number, reportName: string): void {
  const { max, what } = JSON_LIMITS[limit];
  if (value <= max) return;
  throw new UserError(
    `${reportName} is over the limit of ${formatCount(max)} ${what} for a report. A scan with --no-kernels makes a smaller one.`,
  );
}
