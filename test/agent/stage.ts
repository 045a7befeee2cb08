import type { ModelRequest } from "../../commands/model.ts";
import type { Tool } from "../../services/tools/define.ts";
import { type Files, project } from "../support/folder.ts";
import type { Respond } from "../support/scripted-model.ts";
import { open, tool } from "../support/troupe.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

interface Options {
  settings?: object;
  agent?: object;
  files?: Files;
  tools?: Tool[];
}

/** One agent, "a", with a scripted model behind every `script/` name. `restart` crashes the process and opens another. */
export async function stage(
  model: Respond,
  { settings, agent, files, tools = [tool("look", { readOnly: true })] }: Options = {},
) {
  const dir = project({
    "troupe.yaml": { model: ["script/one"], ...settings },
    "agents/a.yaml": { instructions: "Work.", tools: tools.map(({ name }) => name), ...agent },
    ...files,
  });
  const clock = new VirtualClock();
  const asked: (ModelRequest & { at: number })[] = [];

  const respond: Respond = (request, signal) => {
    asked.push({ ...request, at: clock.elapsed });
    return model(request, signal);
  };
  const join = () => open(dir, { model: respond, plugins: tools, env: {}, adapters: { clock } });
  let system = await join();

  return {
    dir,
    clock,
    asked,
    join,
    models: () => asked.map((request) => request.model.replace("script/", "")),
    troupe: () => system.troupe,
    log: () => system.log,
    start: (options = {}) => system.troupe.start({ agent: "a", task: "Go.", ...options }),

    async finish(options = {}) {
      const run = await system.troupe.start({ agent: "a", task: "Go.", ...options });
      return { run, ...(await clock.until(run.result())) };
    },

    async restart() {
      await system.crash();
      system = await join();
      return system.troupe;
    },
  };
}

export const hanging: Respond = (_request, signal) =>
  new Promise((resolve) =>
    signal.addEventListener("abort", () => resolve({ error: { code: "cancelled", message: "Aborted" } })),
  );
