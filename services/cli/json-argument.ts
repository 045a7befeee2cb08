// The one reader of the JSON that a command is given: written out, in `@FILE`, or on standard input as `-`.
import { existsSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { checkDepth } from "../../commands/nesting.ts";
import { Problem } from "../../commands/problem.ts";
import type { Json } from "../../events/json.ts";
import { type Located, readFields } from "../project/flaws.ts";
import { readSource, type Source, sourceFrom } from "../project/folder/source.ts";
import { holdsQuoted, unquoted } from "../project/syntax/quoted.ts";
import { locatedYaml } from "../project/yaml.ts";
import { jsonFrom, outputFrom, piped } from "./terminal/input.ts";

const DATA_FILE = /\.(jsonc?|ya?ml)$/i;

/** Not `z.unknown()`, which would have its slips passed over. */
const AnyValue = z.custom<Json>();

export interface JsonArgument {
  value: Json;
  /** Only what was read from a file or a pipe has lines to blame. */
  blame?: Located<Json>["blame"];
}

/** `label` is what messages call it, such as `--input`. */
export async function readJson(given: string, label: string): Promise<JsonArgument> {
  const source = await sourceOf(given);
  if (source) return dataIn(source);

  if (DATA_FILE.test(given) || existsSync(given)) {
    throw new Problem("invalid", `${label} is not JSON. To read it from that file, write @${given}`);
  }

  const value = jsonFrom(given, label) as Json;
  checkDepth(value, label);
  return { value };
}

/** A tool's output, which may be plain text too. */
export async function readOutput(given: string): Promise<Json> {
  const source = await sourceOf(given);
  if (!source) return outputFrom(given);

  const isData = DATA_FILE.test(source.name) || /^\s*[[{]/.test(source.text);
  return isData ? dataIn(source).value : outputFrom(source.text.replace(/\n$/, ""));
}

/**
 * The value, with its quoted numbers read as its schema says. A file that does not fit is refused here, by line.
 * Any other misfit is left to whoever takes the value, so the schema is often not needed, and not asked for.
 */
export async function fitted(
  { value, blame }: JsonArgument,
  schemaOf: () => Promise<z.ZodType | undefined> | z.ZodType | undefined,
): Promise<Json> {
  const schema = blame || holdsQuoted(value) ? await schemaOf() : undefined;
  if (!schema) return value;

  if (blame) readFields(schema, value, blame);
  return unquoted(value, schema);
}

async function sourceOf(given: string): Promise<Source | undefined> {
  if (given === "-") return filled(sourceFrom("standard input", await buffer(piped("whole"))));
  if (given === "@") throw new Problem("invalid", "Put the file's name right after the @, as in @input.json.");

  return given.startsWith("@") ? filled(readSource(".", given.slice(1))) : undefined;
}

/** Most likely, whatever should have written it has failed. */
function filled(source: Source): Source {
  if (source.text.trim() !== "") return source;
  throw new Problem("invalid", `${source.name}: it is empty. For no values, write {}.`);
}

function dataIn(source: Source): JsonArgument {
  const { fields, blame } = locatedYaml(source, AnyValue);
  return { value: fields, blame };
}
