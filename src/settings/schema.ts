// Declares each setting once. Its config key, flag, Action input, default and entry in both JSON Schemas are derived
// from the declaration, and so is the test of whether a PR makes that setting less strict.
import * as z from 'zod/mini';
import { FAIL_ON, HAZARD_CAUSES, isDamage, RULE_IDS, SEVERITIES } from '../names/rules.js';
import { memoised } from '../util/collections.js';
import { id } from '../util/schema.js';
import { formatGrowth, formatSize, listOf, shorten, suggestion } from '../util/words.js';
import * as kind from './kinds.js';
import * as when from './loosening.js';
import type { Override, Settings, Waiver } from './settings.js';

/** Where settings come from. A config file may use only names that this release knows; a program may use others. */
export type Source = 'file' | 'program';

interface Field<T> {
  type: z.ZodMiniType<T>;
  /** The description that an editor shows. A field without one is no key of the config file. */
  about?: string;
}

interface Declaration<T> extends Field<T> {
  default?: T;
  loosens: when.Loosening<T>;
  /** Makes the setting a flag and an input too. `value` and `help` are for the usage text. */
  flag?: { value: string; help: string; commands?: string[] };
}

/** A declaration for each setting in `T`. A setting that is not optional must declare a default. */
type Declarations<T> = {
  [Name in keyof T & string]: Declaration<T[Name]> & (undefined extends T[Name] ? unknown : { default: T[Name] });
};

const LEVELS = [...SEVERITIES, 'off'] as const;
const CHECKS = ['scan', 'diff', 'accept'];
const cubins = { type: z.array(z.string()), loosens: when.ptxAllowed };

const BUDGET = {
  maxSize: {
    type: kind.size,
    loosens: when.limitChanged(formatSize),
    about: 'The limit on the total size of the files with GPU code, as shipped, such as "500 MiB".',
    flag: { value: 'SIZE', help: 'limit on the files with GPU code, such as 500MiB', commands: CHECKS },
  },
  maxGrowth: {
    type: kind.growth,
    loosens: when.limitChanged(formatGrowth),
    about: 'The limit on how much the files with GPU code grow against the base, such as "5%" or "20 MiB".',
    flag: { value: 'SIZE|N%', help: 'limit on their growth against the base', commands: CHECKS },
  },
};

function declarations(source: Source): Declarations<Settings> {
  return {
    targets: {
      type: kind.targets(),
      loosens: when.targetDropped,
      about: 'The GPUs that the build must have code for: targets, TheRock families, products or CUDA architectures.',
      flag: {
        value: 'LIST',
        help: 'GPUs that the build must have code for, such as "gfx942;gfx1100"',
        commands: CHECKS,
      },
    },
    cubins,
    aliases: { type: z.array(z.string()), loosens: () => [] },
    exclude: {
      type: kind.lines,
      default: [],
      loosens: when.globAdded,
      about: 'Globs of report paths to leave out.',
      flag: { value: 'GLOB', help: 'paths to leave out; may be repeated' },
    },
    failOn: {
      type: kind.choice(FAIL_ON),
      default: 'error',
      loosens: when.levelLowered,
      about: 'The findings that fail the check.',
      flag: {
        value: 'LEVEL',
        help: 'error (default), warning, new or never',
        commands: [...CHECKS, 'explain', 'extract'],
      },
    },
    kernels: {
      type: kind.onOrOff,
      default: true,
      loosens: when.setTo(false, 'lost kernels and spills are not seen'),
      about: 'Whether to list kernels.',
      flag: { value: '', help: 'do not list kernels: faster, and a smaller report' },
    },
    ...BUDGET,
    maxFileSize: {
      type: kind.size,
      loosens: when.limitChanged(formatSize),
      about: 'The limit on the size of each file with GPU code, such as "2 GiB".',
      flag: { value: 'SIZE', help: 'limit on each file with GPU code', commands: CHECKS },
    },
    minRocm: {
      type: kind.release('ROCm'),
      loosens: when.releaseRaised('rocm'),
      about: 'The oldest ROCm that must load the build, such as "6.2".',
      flag: {
        value: 'VERSION',
        help: 'the oldest ROCm that must load the build, such as 6.2',
        commands: [...CHECKS, 'explain'],
      },
    },
    minCuda: {
      type: kind.release('CUDA'),
      loosens: when.releaseRaised('cuda'),
      about: 'The oldest CUDA that must load the build, such as "12.4".',
      flag: { value: 'VERSION', help: 'the oldest CUDA that must load the build, such as 12.4', commands: CHECKS },
    },
    rules: { type: severities(source), loosens: when.ruleLowered, about: 'Other severities for some rules.' },
    overrides: {
      type: kind.listOf(override(source)),
      default: [],
      loosens: when.overrideChanged((...sides) => looseningsOf(overrideKeys(source), ...sides)),
      about: 'Other requirements for some paths.',
    },
    waivers: {
      type: kind.listOf(waiver(source)),
      default: [],
      loosens: when.waiverAdded,
      about: 'Findings that are accepted, each with a reason.',
    },
  };
}

