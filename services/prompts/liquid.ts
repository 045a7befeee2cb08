// Liquid as prompts may use it. Whatever goes wrong here becomes a problem that names the file and the line.

import { Context, LiquidError, type Template, toValueSync, type Variable } from "liquidjs";
import { parseBounded, reworded } from "../../actors/templates/bounds.ts";
import { confinedLiquid } from "../../actors/templates/confined.ts";
import { Problem } from "../../commands/problem.ts";
import { didYouMean } from "../../commands/suggestion.ts";
import { messageOf } from "../../events/failure.ts";
import type { JsonObject } from "../../events/json.ts";
import { BLOCKS_REGISTER, Block, type Blocks } from "./block.ts";

const MOST_CHARACTERS = 1_000_000;

const liquid = confinedLiquid();

// These would evaluate a value as an expression.
for (const filter of Object.keys(liquid.filters)) if (filter.endsWith("_exp")) delete liquid.filters[filter];
liquid.registerTag("block", Block);

export function parse(text: string, file: string): Template[] {
  return located(file, [], () => parseBounded(liquid, text, file));
}

/** Each place where a variable is read from outside, and the names that the text assigns itself. */
export function variablesIn(nodes: Template[]): { read: Variable[]; assigned: string[] } {
  const { globals, locals } = liquid.analyzeSync(nodes, { partials: false });
  return { read: Object.values(globals).flat(), assigned: Object.keys(locals) };
}

export function childrenOf(node: Template): Template[] {
  return node.children ? toValueSync(node.children(false, true)) : [];
}

/** Renders the parts in order, as paragraphs. What one assigns, the next can read. */
export function render(parts: (Template[] | string)[], blocks: Blocks, scope: JsonObject, file: string): string {
  const context = new Context({ ...scope }, liquid.options, { sync: true }, { liquid });
  context.setRegister(BLOCKS_REGISTER, blocks);

  const nodes = [...parts, ...blocks.values()].flat(2).filter((node) => typeof node !== "string");

  return located(file, nodes, () => {
    const texts = parts.map((part) => (typeof part === "string" ? part : String(liquid.renderSync(part, context))));
    const text = texts
      .map((each) => each.trim())
      .filter(Boolean)
      .join("\n\n");

    if (text.length > MOST_CHARACTERS) throw new Error("it comes to more than a million characters");
    return text;
  });
}

export function problemAt({ token }: Pick<Template, "token">, message: string, file = token.file): Problem {
  return new Problem("invalid", `${file}:${token.getPosition()[0]}: ${message}`);
}

/** A token inside an expression knows its text but not its file, so that is looked for among `nodes`. */
function located<Result>(file: string, nodes: Template[], work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const reason = messageOf(error).replace(/(, file:.*)?, line:\d+, col:\d+$/, "");
    const message = `${reworded(reason)}.${adviceOn(reason)}`;

    if (!(error instanceof LiquidError)) throw new Problem("invalid", `${file}: ${message}`);

    const origin = nodes.find(({ token }) => token.input === error.token.input)?.token.file;
    throw problemAt(error, message, origin ?? file);
  }
}

function adviceOn(reason: string): string {
  const tag = /^tag "(.*)" not found/.exec(reason)?.[1];
  const filter = /^undefined filter: (.*)/.exec(reason)?.[1];

  if (filter) return didYouMean(filter, Object.keys(liquid.filters)) ?? "";
  if (!tag) return "";
  return didYouMean(tag, Object.keys(liquid.tags)) ?? " To keep it as text, put it between {% raw %} and {% endraw %}.";
}
