import * as z from 'zod/mini';

/** `abort` lets `validate` stop at the first wrong one of millions. */
export const count = z.int().check(z.nonnegative({ abort: true }));
export const text = z.string();
export const flag = z.optional(z.boolean());
/** Any id of a rule or a cause, so that a report still opens where a later release has added one. */
export const id = z.string(' must be an id.').check(z.regex(/^[a-z][a-z\d-]{0,39}$/, ' must be an id.'));

/** Every optional field made present at every depth, so that a field which only one of two types has tells them apart. */
type Whole<T> = T extends object ? { [Key in keyof T]-?: Whole<NonNullable<T[Key]>> } : T;
type Same<A, B> = [A, B, Whole<A>, Whole<B>] extends [B, A, Whole<B>, Whole<A>] ? true : false;

/**
 * Ties a schema to the type that it checks: `schemaOf<T>()(schema)` compiles only if both have the same fields.
 * The types are written out and not inferred, so that the published declarations keep their comments and need no zod.
 */
export function schemaOf<T>() {
  return <Schema extends z.ZodMiniType>(
    schema: Schema & (Same<z.output<Schema>, T> extends true ? unknown : 'differs from its type'),
  ): Schema => schema;
}
