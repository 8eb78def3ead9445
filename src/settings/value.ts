import { UserError } from '../util/errors.js';

/** A setting as it was given, before it is understood. */
export interface Value {
  /** Names it in an error. */
  label: string;
  /** What a program passed, which need not be text. A file has only text. */
  data?: unknown;
  isEmpty(): boolean;
  /** The values of a map. `keys` gives the name in a config file for each property. */
  fields<Property extends string>(keys: Partial<Record<Property, string>>): Partial<Record<Property, Value>>;
  /** The items of a list. A single value counts as a list of one. */
  items(): Value[];
  text(): string;
  /** Runs a parser on its text, or on `text`, and adds its place to any error. */
  as<T>(parse: (text: string, label: string) => T, text?: string): T;
  fail(message: string): never;
}

/** Flags, inputs, the argument of `check()` or the settings of a stored report. Unknown properties are passed over. */
export function plainValue(data: unknown, label = 'the settings'): Value {
  const text = (): string => (typeof data === 'string' ? data : (JSON.stringify(data) ?? ''));
  return {
    label,
    data,
    isEmpty: () => data === undefined || data === null,
    fields<Property extends string>(keys: Partial<Record<Property, string>>) {
      const given = Object.entries(data ?? {}).filter(
        ([name, value]) => Object.hasOwn(keys, name) && value !== undefined && value !== null,
      );
      const fields = given.map(([name, value]) => [name, plainValue(value, keys[name as Property] ?? name)]);
      return Object.fromEntries(fields) as Partial<Record<Property, Value>>;
    },
    items: () => (Array.isArray(data) ? (data as unknown[]) : [data]).map((item) => plainValue(item, label)),
    text,
    as: (parse, given = text()) => parse(given, label),
    fail(message) {
      throw new UserError(message);
    },
  };
}
