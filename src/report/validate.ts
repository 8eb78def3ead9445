// zod's own parse lists every issue, and a damaged column can have millions. So the schema is compiled into a function
// that only accepts or refuses, which is also many times faster, and zod is asked for its words on the smallest wrong part.
import * as z from 'zod';
import { isRecord } from '../bytes/msgpack.js';
import { fileSchema } from '../inventory/inventory-schema.js';
import { type Issue, notValid, refuseNewer } from './refusals.js';
import type { Report } from './report.js';
import { reportSchema } from './schema.js';

/** Takes over `data`. The schema copies what it accepts, so files go one at a time, each in the place of its original. */
export function validateReport(data: unknown, name: string): Report {
  refuseNewer(data, name);
  const files = isRecord(data) && Array.isArray(data.files) ? data.files : undefined;
  const report = acceptor(reportSchema, name)(files ? { ...(data as object), files: [] } : data, []);
  const acceptFile = acceptor(fileSchema, name);
  report.files = files!;
  for (const [index, file] of report.files.entries()) report.files[index] = acceptFile(file, ['files', index]);
  return report;
}

function acceptor<T>(schema: z.ZodType<T>, name: string): (value: unknown, path: Issue['path']) => T {
  const parse = z.core.compileFn(schema);
  return (value, path) => {
    const parsed = parse(value);
    if (parsed === z.INVALID) throw notValid(name, firstIssue(schema, value, path));
    return parsed as T;
  };
}

function firstIssue(schema: z.ZodType, value: unknown, path: Issue['path']): Issue {
  const inner = schema instanceof z.ZodOptional ? schema.unwrap() : schema;
  if (inner instanceof z.ZodArray && Array.isArray(value)) {
    const parse = z.core.compileFn(inner.element);
    const index = value.findIndex((each) => parse(each) === z.INVALID);
    if (index >= 0) return firstIssue(inner.element as z.ZodType, value[index], [...path, index]);
  } else if (inner instanceof z.ZodObject && isRecord(value)) {
    for (const [key, field] of Object.entries<z.ZodType>(inner.shape)) {
      if (z.core.compileFn(field)(value[key]) === z.INVALID) return firstIssue(field, value[key], [...path, key]);
    }
  }
  const issue = schema.safeParse(value).error!.issues[0]!;
  return { path: [...path, ...issue.path], message: issue.message };
}
