import * as z from 'zod';

export const count = z.int().nonnegative();
export const text = z.string();
export const flag = z.boolean().optional();

/** Every optional field made present at every depth, so that a field which only one of two types has tells them apart. */
type Whole<T> = T extends object ? { [Key in keyof T]-?: Whole<NonNullable<T[Key]>> } : T;
type Same<A, B> = [A, B, Whole<A>, Whole<B>] extends [B, A, Whole<B>, Whole<A>] ? true : false;

/**
 * Ties a schema to the type that it checks: `schemaOf<T>()(schema)` compiles only if both have the same fields.
 * The types are written out and not inferred, so that the published declarations keep their comments and need no zod.
 */
export function schemaOf<T>() {
  return <Schema extends z.ZodType>(
    schema: Schema & (Same<z.output<Schema>, T> extends true ? unknown : 'differs from its type'),
  ): Schema => schema;
}
