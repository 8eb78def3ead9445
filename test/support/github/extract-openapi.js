// Writes openapi.json: the operations that the Action calls, from GitHub's OpenAPI description (MIT, GitHub, Inc.).
//   npm pack @octokit/openapi && tar xzf octokit-openapi-*.tgz package/generated/api.github.com.json
//   node test/support/github/extract-openapi.js package/generated/api.github.com.json
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';

const OPERATIONS = [
  'actions/download-artifact',
  'actions/get-workflow-run',
  'actions/list-artifacts-for-repo',
  'actions/list-jobs-for-workflow-run',
  'actions/list-workflow-run-artifacts',
  'actions/list-workflow-runs',
  'git/get-commit',
  'git/get-ref',
  'issues/create-comment',
  'issues/delete-comment',
  'issues/list-comments',
  'issues/update-comment',
  'pulls/get',
  'pulls/list',
  'repos/compare-commits',
  'repos/list-commits',
];
/** Of the optional fields, only those that the stand-in sends are kept. */
const OPTIONAL = [
  'body',
  'completed_at',
  'digest',
  'head_branch',
  'head_repository_id',
  'head_sha',
  'id',
  'message',
  'repository_id',
  'run_attempt',
  'started_at',
  'steps',
  'workflow_run',
];
const KEYWORDS = ['type', 'format', 'enum', 'nullable', 'required', 'pattern', 'minItems', 'maxLength'];

const spec = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const schemas = {};
const operations = {};
for (const [path, methods] of Object.entries(spec.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    if (OPERATIONS.includes(operation.operationId))
      operations[operation.operationId] = extract(method, path, operation);
  }
}
const file = fileURLToPath(new URL('openapi.json', import.meta.url));
const source = `@octokit/openapi ${spec.info.version} (${spec.info.license.name})`;
const json = JSON.stringify({ source, operations, schemas });
writeFileSync(file, await format(json, { ...(await resolveConfig(file)), parser: 'json' }));

function extract(method, path, { parameters, requestBody, responses }) {
  const query = parameters.map(follow).filter((parameter) => parameter.in === 'query');
  return {
    method: method.toUpperCase(),
    path,
    query: Object.fromEntries(query.map(({ name, schema }) => [name, strip(schema)])),
    body: requestBody && bodyOf(requestBody),
    replies: mapValues(responses, (response) => bodyOf(follow(response)) ?? null),
  };
}

function bodyOf({ content }) {
  return content?.['application/json'] && strip(content['application/json'].schema);
}

function follow(node) {
  return node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((parent, key) => parent[key], spec)
    : node;
}

function strip(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split('/').at(-1);
    schemas[name] ??= strip(follow(schema));
    return { $ref: `#/schemas/${name}` };
  }
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => KEYWORDS.includes(keyword)));
  if (schema.items) kept.items = strip(schema.items);
  for (const list of ['allOf', 'anyOf', 'oneOf']) if (schema[list]) kept[list] = schema[list].map(strip);
  if (schema.properties) {
    const used = Object.entries(schema.properties).filter(([name]) =>
      [...(schema.required ?? []), ...OPTIONAL].includes(name),
    );
    kept.properties = mapValues(Object.fromEntries(used), strip);
    // GitHub may add fields, but one that the stand-in invents or misspells is a fault.
    kept.additionalProperties = false;
  }
  // Ajv takes `nullable` only beside `type`, and wants null in an `enum` too.
  if (kept.nullable && kept.enum) kept.enum = [...kept.enum.filter((value) => value !== null), null];
  const { nullable, ...rest } = kept;
  return nullable && !rest.type ? { anyOf: [rest, { type: 'null' }] } : kept;
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
