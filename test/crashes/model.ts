// Each reply depends on its request alone, so a call that is made again after a crash gets the same one.
import type { ModelRequest } from "../../commands/model.ts";
import { type Say, taskOf } from "../support/scripted-model.ts";

/** By the name that an agent's instructions begin with. */
export type Roles = Record<string, (request: ModelRequest) => Say>;

export const REFUSAL: Say = { text: "No.", stop: "refused" };
export const ASSENT: Say = { json: { approve: true, severity: "none", confidence: "high", reason: "Sound." } };

export const agent = (role: string, more: object = {}) => ({ instructions: `You are the ${role}.`, ...more });
export const calls = (tool: string, label: string): Say => ({ calls: [[tool, { label }]] });

export function roleOf({ instructions }: ModelRequest) {
  return /You are (?:the |a )?(\w+)/.exec(instructions)?.[1] ?? "";
}

/** What the user has said since the task. */
export function heardIn({ messages }: ModelRequest) {
  return messages.slice(1).flatMap((message) => (message.role === "user" ? message.text : []));
}

export function resultsIn({ messages }: ModelRequest) {
  return messages.flatMap((message) => (message.role === "tool" ? message.results.map(({ output }) => output) : []));
}

/** Makes its calls, a reply at a time, and then repeats all that it has learned and been told. */
export function worker(...replies: Say[]): Roles[string] {
  return (request) =>
    replies[request.messages.filter(({ role }) => role === "tool").length] ??
    [...resultsIn(request), ...heardIn(request)].join(", ");
}

/** Troupe's own agents, which agree on a plan of one step. */
export function planners(tools: string[]): Roles {
  const plan: Say = { json: { summary: "One step.", steps: [{ id: "only", task: "Do it.", tools }] } };

  return {
    Planner: () => plan,
    Solution: (request) => (taskOf(request).startsWith("Propose") ? plan : ASSENT),
    Critic: () => ASSENT,
    Security: () => ASSENT,
    Learner: () => ({ json: { lessons: ["One step is enough."] } }),
    Reporter: (request) => [/"only": "(.*)"/.exec(taskOf(request))?.[1], ...heardIn(request)].join(" | "),
  };
}
