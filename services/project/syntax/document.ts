// From YAML text to a value of bounded size.
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";
import { nestedPast } from "../../../commands/nesting.ts";
import { Problem } from "../../../commands/problem.ts";
import type { Source } from "../folder/source.ts";
import { mistakeIn } from "./mistakes.ts";

/** Aliases of aliases can make a few lines stand for billions of values. */
const MOST_VALUES = 2_000_000;
const MOST_CHARACTERS = 32 * 1024 * 1024;
const MOST_DEPTH = 100;
const TOO_DEEP = `it is ${nestedPast(MOST_DEPTH)}.`;
const TOO_MUCH = "with its aliases written out, it is over the limit of 2 million values or 32 MiB of text.";
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
/** By default only 10,000 keys may be merged, which a few thousand steps with shared defaults would pass. */
const OPTIONS = { schema: SCHEMA, maxDepth: MOST_DEPTH, maxTotalMergeKeys: MOST_VALUES };

export function documentOf(source: Source): unknown {
  const [document, another] = documentsOf(source).filter((each) => each !== null);
  if (another !== undefined) throw new Problem("invalid", `${source.name}: it holds several YAML documents. Keep one.`);

  const excess = excessOf(document);
  if (excess) throw new Problem("invalid", `${source.name}: ${excess}`);

  return document;
}

function documentsOf(source: Source): unknown[] {
  try {
    return loadAll(source.text, OPTIONS);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;

    const place = `${source.name}:${(error.mark?.line ?? 0) + 1}`;
    if (error.reason.includes("maxDepth")) throw new Problem("invalid", `${place}: ${TOO_DEEP}`);
    if (error.reason.includes("maxTotalMergeKeys")) throw new Problem("invalid", `${place}: ${TOO_MUCH}`);

    const { line, message } = mistakeIn(source, error);
    throw new Problem("invalid", `${source.name}:${line}: ${message}`);
  }
}

/** Which limit a document passes once its aliases are followed, if any. */
function excessOf(document: unknown): string | undefined {
  let [values, characters] = [0, 0];

  function visit(value: unknown, depth: number): string | undefined {
    if (typeof value === "string") characters += value.length;
    if (++values > MOST_VALUES || characters > MOST_CHARACTERS) return TOO_MUCH;
    if (typeof value !== "object" || value === null) return undefined;
    if (depth === MOST_DEPTH) return TOO_DEEP;

    if (!Array.isArray(value)) for (const key of Object.keys(value)) characters += key.length;
    for (const part of Object.values(value)) {
      const excess = visit(part, depth + 1);
      if (excess) return excess;
    }
  }
  return visit(document, 0);
}
