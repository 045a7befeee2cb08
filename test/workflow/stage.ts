import type { Tool } from "../../services/tools/define.ts";
import { type Files, project } from "../support/folder.ts";
import { type Respond, taskOf } from "../support/scripted-model.ts";
import { history, open, tool } from "../support/troupe.ts";

export const echo = tool("echo", { readOnly: true, run: ({ value }) => value });
export const broken = tool("broken", { readOnly: true, run: () => Promise.reject(new Error("It broke.")) });

export const say = (value: unknown, more: object = {}) => ({ tool: "echo", with: { value }, ...more });

interface Options {
  tools?: Tool[];
  input?: unknown;
  files?: Files;
  model?: Respond;
  sender?: string;
  env?: Record<string, string>;
}

/** Starts the workflow "w" as the run "r". The agent "parrot" answers with its task, unless there is a model. */
export async function stage(
  workflow: object,
  { tools = [], input = {}, files, model = taskOf, ...more }: Options = {},
) {
  const dir = project({ "workflows/w.yaml": workflow, "agents/parrot.yaml": { instructions: "Repeat." }, ...files });
  const plugins = [echo, broken, ...tools];
  const system = await open(dir, { plugins, model, ...more });
  const run = await system.troupe.start({ id: "r", workflow: "w", input });

  return {
    ...system,
    dir,
    run,
    finish: () => system.clock.until(run.result()),
    join: (options = {}) => open(dir, { plugins, model, adapters: { clock: system.clock }, ...options }),
    async dataOf(type: string) {
      return (await history(run)).filter((event) => event.type === type).map(({ data }) => data);
    },
  };
}

export async function outcome(...given: Parameters<typeof stage>) {
  return (await stage(...given)).finish();
}
