// Schemas for the kinds of value that settings have. Each parses what a person types or a program passes into what a
// report stores. An error message that starts with a space or a colon gets the setting's name put before it.
import * as z from 'zod/mini';
import { expand, parseRequirements } from '../targets/list.js';
import { UserError } from '../util/errors.js';
import { parseChoice, parseGrowth, parseRelease, parseSize, parseSwitch } from './values.js';

const SINGLE = ' must be a single value.';
const word = z.union([z.string(), z.number()], SINGLE);
const bytes = z.int(' must be a whole number of bytes.').check(z.nonnegative(' must not be negative.'));
const strings = z.array(z.string());

export const size = read(
  z.union([z.string(), z.number()], ' must be a size, such as "500 MiB".'),
  ifText(parseSize),
  bytes,
);

const limit = z.union(
  [z.object({ bytes }), z.object({ percent: z.number().check(z.nonnegative()) })],
  ' is out of range.',
);
export const growth = read(
  z.unknown().check(z.meta({ type: ['string', 'number'] })),
  (value) => (typeof value === 'string' || typeof value === 'number' ? parseGrowth(String(value), '') : value),
  limit,
);

export function release(platform: 'ROCm' | 'CUDA'): z.ZodMiniType<string> {
  return read(word, (value) => parseRelease(String(value), platform), z.string());
}

export const onOrOff = prepared(ifText(parseSwitch), z.boolean(' must be true or false.'));

export function choice<const T extends string>(choices: readonly T[]): z.ZodMiniType<T> {
  return prepared(
    ifText((text, label) => parseChoice(text, choices, label)),
    z.enum(choices, SINGLE),
  );
}

/** A schema for text that must not be blank. `missing` is the error message for blank or absent text. */
export function text(missing: string): z.ZodMiniType<string> {
  return z.string({ error: ({ input }) => (input === undefined ? missing : SINGLE) }).check(z.minLength(1, missing));
}

export const lines = read(
  z.union([z.string(), strings], ' must be a glob or a list of globs.'),
  (value) => [value].flat().flatMap((each) => each.split(/\s*\n\s*/).filter(Boolean)),
  strings,
);

/** A list, for which a single value counts as a list of one. */
export function listOf<T>(item: z.ZodMiniType<T>): z.ZodMiniType<T[]> {
  return prepared((value) => (value === '' ? [] : [value].flat()), z.array(item));
}

/** A list of targets, or undefined for `auto`. */
export function targets(mayBeEmpty = false): z.ZodMiniType<string[] | undefined> {
  const itemsOf = (value: unknown): string[] | undefined => {
    const items = [value].flat().map(String).filter(Boolean);
    if (items.join().trim().toLowerCase() === 'auto') return undefined;
    return items.length > 0 || (mayBeEmpty && Array.isArray(value)) ? items : [''];
  };
  // Each item is read by itself, so that an error names its line.
  const each = z.array(prepared((item) => parseRequirements(item as string, ''), strings));
  const all = prepared((lists) => (lists as string[][] | undefined)?.flat(), z.optional(strings));
  const list = z.array(word).check(z.meta({ minItems: 1 }));
  return read(
    z.union([word, list], ' must be a target or a list of targets.'),
    itemsOf,
    z.pipe(z.optional(each) as z.ZodMiniType, all),
  );
}

/** A schema for a waiver's targets, expanded and joined by spaces. `isOpen` allows unknown names, like `lto_90`. */
export function someTargets(isOpen: boolean): z.ZodMiniType<string> {
  const parse = (value: unknown): string => {
    const text = [value].flat().join('\n');
    return isOpen && /^\S+$/.test(text) && !expand(text.toLowerCase()) ? text : parseRequirements(text, '').join(' ');
  };
  return read(z.union([word, z.array(word)], SINGLE), parse, z.string());
}

/** Builds a setting's schema in three steps: check the input (`given`), `parse` it, check the result (`stored`). */
function read<In, Out>(
  given: z.ZodMiniType<In>,
  parse: (value: In) => unknown,
  stored: z.ZodMiniType<Out>,
): z.ZodMiniType<Out> {
  return z.pipe(given as z.ZodMiniType, prepared(parse as (value: unknown) => unknown, stored));
}

/** Returns a schema that runs `parse` on a value first. A UserError from `parse` becomes a validation error. */
export function prepared<Out>(parse: (value: unknown) => unknown, schema: z.ZodMiniType<Out>): z.ZodMiniType<Out> {
  const transform = z.transform((input, { issues }) => {
    try {
      return parse(input);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return void issues.push({ code: 'custom', message: error.message, input });
    }
  });
  return z.pipe(transform, schema);
}

/** Parses a value only if it is text. Any other value comes from a program, and is left for the schema to check. */
function ifText(parse: (text: string, label: string) => unknown): (value: unknown) => unknown {
  return (value) => (typeof value === 'string' ? parse(value, '') : value);
}
