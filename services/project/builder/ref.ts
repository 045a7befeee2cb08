// The types of references: stand-ins, while a workflow is being defined, for the values that a run will have.

declare const TYPE: unique symbol;

/** What is known only by name, or by a JSON Schema. The checks at load still apply to it. */
// biome-ignore lint/suspicious/noExplicitAny: it must fit wherever it is put, and have any field
export type Untyped = any;

type IsUntyped<Value> = 0 extends 1 & Value ? true : false;

/** A value that a run will have. It can be passed on, or put in a template literal. */
export interface Later<Value> {
  readonly [TYPE]: Value;
}

/** A `Later` whose fields and items can be named too. */
export type Ref<Value> =
  IsUntyped<Value> extends true
    ? Untyped
    : Later<Value> & PartsOf<NonNullable<Value>, Extract<Value, null | undefined>>;

/** Each part of a value that may be absent may be absent too. */
type PartsOf<Value, Absent> = [Value] extends [never]
  ? unknown
  : [Value] extends [readonly (infer Item)[]]
    ? { readonly [index: number]: Ref<Item | Absent> } & {
        readonly first: Ref<Item | Absent>;
        readonly last: Ref<Item | Absent>;
        readonly size: Ref<number | Absent>;
      }
    : [Value] extends [object]
      ? { readonly [Key in keyof Value & (string | number)]: Ref<Value[Key] | Absent> }
      : unknown;

/** A value in which any part may be a reference. A template fails on a field that is not there, so none may be. */
export type Given<Value> =
  | Later<Exclude<Value, undefined>>
  | (Value extends readonly (infer Item)[] ? readonly Given<Item>[] : Value extends object ? Fields<Value> : Value);

/** An object that is written out, and is not itself a reference. */
export type Fields<Value> = { [Key in keyof Value]: Given<Value[Key]> } & { readonly [TYPE]?: never };

/** What a value with references in it will be in a run. */
export type Resolved<Value> =
  IsUntyped<Value> extends true
    ? Untyped
    : Value extends Later<infer Inner>
      ? Inner
      : Value extends object
        ? { -readonly [Key in keyof Value]: Resolved<Value[Key]> }
        : Value;
