// Turns a document's schemas, of OpenAPI 3.0 or 3.1, into plain JSON Schemas that stand by themselves.
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { referredTo } from "../../models/schema-reference.ts";

const MOST_HOPS = 20;
const MOST_DEPTH = 30;
const LONGEST_DESCRIPTION = 1000;
/** In a large document nearly every schema leads to every other. Past this, one stands for any value. */
const MOST_DEFINED = 30_000;
/** By references, a small document can give one large schema, or many parameters, to each of many operations. */
const MOST_MADE = 32 * 1024 * 1024;
const LEAST_COST = 100;
const DEFS = "#/$defs/";

const KEPT = "type enum const default minimum maximum multipleOf minLength maxLength minItems maxItems".split(" ");

interface Definition {
  schema: JsonObject;
  size: number;
  uses: string[];
}

/** What a chain of `$ref`s ends at. It throws if that is not in the document. */
export function followed(value: Json | undefined, document: JsonObject): JsonObject {
  let node = isObject(value) ? value : {};

  for (let hops = 0; typeof node.$ref === "string"; hops++) {
    const target = targetOf(node.$ref, document);
    if (!target || hops > MOST_HOPS) throw new Error(`${node.$ref} is not in the document`);
    node = target;
  }

  return node;
}

function targetOf(reference: string, document: JsonObject): JsonObject | undefined {
  return (
    referredTo(reference, document) ?? referredTo(reference.replace(/(%[\da-f]{2})+/gi, decodeURIComponent), document)
  );
}

export class Schemas {
  readonly #document: JsonObject;
  readonly #names = new Map<JsonObject, string>();
  readonly #targets = new Map<string, JsonObject>();
  /** Each is converted once, and shared by the operations that use it. */
  readonly #definitions = new Map<string, Definition>();
  #made = 0;

  constructor(document: JsonObject) {
    this.#document = document;
  }

  /** The schema of a parameter or a body. */
  schemaOf(node: Json | undefined): JsonObject {
    if (this.#made > MOST_MADE) throw new Error("the document's schemas come to more than 32 MiB");

    const schema = this.#convert(node);
    this.#made += JSON.stringify(schema).length + LEAST_COST;
    return schema;
  }

  #convert(node: Json | undefined, depth = 0): JsonObject {
    if (!isObject(node) || depth > MOST_DEPTH) return {};

    const schema = typeof node.$ref === "string" ? this.#reference(node.$ref) : this.#keywords(node, depth + 1);
    const description = descriptionOf(node);

    return {
      ...(node.nullable === true ? { anyOf: [schema, { type: "null" }] } : schema),
      ...(description && { description }),
    };
  }

  /** The `$defs` that converted schemas need, the nearest first. */
  definitionsFor(schemas: Json[]): JsonObject {
    const needed = new Set(usesIn(schemas));
    const definitions: [string, JsonObject][] = [];
    let total = 0;

    for (const name of needed) {
      const { schema, size, uses } = this.#definitionOf(name);
      const fits = total === 0 || total + size <= MOST_DEFINED;

      definitions.push([name, fits ? schema : {}]);
      total += fits ? size : 0;
      for (const used of fits ? uses : []) needed.add(used);
    }

    return Object.fromEntries(definitions);
  }

  #definitionOf(name: string): Definition {
    const known = this.#definitions.get(name);
    if (known) return known;

    const schema = this.#convert(this.#targets.get(name));
    const definition = { schema, size: JSON.stringify(schema).length, uses: usesIn(schema) };
    this.#definitions.set(name, definition);
    return definition;
  }

  /** Another file is never read, so what is in one is left for the service to check. */
  #reference(reference: string): JsonObject {
    const target = this.#ending({ $ref: reference });
    if (!target) return {};

    const plain = reference.slice(reference.lastIndexOf("/") + 1).replace(/[^\w.-]/g, "_");
    const name = this.#names.get(target) ?? (this.#targets.has(plain) ? `${plain}_${this.#names.size}` : plain);

    this.#names.set(target, name);
    this.#targets.set(name, target);
    return { $ref: DEFS + name };
  }

  #ending(node: Json | undefined): JsonObject | undefined {
    try {
      return followed(node, this.#document);
    } catch {
      return undefined;
    }
  }

  #keywords(node: JsonObject, depth: number): JsonObject {
    const { items, allOf, anyOf = node.oneOf, additionalProperties: others } = node;
    const convert = (part: Json | undefined): JsonObject => this.#convert(part, depth);

    return {
      ...Object.fromEntries(Object.entries(node).filter(([keyword]) => KEPT.includes(keyword))),
      ...exclusiveBoundsOf(node),
      ...this.#properties(node, convert),
      ...((items || node.type === "array") && { items: convert(items) }),
      ...(others !== undefined && { additionalProperties: isObject(others) ? convert(others) : others }),
      ...(Array.isArray(allOf) && { allOf: allOf.map(convert) }),
      // The alternatives of a oneOf often overlap, and are told apart only by a discriminator.
      ...(Array.isArray(anyOf) && { anyOf: anyOf.map(convert) }),
    };
  }

  /** One that is read-only belongs to replies, even if it is required. */
  #properties({ type = "object", properties, required }: JsonObject, convert: (part: Json) => JsonObject): JsonObject {
    if (!isObject(properties)) return {};

    const isReadOnly = (part: Json): boolean =>
      (isObject(part) && part.readOnly === true) || this.#ending(part)?.readOnly === true;
    const sent = Object.entries(properties).filter(([, part]) => !isReadOnly(part));
    const needed = sent.map(([name]) => name).filter((name) => Array.isArray(required) && required.includes(name));

    return {
      type,
      properties: Object.fromEntries(sent.map(([name, part]) => [name, convert(part)])),
      ...(needed.length > 0 && { required: needed }),
    };
  }
}

/** In 3.0 each is a flag on the plain bound. */
function exclusiveBoundsOf({
  minimum,
  maximum,
  exclusiveMinimum: above,
  exclusiveMaximum: below,
}: JsonObject): JsonObject {
  const bounds = {
    exclusiveMinimum: above === true ? minimum : above,
    exclusiveMaximum: below === true ? maximum : below,
  };
  return Object.fromEntries(Object.entries(bounds).filter(([, bound]) => typeof bound === "number")) as JsonObject;
}

/** A format and a pattern are told and not checked: dialects differ, and a stranger's pattern could run for ever. */
function descriptionOf({ description, format, pattern }: JsonObject): string {
  return [
    typeof description === "string" && description.trim().slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    typeof format === "string" && `Format: ${format}.`,
    typeof pattern === "string" && `Pattern: ${pattern}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function usesIn(value: Json): string[] {
  if (typeof value !== "object" || value === null) return [];

  const reference = isObject(value) ? value.$ref : undefined;
  const own = typeof reference === "string" && reference.startsWith(DEFS) ? [reference.slice(DEFS.length)] : [];
  return [...own, ...Object.values(value).flatMap(usesIn)];
}