function overrideKeys(source: Source): Declarations<Omit<Override, 'path'>> {
  return {
    coverage: {
      type: kind.choice(['every-bundle', 'any-bundle']),
      loosens: when.setTo('any-bundle', 'one source file for each GPU is enough'),
      about: 'any-bundle: a GPU is covered if one source file has code for it.',
    },
    // An override's `targets` may be empty if a program passes it. In a config file, an empty list is an error.
    targets: {
      type: kind.targets(source === 'program'),
      loosens: when.ownTargetDropped,
      about: 'Narrows the top-level list. Where there is none, this is the list for these paths.',
    },
    cubins,
    ...BUDGET,
  };
}

function override(source: Source): z.ZodMiniType<Override> {
  return record<Override>(source, ['path'], {
    path: { type: kind.text('an override needs a "path".'), about: 'A glob of report paths.' },
    ...overrideKeys(source),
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
  const level = (rule: string): Field<unknown> => ({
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

/** Makes a schema for a group of settings. A file's keys are like `max-size`, and only a file's must all be known. */
function record<T>(
  source: Source,
  required: string[],
  fields: { [Name in keyof T & string]: Field<T[Name]> },
): z.ZodMiniType<T> {
  const all = Object.entries<Field<unknown>>(fields);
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
export const FLAGS = Object.entries(SETTINGS).flatMap(([name, { flag }]) =>
  flag ? { name: name as keyof Settings, key: keyOf(name), ...flag } : [],
);

export const DEFAULTS = Object.fromEntries(
  Object.entries(SETTINGS).flatMap(([name, setting]) =>
    setting.default === undefined ? [] : [[name, setting.default]],
  ),
) as object as Settings;

/** Returns a sentence for each change from base's settings to the head's that may make the check less strict. */
export function loosenings(context: when.Context): string[] {
  // Defaults fill in the settings that base's report lacks because an earlier release wrote it.
  return looseningsOf(SETTINGS, { ...DEFAULTS, ...context.base }, context.head, context, '');
}

function looseningsOf<T>(declared: Declarations<T>, was: T, now: T, context: when.Context, where: string): string[] {
  return (Object.keys(declared) as (keyof T & string)[]).flatMap((name) =>
    declared[name].loosens({ name: `\`${keyOf(name)}\`${where}`, was: was[name], now: now[name] }, context),
  );
}

export const settingsSchema = memoised((source: Source) =>
  record<Partial<Settings>>(source, [], source === 'program' ? SETTINGS : declarations(source)),
);

/** Returns the schema of the settings in a report. Only the settings that the first release had are required. */
export function storedSettingsSchema(): z.ZodMiniType<Settings> {
  return z.output(record<Settings>('program', ['exclude', 'failOn', 'kernels', 'overrides', 'waivers'], SETTINGS));
}

/** Returns the message for an invalid value, with the name of its setting. */
export function describeIssue({ path, message }: z.core.$ZodIssue, whole: string): string {
  const name = path.findLast((part) => typeof part === 'string');
  return /^[ :]/.test(message) ? `${name === undefined ? whole : keyOf(name)}${message}` : message;
}
