import { UserError } from '../util/errors.js';
import { formatCount } from '../util/words.js';

/** Room for about four million kernels with names of Tensile's length. docs/report.md lists them. */
export const JSON_LIMITS = {
  text: { max: 2 ** 31, what: 'characters' },
  values: { max: 50_000_000, what: 'values' },
  containers: { max: 10_000_000, what: 'lists and objects' },
  value: { max: 2 ** 26, what: 'characters in one value' },
  fields: { max: 100_000, what: 'fields in one object' },
  depth: { max: 16, what: 'levels of nesting' },
};

export type JsonLimit = keyof typeof JSON_LIMITS;

/** `name` is the report's. */
export function checkJsonLimit(limit: JsonLimit, value: number, name: string): void {
  const { max, what } = JSON_LIMITS[limit];
  if (value <= max) return;
  throw new UserError(
    `${name} passes the limit of ${formatCount(max)} ${what} for a report. A scan with --no-kernels makes a smaller one.`,
  );
}
