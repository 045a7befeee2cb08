import { vi } from "vitest";
import type { Definition } from "../../services/project/plugins/plugins.ts";
import { type Files, project } from "../support/folder.ts";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { history, open, tool } from "../support/troupe.ts";

const YES = { json: { approve: true, severity: "none", confidence: "high", reason: "Fine." } };
const PLAN = {
  json: {
    summary: "Look, and pay.",
    steps: [
      { id: "look", task: "Look it up.", tools: ["look"] },
      { id: "pay", task: "Pay it.", agent: "clerk", tools: ["pay"] },
    ],
  },
};

export const FILES = {
  "agents/clerk.yaml": { prompt: "clerk", tools: ["pay"] },
  "prompts/clerk.md": "You are a careful clerk.\n",
  "workflows/w.yaml": {
    steps: {
      look: { tool: "look", with: { order: "{{ input.order }}" } },
      pay: { tool: "pay", needs: ["look"], with: { cents: 900 } },
      tell: { agent: "clerk", needs: ["pay"], task: "Tell them: {{ steps.look.output }}" },
    },
  },
};

const ROLES: Record<string, Respond> = {
  planner: () => PLAN,
  solution: (request) => (taskOf(request).includes("Vote on") ? YES : PLAN),
  critic: () => YES,
  security: () => YES,
  worker: inTurn({ calls: [["look", { order: "9" }]] }, "Found."),
  clerk: inTurn({ calls: [["pay", { cents: 5 }]] }, "Paid."),
  reporter: () => "All done.",
  learner: () => ({ json: { lessons: ["Pay promptly."] } }),
};

export const STARTS = {
  agent: { agent: "clerk", task: "Pay ann@example.com." },
  workflow: { workflow: "w", input: { order: "9" } },
  goal: { goal: "Refund order 9" },
};

export async function stage(
  files: Files = {},
  cast: Record<string, Respond> = {},
  dir = project({ ...FILES, ...files }),
  more: Definition[] = [],
) {
  const pay = vi.fn(() => "receipt");
  const plugins = [
    tool("look", { readOnly: true, run: () => "It is lost." }),
    tool("pay", { run: pay, undo: () => {} }),
    ...more,
  ];

  const model: Respond = (request, signal) => ({ ...ROLES, ...cast })[request.agent](request, signal);
  const system = await open(dir, { plugins, model });
  return { ...system, dir, pay };
}

/** A finished run "r". */
export async function recorded(kind: keyof typeof STARTS, ...given: Parameters<typeof stage>) {
  const system = await stage(...given);
  const run = await system.troupe.start({ id: "r", ...STARTS[kind] });
  const summary = await run.result();

  const events = await history(run);
  const numberOf = (type: string, stream = "r") =>
    events.findIndex((event) => event.type === type && event.stream === stream) + 1;

  return { ...system, run, summary, events, numberOf };
}
