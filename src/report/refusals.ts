// Why a stored report cannot be used, in the same words however it was read.
import { UserError } from '../util/errors.js';
import { shorten } from '../util/words.js';
import { type Report, SCHEMA_VERSION } from './report.js';

const ADVICE = 'Make it again with "fatcheck scan --format json".';

export interface Issue {
  path: PropertyKey[];
  message: string;
}

export function notJson(name: string): UserError {
  return new UserError(`${name} is not a fatcheck report: it is not valid JSON, or is cut short. ${ADVICE}`);
}

export function notValid(name: string, { path, message }: Issue): UserError {
  const issue = shorten(`${path.join('.') || 'its top level'}: ${message}`, 200);
  return new UserError(`${name} is not a valid fatcheck report: ${issue}. ${ADVICE}`);
}

export function refuseNewer(data: unknown, name: string): void {
  const version = (data as Partial<Report> | null)?.schemaVersion;
  if (typeof version === 'number' && version > SCHEMA_VERSION) {
    throw new UserError(
      `${name} has schemaVersion ${version}, which is newer than this release reads (${SCHEMA_VERSION}). Upgrade fatcheck.`,
    );
  }
}
