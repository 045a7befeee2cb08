// A call of one tool, as a workflow. Its arguments are the workflow's input, so that none is taken for a template.
import { Problem } from "../../commands/problem.ts";
import { toolsetOf } from "../../commands/tool.ts";
import type { Json, JsonObject } from "../../events/json.ts";
import type { Project } from "../project/project.ts";
import type { ProjectWorkflow } from "../project/workflows.ts";

const PREFIX = "tool:";

export function loneCallOf(tool: string, given: JsonObject): { workflow: string; input: Json } {
  return { workflow: PREFIX + tool, input: { arguments: Object.entries(given) } };
}

/** One of the project's, or else a lone call. */
export function workflowNamed(name: string, input: Json, { workflows, tools }: Project): ProjectWorkflow {
  const given = (input as { arguments?: [string, Json][] } | null)?.arguments;
  if (workflows.has(name) || !name.startsWith(PREFIX) || !Array.isArray(given)) return workflows.get(name);

  const tool = name.slice(PREFIX.length);
  if (toolsetOf(tool) === tool) throw new Problem("invalid", `Name one tool of ${tool}, as ${tool}.NAME.`);

  const fields = given.map(([field], index) => [field, `{{ input.arguments[${index}][1] }}`]);
  return {
    name,
    isPlan: false,
    concurrency: 1,
    onFailure: "stop",
    steps: [{ id: "call", needs: [], tool, with: Object.fromEntries(fields) }],
    output: "{{ steps.call.output }}",
    tools: [tools.get(tool)],
    agents: [],
  };
}
