import { isProblem, Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Memories } from "../memory/memories.ts";
import { type Customer, customerOf } from "../search/embedder.ts";
import { best, fused } from "../search/ranking.ts";
import { callOf } from "../tools/context.ts";
import { type AnyTool, defineTool, type ToolContext } from "../tools/define.ts";
import type { Searcher } from "./searcher.ts";
import { addShape, recallShape, searchShape } from "./tool-shapes.ts";

/** Who is calling, and for whom, comes from the run and never from the arguments. */
export function knowledgeTools(searcher: Searcher, memories: Memories): AnyTool[] {
  return [
    defineTool({
      ...searchShape,
      async run({ base: named, ...search }, context) {
        const bases = basesFor(named, context);
        const answers = await Promise.all(
          bases.map((base) => searcher.search(base, search, customerFor(context)).catch(ifMissing)),
        );

        // Bases that have not been made yet are done without, as those that cannot be reached are.
        const warning = answers.flatMap((answer) => answer.warning ?? []).join(" ") || undefined;
        if (answers.every(({ results }) => !results)) throw new Problem("unavailable", warning ?? "");

        const lists = answers.map(({ results = [] }, place) =>
          results.map((result, index) => ({ ...result, base: bases[place] ?? "", index })),
        );
        const ranked = best(
          fused(lists, ({ base, index }) => `${index} ${base}`),
          search.limit,
        );
        return {
          passages: ranked.map(({ base, source, citation, heading, text }) => ({
            base,
            source,
            citation,
            heading,
            text,
          })),
          warning,
        };
      },
    }),

    defineTool({
      ...recallShape,
      async run(asked, context) {
        const { subject, agent = "" } = context;
        const { memories: found } = await memories.recall({ ...asked, subject, agent }, customerFor(context));
        return found.map(({ id, at, kind, text, about }) => ({ id, at, kind, text, about }));
      },
    }),

    defineTool({
      ...addShape,
      async run({ text }, context) {
        const { subject, agent, run, key } = context;
        const { ids } = await memories.add([{ kind: "note", text, subject, agent, run }], key, customerFor(context));
        return { id: ids[0] ?? "" };
      },
      undo: (_input, { id }) => memories.takeBack(id),
    }),
  ];
}

function customerFor(context: ToolContext): Customer {
  const call = callOf(context);
  return customerOf(call, call.input.caps, context.signal);
}

/** A workflow's author names a base in the step. An agent has only those that it was granted. */
function basesFor(named: string | undefined, context: ToolContext): string[] {
  const granted = callOf(context).input.caller?.knowledge;

  if (!granted) {
    if (named === undefined) throw new Problem("invalid", 'Name the knowledge base to search in "base".');
    return [named];
  }

  if (granted.length === 0)
    throw new Problem("refused", 'This agent has no knowledge base. List its bases under "knowledge".');
  if (named === undefined || granted.includes(named)) return named === undefined ? granted : [named];
  throw new Problem("refused", `This agent has no knowledge base "${named}".${suggest(named, granted)}`);
}

function ifMissing(error: unknown): { results?: undefined; warning: string } {
  if (!isProblem(error, "not_found")) throw error;
  return { warning: error.message };
}
