// zod's `parse` lists every issue, and a damaged column can have millions. So `validate` goes first, which only accepts
// or refuses, and zod is asked for its words on the smallest wrong part.
import * as z from 'zod/mini';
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

function acceptor<T>(schema: z.ZodMiniType<T>, name: string): (value: unknown, path: Issue['path']) => T {
  const compiled = z.compile(schema);
  return (value, path) => {
    if (!z.validate(compiled, value)) throw notValid(name, firstIssue(schema, value, path));
    return compiled.parse(value);
  };
}

function firstIssue(schema: z.ZodMiniType, value: unknown, path: Issue['path']): Issue {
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
  return { path: [...path, ...issue.path], message: issue.message };
}
