import { notJson, notValid, refuseNewer } from './refusals.js';
import type { Report } from './report.js';
import { reportSchema } from './schema.js';

/** Reads a stored report, and refuses one that is damaged or from a later format. `name` is for the error. */
export function parseReport(json: string, name = 'The report'): Report {
  let data: unknown;
  try {
    data = JSON.parse(json.replace(/^\uFEFF/, ''));
  } catch {
    throw notJson(name);
  }
  refuseNewer(data, name);
  const result = reportSchema.safeParse(data);
  if (result.success) return result.data;
  throw notValid(name, result.error.issues[0]!);
}
