/** A comparison keeps this many rows of each kind. The two reports have the rest. */
const MAX_ROWS = 200;

export interface Ranked<Row> {
  rows: Row[];
  /** The number of rows that were left out. */
  omitted: number;
}

/** Returns the first `max` rows in an order, without ever holding all the rows. */
export function firstRows<Row>(all: Iterable<Row>, order: (a: Row, b: Row) => number, max = MAX_ROWS): Ranked<Row> {
  const rows: Row[] = [];
  let count = 0;
  for (const row of all) {
    count++;
    if (rows.push(row) > 2 * max) rows.sort(order).splice(max);
  }
  return { rows: rows.sort(order).slice(0, max), omitted: Math.max(0, count - max) };
}
