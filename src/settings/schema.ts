// The one declaration of each setting. Its config key, its flag, its input in the Action, the config file's JSON Schema
// and its part of the report's all follow from it.
import * as z from 'zod/mini';
import { FAIL_ON, HAZARD_CAUSES, isDamage, RULE_IDS, SEVERITIES } from '../names/rules.js';
import { id } from '../util/schema.js';
import { listOf, shorten, suggestion } from '../util/words.js';
import * as kind from './kinds.js';
import type { Override, Settings, Waiver } from './settings.js';

/** A file must keep to the names that this release knows. A program or a stored report may go beyond them. */
export type Source = 'file' | 'program';

interface Declaration<T> {
  type: z.ZodMiniType<T>;
  /** For an editor. Without it, only a program can give the setting. */
  about?: string;
  /** With this, it is also a flag and an input. `value` and `help` are for the usage text. */
  flag?: { value: string; help: string; commands?: string[] };
}

/** It does not compile unless it has each field of `T` with its type. */
type Declarations<T> = { [Name in keyof T]-?: Declaration<T[Name]> };

const LEVELS = [...SEVERITIES, 'off'] as const;
const CHECKS = ['scan', 'diff'];
const cubins = { type: z.array(z.string()) };

const BUDGET = {
  maxSize: {
    type: kind.size,
    about: 'The most that the files with GPU code may weigh as shipped, such as "500 MiB".',
    flag: { value: 'SIZE', help: 'limit on the files with GPU code, such as 500MiB', commands: CHECKS },
  },
  maxGrowth: {
    type: kind.growth,
    about: 'The most that they may grow against the base, such as "5%" or "20 MiB".',
    flag: { value: 'SIZE|N%', help: 'limit on their growth against the base', commands: CHECKS },
  },
};

function declarations(source: Source): Declarations<Settings> {
  return {
    targets: {
      type: kind.targets(),
      about: 'The GPUs that every unit must serve: targets, TheRock families, products or CUDA architectures.',
      flag: { value: 'LIST', help: 'GPUs that every unit must serve, such as "gfx942;gfx1100"', commands: CHECKS },
    },
    cubins,
    exclude: {
      type: kind.lines,
      about: 'Globs of report paths to leave out.',
      flag: { value: 'GLOB', help: 'paths to leave out; may be repeated' },
    },
    failOn: {
      type: kind.choice(FAIL_ON),
      about: 'The findings that fail the check.',
      flag: {
        value: 'LEVEL',
        help: 'error (default), warning, new or never',
        commands: [...CHECKS, 'explain', 'extract'],
      },
    },
    kernels: {
      type: kind.onOrOff,
      about: 'Whether to list kernels.',
      flag: { value: '', help: 'do not list kernels: faster, and a smaller report' },
    },
    ...BUDGET,
    maxFileSize: {
      type: kind.size,
      about: 'The most that any one of those files may weigh, such as "2 GiB".',
      flag: { value: 'SIZE', help: 'limit on each of them', commands: CHECKS },
    },
    minRocm: {
      type: kind.release('ROCm'),
      about: 'The oldest ROCm that must load the build, such as "6.2".',
      flag: {
        value: 'VERSION',
        help: 'the oldest ROCm that must load the build, such as 6.2',
        commands: [...CHECKS, 'explain'],
      },
    },
    minCuda: {
      type: kind.release('CUDA'),
      about: 'The oldest CUDA that must load the build, such as "12.4".',
      flag: { value: 'VERSION', help: 'the same for CUDA, such as 12.4', commands: CHECKS },
    },
    rules: { type: severities(source), about: 'Other severities for some rules.' },
    overrides: { type: kind.listOf(override(source)), about: 'Other requirements for some paths.' },
    waivers: { type: kind.listOf(waiver(source)), about: 'Findings that are accepted, each with a reason.' },
  };
}

function override(source: Source): z.ZodMiniType<Override> {
  return record<Override>(source, ['path'], {
    path: { type: kind.text('an override needs a "path".'), about: 'A glob of report paths.' },
    coverage: {
      type: kind.choice(['every-bundle', 'any-bundle']),
      about: 'any-bundle: one unit with the target is enough.',
    },
    // A program may ask nothing of a path. In a file, an empty list is a slip.
    targets: {
      type: kind.targets(source === 'program'),
      about: 'Narrows the top-level list, or stands in for it where there is none.',
    },
    cubins,
    ...BUDGET,
  });
}

