/** The most rows that each list in a comparison keeps. The rest can be found from the reports of base and head. */
const MAX_ROWS = 200;

export interface Ranked<Row> {
  rows: Row[];
  omitted: number;
}

/** Returns the first `max` rows in sorted order, without ever holding all the rows in memory. */
export function firstRows<Row>(all: Iterable<Row>, order: (a: Row, b: Row) => number, max = MAX_ROWS): Ranked<Row> {
  const rows: Row[] = [];
  let count = 0;
  for (const row of all) {
    count++;
    if (rows.push(row) > 2 * max) rows.sort(order).splice(max);
  }
  return { rows: rows.sort(order).slice(0, max), omitted: Math.max(0, count - max) };
}
