// Checks a stored report against the schema. zod's `parse` lists every issue, and a damaged table can have millions.
// So `validate`, which only says yes or no, goes first, and zod describes just the smallest wrong part.
import * as z from 'zod/mini';
import { isRecord } from '../bytes/msgpack.js';
import { fileSchema } from '../inventory/inventory-schema.js';
import { once } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { shorten } from '../util/words.js';
import { type Report, SCHEMA_VERSION } from './report.js';
import { reportSchema } from './schema.js';

const ADVICE = 'Make it again with "fatcheck scan --format json".';
const compiledFileSchema = once(() => z.compile(fileSchema));

/** Reads a stored report, and refuses one that is damaged or from a later format. `name` is for the error. */
export function parseReport(json: string, name = 'The report'): Report {
  try {
    return validateReport(JSON.parse(json.replace(/^\uFEFF/, '')), name);
  } catch (error) {
    throw explainSyntaxError(error, name);
  }
}

export function explainSyntaxError(error: unknown, name: string): unknown {
  if (!(error instanceof SyntaxError)) return error;
  return new UserError(`${name} is not a fatcheck report: it is not valid JSON, or is cut short. ${ADVICE}`);
}

/** Returns the report in `data`, whose list of files it reuses. The schema copies a file, so they go one at a time. */
export function validateReport(data: unknown, name: string): Report {
  const { schemaVersion, files } = isRecord(data) ? data : {};
  if (typeof schemaVersion === 'number' && schemaVersion > SCHEMA_VERSION) {
    throw new UserError(
      `${name} has schemaVersion ${schemaVersion}, which is newer than this release reads (${SCHEMA_VERSION}). Upgrade fatcheck.`,
    );
  }
  const parse = <T>(schema: z.ZodMiniType<T>, value: unknown, path: PropertyKey[]): T => {
    if (z.validate(schema, value)) return schema.parse(value);
    throw new UserError(
      `${name} is not a valid fatcheck report: ${shorten(firstIssue(schema, value, path), 200)}. ${ADVICE}`,
    );
  };
  const report = parse(reportSchema, Array.isArray(files) ? { ...(data as object), files: [] } : data, []);
  report.files = files as Report['files'];
  for (const [index, file] of report.files.entries())
    report.files[index] = parse(compiledFileSchema(), file, ['files', index]);
  return report;
}

function firstIssue(schema: z.ZodMiniType, value: unknown, path: PropertyKey[]): string {
  const inner = schema instanceof z.ZodMiniOptional ? schema.def.innerType : schema;
  if (inner instanceof z.ZodMiniArray && Array.isArray(value)) {
    const index = value.findIndex((each) => !z.validate(inner.def.element, each));
    if (index >= 0) return firstIssue(inner.def.element as z.ZodMiniType, value[index], [...path, index]);
  } else if (inner instanceof z.ZodMiniObject && isRecord(value)) {
    for (const [key, field] of Object.entries(inner.shape as Record<string, z.ZodMiniType>)) {
      if (!z.validate(field, value[key])) return firstIssue(field, value[key], [...path, key]);
    }
  }
  const issue = schema.safeParse(value).error!.issues[0]!;
  return `${[...path, ...issue.path].join('.') || 'its top level'}: ${issue.message}`;
}
