// The kinds of value that settings have. Each knows how it is read, what an editor should accept, and how it is stored.
import type * as z from 'zod';
import { expand, parseRequirements, parseTargetList } from '../targets/list.js';
import type { Growth } from './settings.js';
import type { Value } from './value.js';
import { parseChoice, parseGrowth, parseRelease, parseSize, parseSwitch } from './values.js';

/** Zod is handed in, so that a scan with no report to read does not load it. */
export type Zod = Pick<
  typeof z,
  'string' | 'number' | 'int' | 'boolean' | 'enum' | 'array' | 'union' | 'object' | 'strictObject' | 'record'
>;

export interface Type<T> {
  read(value: Value): T | undefined;
  typed(z: Zod): z.ZodType;
  stored(z: Zod): z.ZodType<T>;
}

export type Fields<T> = {
  [Property in keyof T]-?: {
    type: Type<NonNullable<T[Property]>>;
    /** Its name in the config file. Absent for what is worked out from other settings. */
    key?: string;
    about?: string;
    /** The error if a file leaves it out. */
    missing?: string;
  } & (undefined extends T[Property] ? { isAlwaysStored?: never } : { isAlwaysStored: true });
};

const word = (z: Zod): z.ZodType => z.union([z.string(), z.number()]);

export const text: Type<string> = {
  read: (value) => value.text() || (value.data === undefined ? undefined : ''),
  typed: (z) => z.string().min(1),
  stored: (z) => z.string(),
};

export const glob: Type<string> = {
  ...text,
  read: (value) => text.read(value) ?? value.fail(`${value.label} is empty. Give a glob, or leave it out.`),
};

export const lines: Type<string[]> = {
  read: (value) =>
    value.items().flatMap((item) =>
      item
        .text()
        .split(/\s*\n\s*/)
        .filter(Boolean),
    ),
  typed: (z) => z.union([text.typed(z), z.array(text.typed(z))]),
  stored: (z) => z.array(z.string()),
};

export const onOrOff: Type<boolean> = {
  read: (value) => value.as(parseSwitch),
  typed: (z) => z.boolean(),
  stored: (z) => z.boolean(),
};

export const size: Type<number> = {
  read: (value) => (typeof value.data === 'number' ? value.data : value.as(parseSize)),
  typed: word,
  stored: (z) => z.int().nonnegative(),
};

export const growth: Type<Growth> = {
  read: (value) => (typeof value.data === 'object' ? (value.data as Growth) : value.as(parseGrowth)),
  typed: word,
  stored: (z) => z.union([z.object({ bytes: size.stored(z) }), z.object({ percent: z.number().nonnegative() })]),
};

export const release: Type<string> = { ...text, read: (value) => value.as(parseRelease), typed: word };

export const targets: Type<string[]> = {
  read(value) {
    const items = value.items().filter((item) => !item.isEmpty());
    if (items.length === 1 && items[0]!.text().trim().toLowerCase() === 'auto') return undefined;
    // Each item is read by itself, so that an error names its line.
    return items.length > 0 ? items.flatMap((item) => item.as(parseRequirements)) : value.as(parseTargetList, '');
  },
  typed: (z) => z.union([word(z), z.array(word(z)).min(1)]),
  stored: (z) => z.array(z.string()),
};

/** One target for each member of a family or list, joined by spaces. */
export const someTargets: Type<string> = {
  read(value) {
    // A program may name any target that a finding has, such as `lto_90`.
    if (typeof value.data === 'string' && /^\S+$/.test(value.data) && !expand(value.data.toLowerCase()))
      return value.data;
    return (targets.read(value) ?? value.as(parseTargetList)).join(' ');
  },
  typed: word,
  stored: (z) => z.string(),
};

export function choice<T extends string>(choices: readonly T[]): Type<T> {
  return {
    read: (value) => value.as((given, label) => parseChoice(given, choices, label)),
    typed: (z) => z.enum(choices),
    stored: (z) => z.enum(choices) as z.ZodType<T>,
  };
}

/** A list that later releases add to. A file must keep to it, while a program or a stored report may go beyond it. */
export function openChoice(choices: readonly string[]): Type<string> {
  return {
    ...choice(choices),
    read: (value) => (typeof value.data === 'string' ? value.data : choice(choices).read(value)),
    stored: (z) => z.string().regex(/^[a-z][a-z\d-]{0,39}$/),
  };
}

export function listOf<T>(item: Type<T>): Type<T[]> {
  return {
    read: (value) => value.items().map((each) => item.read(each)!),
    typed: (z) => z.array(item.typed(z)),
    stored: (z) => z.array(item.stored(z)),
  };
}

export function mapOf<T>(keys: readonly string[], typeOf: (key: string) => Type<T>): Type<Record<string, T>> {
  return {
    read(value) {
      const fields = Object.entries(value.fields(Object.fromEntries(keys.map((key) => [key, key]))));
      return Object.fromEntries(fields.map(([key, field]) => [key, typeOf(key).read(field!)!]));
    },
    typed: (z) => z.strictObject(Object.fromEntries(keys.map((key) => [key, typeOf(key).typed(z).optional()]))),
    stored: (z) => z.record(z.string(), typeOf('').stored(z)),
  };
}

/** Reading gives only the fields that are there. */
export function recordOf<T>(fields: Fields<T>): Type<T> {
  const all = Object.entries<Fields<{ any?: unknown }>['any'] | Fields<{ any: true }>['any']>(fields as never);
  return {
    read(value) {
      const given = value.fields(Object.fromEntries(all.map(([property, { key }]) => [property, key])));
      const entries = all.map(([property, { type, missing }]) => {
        const field = given[property];
        const result =
          field && !(missing && field.text() === '' && field.data === undefined) ? type.read(field) : undefined;
        return [property, result ?? (missing === undefined ? undefined : value.fail(missing))];
      });
      return Object.fromEntries(entries.filter(([, result]) => result !== undefined)) as T;
    },
    typed(z) {
      const shape = all.flatMap(([, { key, type, about = '', missing }]) =>
        key === undefined ? [] : [[key, (missing ? type.typed(z) : type.typed(z).optional()).describe(about)] as const],
      );
      return z.strictObject(Object.fromEntries(shape));
    },
    stored(z) {
      const shape = all.map(([property, { type, isAlwaysStored }]) => [
        property,
        isAlwaysStored ? type.stored(z) : type.stored(z).optional(),
      ]);
      return z.object(Object.fromEntries(shape)) as unknown as z.ZodType<T>;
    },
  };
}
