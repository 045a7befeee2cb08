import { SCHEMA_GROWTH } from "../../commands/model.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { referredTo } from "./schema-reference.ts";

/** The part of JSON Schema that a provider can enforce. */
export interface Dialect {
  /** Every object must list its properties and forbid all others. */
  closed: boolean;
  /** The bounds that it understands, such as `minimum`. Others are dropped. */
  bounds: readonly string[];
}

interface Reduced {
  schema: JsonObject;
  /** How many properties are optional, and how many values have alternatives: providers limit both. */
  optional: number;
  unions: number;
}

/** Reached by a schema that refers to itself, since references are written out. */
const MOST_DEPTH = 24;
const MOST_NODES = 2000;
/** In characters, beyond the growth that is allowed. */
const SLACK = 500;

/** Dropping one of these would change what its neighbours mean. */
const STRUCTURAL = [
  ...["allOf", "if", "prefixItems", "patternProperties", "unevaluatedProperties", "minProperties"],
  ...["dependencies", "dependentRequired", "dependentSchemas", "$dynamicRef"],
];

class Inexpressible extends Error {}

/**
 * Rewrites a schema in a provider's dialect, or gives undefined if that cannot be done without ruling out
 * the replies that are wanted. The result may admit more than the original, which the caller still checks.
 */
export function reduceSchema(schema: JsonObject | undefined, dialect: Dialect): Reduced | undefined {
  if (!schema) return undefined;

  try {
    return new Reduction(schema, dialect).run();
  } catch (thrown) {
    if (thrown instanceof Inexpressible) return undefined;
    throw thrown;
  }
}

class Reduction {
  readonly #root: JsonObject;
  readonly #dialect: Dialect;
  #nodes = 0;
  #optional = 0;
  #unions = 0;

  constructor(root: JsonObject, dialect: Dialect) {
    this.#root = root;
    this.#dialect = dialect;
  }

  run(): Reduced {
    const schema = this.#reduce(this.#root, 0);
    if (JSON.stringify(schema).length > SCHEMA_GROWTH * JSON.stringify(this.#root).length + SLACK)
      throw new Inexpressible();

    return { schema, optional: this.#optional, unions: this.#unions };
  }

  #reduce(node: Json | undefined, depth: number): JsonObject {
    if (!isObject(node) || depth > MOST_DEPTH || ++this.#nodes > MOST_NODES) throw new Inexpressible();
    if (STRUCTURAL.some((keyword) => keyword in node)) throw new Inexpressible();

    return { ...this.#union(this.#alternatives(node, depth + 1)), ...pick(node, ["description"]) };
  }

  #alternatives(node: JsonObject, depth: number): JsonObject[] {
    const branches = node.anyOf ?? node.oneOf;
    const literals = node.const === undefined ? node.enum : [node.const];

    if ((node.$ref || branches) && (node.properties || node.required || node.items)) throw new Inexpressible();
    if (node.$ref) return [this.#reduce(referredTo(node.$ref, this.#root), depth)];
    if (Array.isArray(branches)) return branches.map((branch) => this.#reduce(branch, depth));
    if (Array.isArray(literals)) return enumerations(literals);

    const types = [node.type ?? (node.properties ? "object" : [])].flat();
    return types.map((type) => ({ type, ...this.#contents(node, type, depth), ...pick(node, this.#dialect.bounds) }));
  }

  #union(alternatives: JsonObject[]): JsonObject {
    const [first, second] = alternatives;
    if (!first) throw new Inexpressible();
    if (!second) return first;

    this.#unions++;
    return { anyOf: alternatives };
  }

  #contents(node: JsonObject, type: Json, depth: number): JsonObject {
    if (type === "array") return { items: this.#reduce(node.items, depth) };
    if (type !== "object") return {};

    const listed = Object.entries(isObject(node.properties) ? node.properties : {});
    const keys: Json[] = listed.map(([key]) => key);
    const required = Array.isArray(node.required) ? node.required : [];
    if (!required.every((key) => keys.includes(key))) throw new Inexpressible();

    this.#optional += keys.filter((key) => !required.includes(key)).length;
    return {
      properties: Object.fromEntries(listed.map(([key, schema]) => [key, this.#reduce(schema, depth)])),
      required,
      additionalProperties: this.#otherProperties(node.additionalProperties ?? listed.length === 0, depth),
    };
  }

  /** An object that lists its properties and is silent about others is taken to want no others. */
  #otherProperties(others: Json, depth: number): Json {
    if (others === false) return false;
    if (this.#dialect.closed) throw new Inexpressible();

    return this.#reduce(others, depth);
  }
}

/** Providers take `enum` only for strings and numbers, and only beside a single type. */
function enumerations(values: Json[]): JsonObject[] {
  const typeOf = (value: Json) => (value === null ? "null" : typeof value);

  return [...new Set(values.map(typeOf))].map((type): JsonObject => {
    if (type === "object") throw new Inexpressible();
    if (type === "null" || type === "boolean") return { type };
    return { type, enum: values.filter((value) => typeOf(value) === type) };
  });
}

function pick(node: JsonObject, keywords: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(node).filter(([keyword]) => keywords.includes(keyword)));
}
