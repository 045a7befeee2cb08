// The tools that a project comes to.
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { Search, type SearchResult } from "../../commands/knowledge.ts";
import type { KnowledgeBase } from "../knowledge/handle.ts";
import type { Project } from "../project/project.ts";
import type { ProjectWorkflow } from "../project/workflows.ts";
import type { ProjectAgent } from "../prompts/prompt.ts";
import { GOAL, toolName } from "./names.ts";
import { type Offer, offerOf, resultOf } from "./offer.ts";
import type { Runner } from "./runner.ts";

const STARTS = "Each call starts a run, and gives its id, status and output.";

const Words = z.string().trim().min(1, "must not be empty");
const RunId = z.string().max(200).describe("The id that the call which started it gave.");

/** Those that start a run. */
export function startOffers({ agents, workflows }: Project, runner: Runner): Offer[] {
  return [
    ...agents.all.map((agent) => agentOffer(agent, runner)),
    ...workflows.all.map((workflow) => workflowOffer(workflow, runner)),
    offerOf(
      {
        name: GOAL,
        description: `Has a team of agents plan a goal and carry it out in the project's folder. ${STARTS}`,
        input: z.strictObject({ goal: Words.describe("What is to be achieved, with all that they need to know.") }),
      },
      (input, visit) => runner.start(input, visit),
    ),
  ];
}

/** Those that follow a run up. */
export function runOffers(runner: Runner): Offer[] {
  const wait = z.boolean().default(true).describe("Wait a while for it to end, or to need a person.");

  return [
    offerOf(
      {
        name: "run_status",
        description: "Gives a run's status, its output, and what it waits for. Waiting takes up an interrupted run.",
        input: z.strictObject({ id: RunId, wait }),
        annotations: { idempotentHint: true },
      },
      (input, visit) => runner.status(input.id, input.wait, visit),
    ),
    offerOf(
      {
        name: "run_cancel",
        description: "Stops a run. What it has done stays done.",
        input: z.strictObject({ id: RunId }),
        annotations: { idempotentHint: true },
      },
      (input, visit) => runner.cancel(input.id, visit),
    ),
  ];
}

export function searchOffer(base: KnowledgeBase): Offer {
  const tool = {
    name: toolName("search", base.name),
    description: `Searches the knowledge base "${base.name}", and gives passages with their sources, best first.`,
    input: z.strictObject({ query: Search.shape.query, limit: z.int().min(1).max(50).default(10) }),
    annotations: { readOnlyHint: true },
  };

  return offerOf(tool, async ({ query, limit }, { signal }) => {
    const results: Pick<SearchResult, "source" | "citation" | "text" | "score">[] = [];
    const warnings: string[] = [];

    for await (const found of base.search(query, { limit, signal, onWarning: (text) => warnings.push(text) })) {
      results.push({ source: found.source, citation: found.citation, text: found.text, score: found.score });
    }
    return resultOf({ results, warning: warnings[0] });
  });
}

function agentOffer({ name, description }: ProjectAgent, runner: Runner): Offer {
  const tool = {
    name: toolName("agent", name),
    description: `${description ?? `Gives a task to the agent "${name}".`}\n${STARTS}`,
    input: z.strictObject({ task: Words.describe("What to do, with all that the agent needs to know.") }),
  };

  return offerOf(tool, ({ task }, visit) => runner.start({ agent: name, task }, visit));
}

/** Its input is checked by the start, as for any run. */
function workflowOffer({ name, description, input }: ProjectWorkflow, runner: Runner): Offer {
  return {
    tool: {
      name: toolName("workflow", name),
      description: `${description ?? `Runs the workflow "${name}".`}\n${STARTS}`,
      inputSchema: { properties: {}, ...input, type: "object" } as Tool["inputSchema"],
    },
    call: (given, visit) => runner.start({ workflow: name, input: given }, visit),
  };
}
