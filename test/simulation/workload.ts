import type { Command } from "../../commands/command.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import { defineTool, z } from "../../services/system/index.ts";
import { counter, errand } from "../support/actors.ts";
import { type Respond, taskOf, turnOf } from "../support/scripted-model.ts";
import type { Random } from "./random.ts";
import type { World } from "./world.ts";

const call = (tool: string, name: string, ...needs: string[]) => ({
  tool,
  needs,
  with: { label: `{{ input.run }} ${name}` },
});

/** A call's worst case is $1.60, so one that is lost brings a run to its cap. */
export const DOLLARS_A_TOKEN = 0.0001;

export const [BATCH, CHAT, TRIP] = ["batch", "chat", "trip"];
export const ITEMS = ["x", "y"];
/** What the user tells the conversation, whether or not it has paused. */
export const NOTES = ["note-1", "note-2", "note-3"];
export const GOODBYE = "Goodbye";

const TICK_SECONDS = ["05", "07", "14"];
export const TICKS = TICK_SECONDS.map((second) => ({
  run: `tick-20300101T0000${second}Z`,
  at: `2030-01-01T00:00:${second}.000Z`,
}));

export const FILES = {
  "troupe.yaml": {
    models: { "script/*": { price: { input: 0, output: DOLLARS_A_TOKEN * 1e6 } } },
    limits: { cost: 2 },
  },
  "agents/clerk.yaml": { instructions: "Work.", tools: ["look", "pay", "refund"] },
  "agents/lead.yaml": { instructions: "Lead.", agents: ["clerk"] },
  "workflows/tick.yaml": { schedule: `${TICK_SECONDS.join()} 0 0 1 1 * 2030`, steps: { nap: { sleep: "1ms" } } },
  "workflows/trip.yaml": { steps: { a: call("pay", "a"), b: call("ship", "b", "a"), c: call("pay", "c") } },
  "workflows/item.yaml": { steps: { pay: call("pay", "{{ input.item }}") }, output: "{{ steps.pay.output }}" },
  "workflows/batch.yaml": {
    steps: {
      nap: { sleep: "1500ms" },
      poll: { ...call("flaky", "poll"), retry: 2 },
      ask: { approval: "Go on?" },
      each: {
        workflow: "item",
        needs: ["nap", "poll", "ask"],
        for_each: ITEMS,
        with: { run: "{{ input.run }}", item: "{{ item }}" },
      },
    },
    output: "{{ steps.each.output }}",
  },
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

export const UNSAFE_TOOLS = ["pay", "ship", "refund"];
export const ADDITIONS = 6;

const workflow = (name: string, run: string) => ({ type: "workflow.start", data: { workflow: name, input: { run } } });

const STARTS: Record<string, Omit<Command, "to">> = {
  goal: { type: "orchestrator.start", data: { goal: "Serve" } },
  "order-1": workflow("order", "order-1"),
  "order-2": workflow("order", "order-2"),
  task: { type: "agent.start", data: { agent: "clerk", task: "Serve task" } },
  team: { type: "agent.start", data: { agent: "lead", task: "Hand it on" } },
  [BATCH]: workflow("batch", BATCH),
  [TRIP]: workflow("trip", TRIP),
  [CHAT]: { type: "conversation.start", data: { agent: "clerk", message: "Serve chat" } },
};
const RUNS_A_SEED = 4;

/** All of them at once would make every seed twice as slow. */
export function chooseRuns(random: Random) {
  const left = Object.keys(STARTS);
  return Array.from({ length: RUNS_A_SEED }, () => left.splice(random.below(left.length), 1)[0]);
}

export function commandsFor(runs: string[]): Command[] {
  return [
    ...runs.map((to) => ({ ...STARTS[to], to })),
    { type: "errand.start", to: "alarm", data: { wait: 4000 } },
    { type: "errand.start", to: "postman", data: {} },
    ...Array.from({ length: ADDITIONS - 1 }, () => ({ type: "counter.add", to: "c", data: { by: 1 } })),
  ].map((command, index) => ({ ...command, id: `command-${index}` }));
}

/** An undo is given the input of the call that it takes back. */
export function labelOf(run: string, { label }: { label: string }) {
  return run.endsWith("-undo") ? `undo ${label}` : label;
}

const alarmOrPostman = errand(({ wait }, at) =>
  wait
    ? { type: "timer", at: at + wait }
    : { type: "send", command: { type: "counter.add", to: "c", data: { by: 1 } } },
);

export function pluginsFor(world: World, clock: Clock) {
  const pause = () => sleep(clock, world.random.below(400));

  async function execute(tool: string, label: string, key: string) {
    await pause();
    world.executions.push({ tool, label, key });
    await pause();
    return label;
  }

  function stumbleOnce({ label }: { label: string }, { key }: { key: string }) {
    if (world.stumbled.has(label)) return execute("flaky", label, key);

    world.stumbled.add(label);
    throw new Error("simulated: not yet");
  }

  const tool = (name: string, options: object) =>
    defineTool({
      name,
      description: name,
      input: z.object({ label: z.string() }),
      run: ({ label }, { key }) => execute(name, label, key),
      undo: ({ label }, _output, { key }) => execute(name, `undo ${label}`, key),
      ...options,
    });

  const check = ({ label }: { label: string }) =>
    world.executions.find((execution) => execution.label === label)?.label;
  return [
    tool("look", { readOnly: true }),
    tool("flaky", { readOnly: true, run: stumbleOnce }),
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
    if (task.startsWith("Decide where")) {
      return { json: { reason: "Plain.", next: task.includes(GOODBYE) ? "summary" : "coder" } };
    }
    if (task.startsWith("Hand") && turnOf(request) === 0) return { calls: [["clerk", { task: "Serve team" }]] };
    if (request.output) return { json: { approve: true, severity: "none", confidence: "high", reason: "Sound." } };

    const whom = /^Serve (\S+)/.exec(task)?.[1];
    if (!whom || turnOf(request) > 0) return "Served.";
    return { calls: request.tools.map(({ name }) => [name, { label: `${whom} ${name}` }]) };
  };
}
