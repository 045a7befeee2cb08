import type { Command } from "../../commands/command.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import { defineTool, z } from "../../services/system/index.ts";
import { counter, errand } from "../support/actors.ts";
import { type Respond, taskOf, turnOf } from "../support/scripted-model.ts";
import type { World } from "./world.ts";

const call = (tool: string, name: string, ...needs: string[]) => ({
  tool,
  needs,
  with: { label: `{{ input.run }} ${name}` },
});

/** A call's worst case is $1.60, so one that is lost brings a run to its cap. */
export const DOLLARS_A_TOKEN = 0.0001;

export const FILES = {
  "troupe.yaml": {
    models: { "script/*": { price: { input: 0, output: DOLLARS_A_TOKEN * 1e6 } } },
    limits: { cost: 2 },
  },
  "agents/clerk.yaml": { instructions: "Work.", tools: ["look", "pay", "refund"] },
  "workflows/order.yaml": {
    steps: {
      a: call("look", "a"),
      b: call("pay", "b", "a"),
      c: call("ship", "c", "a"),
      d: call("refund", "d"),
      e: { agent: "clerk", task: "Serve {{ input.run }}-e", needs: ["b"] },
      f: call("look", "f", "c", "d", "e"),
    },
  },
};

export const RUNS = ["goal", "order-1", "order-2", "task"];
export const UNSAFE_TOOLS = ["pay", "ship", "refund"];
export const ADDITIONS = 6;

export const COMMANDS: Command[] = [
  { type: "orchestrator.start", to: "goal", data: { goal: "Serve" } },
  { type: "workflow.start", to: "order-1", data: { workflow: "order", input: { run: "order-1" } } },
  { type: "workflow.start", to: "order-2", data: { workflow: "order", input: { run: "order-2" } } },
  { type: "agent.start", to: "task", data: { agent: "clerk", task: "Serve task" } },
  { type: "errand.start", to: "alarm", data: { wait: 4000 } },
  { type: "errand.start", to: "postman", data: {} },
  ...Array.from({ length: ADDITIONS - 1 }, () => ({ type: "counter.add", to: "c", data: { by: 1 } })),
].map((command, index) => ({ ...command, id: `command-${index}` }));

const alarmOrPostman = errand(({ wait }, at) =>
  wait
    ? { type: "timer", at: at + wait }
    : { type: "send", command: { type: "counter.add", to: "c", data: { by: 1 } } },
);

export function pluginsFor(world: World, clock: Clock) {
  const pause = () => sleep(clock, world.random.below(400));

  const tool = (name: string, options: object) =>
    defineTool({
      name,
      description: name,
      input: z.object({ label: z.string() }),
      async run({ label }, { key }) {
        await pause();
        world.executions.push({ tool: name, label, key });
        await pause();
        return label;
      },
      ...options,
    });

  const check = ({ label }: { label: string }) =>
    world.executions.find((execution) => execution.label === label)?.label;
  return [
    tool("look", { readOnly: true }),
    tool("pay", {}),
    tool("ship", { check }),
    tool("refund", { approval: true }),
    counter,
    alarmOrPostman,
  ];
}

export function modelFor(world: World, clock: Clock): Respond {
  const steps = ["x", "y"].map((id) => ({ id, task: `Serve goal-${id}`, tools: ["look", "pay", "refund"] }));
  const failures = new Set<string>();

  return async (request) => {
    const task = taskOf(request);
    world.allowedTokens += request.maxTokens;
    await sleep(clock, world.random.below(200));

    if (!failures.has(task) && world.fault(0.05)) {
      failures.add(task);
      return { error: { code: "overload", message: "simulated" } };
    }

    if (/^(Plan|Propose)/.test(task)) return { json: { summary: "Serve both.", steps } };
    if (request.output) return { json: { approve: true, severity: "none", confidence: "high", reason: "Sound." } };

    const whom = /^Serve (\S+)/.exec(task)?.[1];
    if (!whom || turnOf(request) > 0) return "Served.";
    return { calls: request.tools.map(({ name }) => [name, { label: `${whom} ${name}` }]) };
  };
}
