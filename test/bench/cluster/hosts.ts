import type { PostgresServer } from "../../support/servers/postgres.ts";
import { seconds } from "../figures.ts";
import { scoped, stage } from "./stage.ts";

const [RUNS, CAPACITY] = [120, 10];
const TASK = { agent: "a", task: "Go." };

/** Two turns of a scripted model. */
function filesFor(delay: string) {
  return {
    "troupe.yaml": "model: script/script.yaml",
    "script.yaml": {
      replies: [
        {
          turns: [
            { delay, calls: [{ tool: "list_files" }] },
            { delay, text: "Done." },
          ],
        },
      ],
    },
    "agents/a.yaml": { instructions: "Look.", tools: ["list_files"] },
  };
}

/** Seconds for agent hosts of a fixed capacity to finish all the runs. */
export function scaling(postgres: PostgresServer, hosts: number) {
  return scoped(async (onFinished) => {
    const { host, send, next } = await stage(postgres, filesFor("500ms"), onFinished);
    const agents = Array.from({ length: hosts }, () => host("--actors", "agent", "--capacity", `${CAPACITY}`));
    await Promise.all([host("--actors", "provider,tools"), ...agents]);

    function finish(id: string) {
      const ending = next(id, "agent.completed");
      send("agent.start", id, TASK);
      return ending;
    }

    await finish("first");
    return seconds(() => Promise.all(Array.from({ length: RUNS }, (_, n) => finish(`r${n}`))));
  });
}

/** Seconds from the fault until another host has started again the call that the first was running. */
export function takeover(postgres: PostgresServer, fault: "kill" | "freeze") {
  const files = {
    "workflows/w.yaml": { steps: { a: { tool: "stall" } } },
    "plugins/stall.js": `
      import { existsSync, writeFileSync } from "node:fs";
      import { defineTool, z } from "troupe";

      const stall = () => existsSync("begun") || new Promise(() => writeFileSync("begun", ""));
      export default defineTool({ name: "stall", description: "Stalls once", repeat: "safe", input: z.object({}), run: stall });`,
  };

  return scoped(async (onFinished) => {
    const { host, send, next } = await stage(postgres, files, onFinished);
    const first = await host();
    const [begun, ending] = [next("r", "workflow.step.started"), next("r", "workflow.completed")];

    send("workflow.start", "r", { workflow: "w" });
    await begun;
    await host();

    first[fault]();
    return seconds(() => ending);
  });
}
