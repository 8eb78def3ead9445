import { UserError } from '../util/errors.js';
import { reportSchema } from './schema.js';
import { type Report, SCHEMA_VERSION } from './report.js';
import { shorten } from '../util/words.js';

/** Reads a stored report, and refuses one that is damaged or from a later format. `name` is for the error. */
export function parseReport(json: string, name = 'The report'): Report {
  const advice = 'Make it again with "fatcheck scan --format json".';
  let data: unknown;
  try {
    data = JSON.parse(json.replace(/^\uFEFF/, ''));
  } catch {
    throw new UserError(`${name} is not a fatcheck report: it is not valid JSON, or is cut short. ${advice}`);
  }
  const version = (data as Partial<Report> | null)?.schemaVersion;
  if (typeof version === 'number' && version > SCHEMA_VERSION) {
    throw new UserError(
      `${name} has schemaVersion ${version}, which is newer than this release reads (${SCHEMA_VERSION}). Upgrade fatcheck.`,
    );
  }
  const result = reportSchema.safeParse(data);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  throw new UserError(
    `${name} is not a valid fatcheck report: ${shorten(`${path.join('.') || 'its top level'}: ${message}`, 200)}. ${advice}`,
  );
}
