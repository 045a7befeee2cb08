import { expect } from "vitest";
import type { Troupe } from "../../services/system/troupe.ts";
import { type Files, project } from "../support/folder.ts";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { open, tool } from "../support/troupe.ts";

/** One word, so that the search index holds it whole. */
export const PLANTED = "zebra4711quartz";
export const KEPT = "heron0815basalt";
export const KEY = "sk-ant-planted-provider-key";

const YES = { json: { approve: true, severity: "none", confidence: "high", reason: "Fine." } };

export const FILES = {
  "troupe.yaml": { cache: "1h", embedding: "script/test" },
  "agents/clerk.yaml": { instructions: "File it.", tools: ["echo", "write_file", "memory_add"] },
  "agents/plain.yaml": { instructions: "Answer." },
};

/** It repeats its input at the size of a blob, and leaks the provider's key. */
export const echo = tool("echo", { run: ({ text }) => `${`${text} `.repeat(400)}${KEY}`, undo: () => {} });

/** Every role repeats the word that its task holds. */
export const respond: Respond = (request, signal) => {
  const word = new RegExp(`${PLANTED}|${KEPT}`).exec(taskOf(request))?.[0];
  const plan = { json: { summary: word, steps: [{ id: "look", task: `Look at ${word}.`, tools: ["read_file"] }] } };

  const roles: Record<string, Respond> = {
    planner: () => plan,
    security: () => YES,
    learner: () => ({ json: { lessons: [`Mind ${word}.`] } }),
    clerk: inTurn(
      { calls: [["echo", { text: word }]] },
      { calls: [["write_file", { path: `${word}.txt`, content: word }]] },
      { calls: [["memory_add", { text: `Filed ${word}.` }]] },
      `Filed ${word}.`,
    ),
  };
  return roles[request.agent]?.(request, signal) ?? `It is ${word}.`;
};

export async function stage(files: Files = {}, options: Parameters<typeof open>[1] = {}) {
  const dir = options.dir ?? project({ ...FILES, ...files });
  const env = { TROUPE_MODEL: "script/test", ANTHROPIC_API_KEY: KEY };
  const system = await open(dir, { env, model: respond, plugins: [echo], ...options });

  return { ...system, dir, data: `${dir}/.troupe` };
}

export async function complete(troupe: Troupe, start: Parameters<Troupe["start"]>[0]) {
  const run = await troupe.start(start);
  expect(await run.result()).toMatchObject({ status: "completed" });
  return run;
}
