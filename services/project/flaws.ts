// Telling all that is wrong with a definition at once.

import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { type Flaw, flawsOf, type Path } from "../../commands/validation.ts";
import { isObject } from "../../events/json.ts";
import { adviceOn, deepest } from "./syntax/findings.ts";
import { unquoted } from "./syntax/quoted.ts";

export const MOST_TOLD = 20;

/** A definition whose keys have been read, and not yet checked against the rest of the project. */
export interface Located<Fields> {
  fields: Fields;
  /** Says where in its source the flaws are. */
  blame(flaws: Flaw[]): Problem;
}

class Flawed extends Problem {
  readonly lines: string[];

  constructor(lines: string[]) {
    super("invalid", lines.join("\n"));
    this.lines = lines;
  }
}

/** One problem, with a line for each of the first flaws. `tell` puts each in its place. */
export function problemOf(flaws: Flaw[], tell: (flaws: Flaw[]) => string[]): Problem {
  const told = flaws.slice(0, MOST_TOLD);
  const next = flaws[MOST_TOLD];
  if (next) told.push({ path: next.path, message: `more flaws are left out: ${flaws.length - MOST_TOLD}.` });

  return new Flawed(tell(told));
}

export function linesOf(problem: Problem): string[] {
  return problem instanceof Flawed ? problem.lines : [problem.message];
}

/** One flaw, or none if there is nothing to say. */
export function at(path: Path, message: string | false | undefined): Flaw[] {
  return message ? [{ path, message }] : [];
}

export function below(path: Path, flaws: Flaw[]): Flaw[] {
  return flaws.map((flaw) => ({ ...flaw, path: [...path, ...flaw.path] }));
}

/** The value as the schema reads it. A flaw in a shorthand is told of what was written, not of its full form. */
export function readFields<Schema extends z.ZodType>(
  schema: Schema,
  written: unknown,
  blame: (flaws: Flaw[]) => Problem,
): z.output<Schema> {
  const first = schema.safeParse(written);
  if (first.success) return first.data;

  const value = unquoted(written, schema);
  const checked = schema.safeParse(value, { error: adviceOn });
  if (checked.success) return checked.data;

  const issues = checked.error.issues
    .flatMap(deepest)
    .map((issue) => ({ ...issue, path: writtenPart(issue.path, value) }));
  throw blame(flawsOf(new z.ZodError(issues), schema, value));
}

function writtenPart([key, ...rest]: Path, value: unknown): PropertyKey[] {
  const isInside = typeof key === "number" ? Array.isArray(value) : isObject(value);
  return key !== undefined && isInside ? [key, ...writtenPart(rest, Reflect.get(value as object, key))] : [];
}