function waiver(source: Source): z.ZodMiniType<Waiver> {
  const oneOf = (known: readonly string[]): z.ZodMiniType<string> => (source === 'file' ? kind.choice(known) : id);
  return record<Waiver>(source, ['rule', 'reason'], {
    rule: { type: oneOf(RULE_IDS), about: "A rule's id." },
    path: {
      type: kind.text(' is empty. Give a glob, or leave it out.'),
      about: 'A glob of the paths that findings name.',
    },
    target: {
      type: kind.someTargets(source === 'program'),
      about: 'A target or a family. A bare processor covers its modes.',
    },
    cause: { type: oneOf(HAZARD_CAUSES), about: 'One cause of runtime-hazard.' },
    reason: {
      type: kind.text('a waiver needs a "reason", which is shown with the finding.'),
      about: 'Shown with each finding that it covers.',
    },
  });
}

function severities(source: Source): z.ZodMiniType<Settings['rules']> {
  const level = (rule: string): Declaration<unknown> => ({
    about: '',
    type: kind
      .choice(LEVELS)
      .check(
        z.refine((each) => each === 'error' || !isDamage(rule), {
          error: ' reports damage, so it cannot be lowered. To accept one file, waive it or exclude it.',
        }),
      )
      .check(z.meta(isDamage(rule) ? { enum: ['error'] } : {})),
  });
  const known = record<object>(source, [], Object.fromEntries(RULE_IDS.map((rule) => [rule, level(rule)])));
  return source === 'file'
    ? (known as z.ZodMiniType<Settings['rules']>)
    : z.pipe(known, z.record(z.string(), z.enum(LEVELS)) as never);
}

/** A file spells `maxSize` as `max-size`, and may have no other key. Of a program's object, the rest is passed over. */
function record<T>(source: Source, required: string[], fields: Declarations<T>): z.ZodMiniType<T> {
  const all = Object.entries<Declaration<unknown>>(fields);
  const typeOf = (name: string, type: z.ZodMiniType): z.ZodMiniType =>
    required.includes(name) ? type : z.optional(type);
  if (source === 'program') {
    const shape = Object.fromEntries(all.map(([name, { type }]) => [name, typeOf(name, type)]));
    return kind.prepared(withoutNulls, z.object(shape, ' must be an object.')) as z.ZodMiniType<T>;
  }
  const written = all.filter(([, { about }]) => about !== undefined);
  const names = new Map(written.map(([name]) => [keyOf(name), name]));
  const shape = written.map(([name, { type, about }]) => [keyOf(name), typeOf(name, type).check(z.describe(about!))]);
  const error: z.core.$ZodErrorMap = (issue) =>
    issue.code === 'unrecognized_keys'
      ? unknownKey(issue.keys[0]!, [...names.keys()])
      : ' must hold "key: value" lines.';
  return z.pipe(
    kind.prepared((value) => value || {}, z.strictObject(Object.fromEntries(shape), { error })),
    z.transform(
      (given) => Object.fromEntries(Object.entries(given).map(([key, value]) => [names.get(key), value])) as T,
    ),
  );
}

function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value ?? {}).filter(([, each]) => each !== null && each !== undefined));
}

function unknownKey(key: string, known: string[]): string {
  return `unknown key "${shorten(key, 80)}".${suggestion(key, known) || ` Known are ${listOf(known)}.`}`;
}

/** A setting's name in the config file, as a flag and as an input. */
export function keyOf(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

const SETTINGS = declarations('program');

/** The settings that are also flags and inputs. */
export const FLAGS = Object.entries<Declaration<unknown>>(SETTINGS).flatMap(([name, { flag }]) =>
  flag ? { name: name as keyof Settings, key: keyOf(name), ...flag } : [],
);

export function settingsSchema(source: Source): z.ZodMiniType<Partial<Settings>> {
  return record<Settings>(source, [], source === 'program' ? SETTINGS : declarations(source));
}

export function storedSettingsSchema(): z.ZodMiniType<Settings> {
  return z.output(record<Settings>('program', ['exclude', 'failOn', 'kernels', 'overrides', 'waivers'], SETTINGS));
}

/** An issue in words, with the name of the setting that it is about. */
export function describeIssue({ path, message }: z.core.$ZodIssue, whole: string): string {
  const name = path.findLast((part) => typeof part === 'string');
  return /^[ :]/.test(message) ? `${name === undefined ? whole : keyOf(name)}${message}` : message;
}
