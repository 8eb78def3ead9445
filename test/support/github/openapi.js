// Holds the stand-in, and what the Action sends it, to GitHub's own description of the REST API.
import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const { operations, schemas } = JSON.parse(readFileSync(new URL('openapi.json', import.meta.url), 'utf8'));
const PLACEHOLDERS = { uri: 'https://github.localhost/', 'date-time': '2026-01-01T00:00:00Z', email: 'a@example.com' };

const exact = addFormats(new Ajv({ strict: false, inlineRefs: false }));
const coercing = addFormats(new Ajv({ strict: false, coerceTypes: true }));
for (const ajv of [exact, coercing]) ajv.addSchema({ schemas }, 'github');
const validators = new Map();

/** The operation that a request calls, with its path parameters. */
export function route(method, pathname) {
  for (const [id, operation] of Object.entries(operations)) {
    const pattern = operation.path.replaceAll('.', '\\.').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)');
    const match = operation.method === method && new RegExp(`^${pattern}$`).exec(pathname);
    if (match)
      return {
        id,
        params: Object.fromEntries(
          Object.entries(match.groups).map(([name, value]) => [name, decodeURIComponent(value)]),
        ),
      };
  }
  return undefined;
}

export function requestFaults(id, query, body) {
  const operation = operations[id];
  const querySchema = { type: 'object', properties: operation.query, additionalProperties: false };
  return [
    ...faults(coercing, `${id} query`, querySchema, { ...query }),
    ...faults(exact, `${id} body`, operation.body ?? { type: 'null' }, body ?? null),
  ];
}

/** The description leaves out most error replies, so those are checked only where it has them. */
export function replyFaults(id, status, body) {
  const schema = operations[id].replies[status];
  if (schema === undefined) return status < 400 ? [`${id} cannot answer ${status}`] : [];
  return faults(exact, `${id} reply ${status}`, schema ?? { type: 'null' }, body ?? null);
}

/** Adds the required fields that the Action does not read, so that handlers state only the ones that it does. */
export function completeReply(id, status, body) {
  const schema = operations[id].replies[status];
  return schema ? complete(schema, body) : body;
}

function complete(schema, value) {
  if (schema.$ref) return complete(schemas[schema.$ref.split('/').at(-1)], value);
  if (value === null || (value === undefined && schema.nullable && !schema.enum)) return null;
  const [variant] = schema.allOf ?? schema.anyOf ?? schema.oneOf ?? [];
  if (variant) return complete(variant, value);
  if (schema.type === 'array') return (value ?? []).map((item) => complete(schema.items, item));
  if (schema.type === 'object' || schema.properties) {
    const names = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    return Object.fromEntries(
      [...names].map((name) => [name, complete(schema.properties?.[name] ?? {}, value?.[name])]),
    );
  }
  const plain = { string: PLACEHOLDERS[schema.format] ?? 'x', integer: 0, number: 0, boolean: false };
  return value ?? schema.enum?.[0] ?? plain[schema.type];
}

function faults(ajv, subject, schema, value) {
  if (!validators.has(subject)) {
    validators.set(subject, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))));
  }
  const validate = validators.get(subject);
  if (validate(value)) return [];
  return validate.errors.map(
    (error) => `${subject}${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
  );
}
