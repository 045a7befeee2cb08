import { type Clock, sleep } from "../../infra/clock/port.ts";
import { defineTool, z } from "../../services/system/index.ts";
import type { AnyTool } from "../../services/tools/define.ts";
import { attemptOf } from "./attempts.ts";
import type { World } from "./world.ts";

export const UNSAFE_TOOLS = ["pay", "ship", "refund"];
/** A payment with this in its label is always turned down. */
export const BAD = "bad";

type Labelled = { label: string };

function unbound(): never {
  throw new Error("this tool belongs to no host");
}

function tool(name: string, options: object = {}): AnyTool {
  const input = z.object({ label: z.string() });
  return defineTool({ name, description: name, input, run: unbound, undo: unbound, ...options });
}

/** As the project declares them. */
export const TOOLS = [
  tool("look", { readOnly: true }),
  tool("flaky", { readOnly: true }),
  tool("hang", { readOnly: true }),
  tool("pay"),
  tool("ship", { check: unbound }),
  tool("refund", { approval: true }),
];

/** An undo is given the input of the call that it takes back. */
export function labelOf(run: string, { label }: Labelled) {
  return run.endsWith("-undo") ? `undo ${label}` : label;
}

/** The same tools, as one host runs them. A call takes time on both sides of its effect, and its label is its output. */
export function toolsOn(world: World, clock: Clock): AnyTool[] {
  const { random, executions, stumbled, journal } = world;

  async function execute(tool: string, label: string, context: object) {
    const after = journal.commits.length;

    await sleep(clock, random.below(400));
    if (label.includes(BAD)) throw new Error("simulated: turned down");
    if (tool === "flaky" && !stumbled.has(label) && stumbled.add(label)) throw new Error("simulated: not yet");
    if (tool === "hang") await new Promise(() => {});

    executions.push({ tool, label, after, ...attemptOf(context) });
    await sleep(clock, random.below(400));
    return label;
  }

  const check = ({ label }: Labelled) => executions.find((execution) => execution.label === label)?.label;

  return TOOLS.map((declared) => ({
    ...declared,
    run: ({ label }: Labelled, context: object) => execute(declared.name, label, context),
    undo: ({ label }: Labelled, _output: unknown, context: object) => execute(declared.name, `undo ${label}`, context),
    check: declared.check && check,
  }));
}
