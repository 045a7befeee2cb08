import { maskForField, maskText } from "./sensitive.ts";

const DEEPEST = 32;
const MOST_VALUES = 2000;
const LONGEST_TEXT = 16_000;
const CUT = "[cut]";

type Scrub = (text: string) => string;

/** Cut only after masking: half a secret would no longer be recognised. */
export function redactText(text: string, scrub: Scrub): string {
  const masked = maskText(scrub(text));
  return masked.length > LONGEST_TEXT ? masked.slice(0, LONGEST_TEXT) + CUT : masked;
}

/** A bounded copy in plain JSON values. Redacting values, and not the finished line, keeps that line valid. */
export function redactFields(fields: object, scrub: Scrub): Record<string, unknown> {
  let room = MOST_VALUES;

  function copy(value: unknown, parents: object[]): unknown {
    if (typeof value === "string") return redactText(value, scrub);
    if (typeof value === "function" || typeof value === "symbol") return undefined;
    if (typeof value !== "object" || value === null) return value;

    if (parents.includes(value)) return "[circular]";
    if (parents.length >= DEEPEST) return CUT;

    const plain = simplify(value);
    const lineage = [...parents, value];
    if (typeof plain !== "object" || plain === null) return copy(plain, lineage);

    return Array.isArray(plain) ? copyItems(plain, lineage) : copyFields(plain, lineage);
  }

  function copyItems(items: unknown[], parents: object[]): unknown[] {
    const copies: unknown[] = [];
    for (const item of items) {
      if (room-- <= 0) return [...copies, CUT];
      copies.push(copy(item, parents));
    }

    return copies;
  }

  function copyFields(source: object, parents: object[]): Record<string, unknown> {
    const copies: [string, unknown][] = [];
    for (const [name, value] of Object.entries(source)) {
      if (room-- <= 0) return Object.fromEntries([...copies, [CUT, true]]);

      const mask = value === undefined || value === null ? undefined : maskForField(name);
      copies.push([redactText(name, scrub), mask ?? copy(value, parents)]);
    }

    return Object.fromEntries(copies);
  }

  return copyFields(fields, [fields]);
}

/** What JSON would lose, or spell out in a form that no pattern matches. */
function simplify(value: object): unknown {
  if (value instanceof Error) return describeError(value);
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;

  return "toJSON" in value && typeof value.toJSON === "function" ? value.toJSON() : value;
}

function describeError(error: Error): object {
  const { name, message, stack, cause } = error;
  const errors = error instanceof AggregateError ? error.errors : undefined;

  return { ...error, name, message, stack, cause, errors };
}
