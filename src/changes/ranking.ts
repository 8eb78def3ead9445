/** A comparison keeps this many rows of each kind. The rest can be had from the two reports. */
const MAX_ROWS = 200;

export interface Ranked<Row> {
  rows: Row[];
  /** How many more there are. */
  omitted: number;
}

/** The first rows in an order, without ever holding all of them. */
export function firstRows<Row>(all: Iterable<Row>, order: (a: Row, b: Row) => number): Ranked<Row> {
  let rows: Row[] = [];
  let count = 0;
  for (const row of all) {
    count++;
    if (rows.push(row) > 20 * MAX_ROWS) rows = rows.sort(order).slice(0, MAX_ROWS);
  }
  return { rows: rows.sort(order).slice(0, MAX_ROWS), omitted: Math.max(0, count - MAX_ROWS) };
}
