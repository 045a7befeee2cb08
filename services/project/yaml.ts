// The one reader of the user's YAML and JSON.
import { z } from "zod";
import type { Problem } from "../../commands/problem.ts";
import type { Flaw } from "../../commands/validation.ts";
import { type Located, problemOf, readFields } from "./flaws.ts";
import type { Source } from "./folder/source.ts";
import { documentOf } from "./syntax/document.ts";
import { withoutJsonComments } from "./syntax/json.ts";
import { lineFinder } from "./syntax/lines.ts";
import { checkPlainValues } from "./syntax/plain-values.ts";

/** Reads a YAML or JSON file against a schema. An empty file is an empty mapping. */
export function parseYaml<Schema extends z.ZodType>(source: Source, schema: Schema): z.output<Schema> {
  return locatedYaml(source, schema).fields;
}

/** Against `z.unknown()`, it is taken for somebody else's document, whose spelling is not the user's to mend. */
export function locatedYaml<Schema extends z.ZodType>(written: Source, schema: Schema): Located<z.output<Schema>> {
  const source = withoutJsonComments(written);
  const document = documentOf(source) ?? {};
  if (!(schema instanceof z.ZodUnknown)) checkPlainValues(source);

  const blame = (flaws: Flaw[]): Problem => problemIn(source, flaws);
  return { fields: readFields(schema, document, blame), blame };
}

/** A problem that names the file and the line of each flaw, in the file's order. */
export function problemIn({ name, text }: Source, flaws: Flaw | Flaw[]): Problem {
  const lineOf = lineFinder(text);

  return problemOf([flaws].flat(), (told) =>
    told
      .map(({ path, message }) => ({ line: lineOf(path), message }))
      .sort((a, b) => a.line - b.line)
      .map(({ line, message }) => `${name}:${line}: ${message}`),
  );
}
