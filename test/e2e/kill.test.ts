import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { openTroupe } from "../../services/system/troupe.ts";
import { cli } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { ANSWER, GOAL, goalModel, NOTES, SOURCES } from "../support/goal-model.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { typesIn } from "../support/troupe.ts";

const PRELOAD = new URL("../support/kill-at.mjs", import.meta.url).href;
/** `KILL=before` sweeps the other side of each write, when its effects have happened and are not recorded. */
const SIDE = process.env.KILL ?? "after";
/** Each kill costs two starts of the command, so only a soak stops at every write. */
const STRIDE = process.env.KILL ? 1 : 3;
const CHARGE = "sh charge.sh";
const START = ["run", GOAL, "--id", "r", "--allow", CHARGE, "--json"];

/** Planning, the debate, three steps, the answer and the lessons. */
const MODEL_CALLS = 17;
const TOOL_CALLS = 6;

async function countIn(dir: string, type: string) {
  const troupe = await openTroupe({ dir, drives: "none", skipsDefinitions: true, env: {} });
  const types = await typesIn(troupe).finally(() => troupe.close());
  return types.filter((other) => other === type).length;
}

/** Kills a run at one point and resumes it. Undefined if the run ended before that point. */
async function killAndResume(point: string) {
  const dir = folder({ ...SOURCES, "charge.sh": "printf x >> charges.txt" });
  const charges = () => (existsSync(join(dir, "charges.txt")) ? readFileSync(join(dir, "charges.txt")).length : 0);
  const [first, second] = await Promise.all([1, 2].map(() => startModelServer({ respond: goalModel(CHARGE) })));
  const on = ({ url }: typeof first) => ({ TROUPE_MODEL: "ollama/stand-in", OLLAMA_HOST: `${url}/openai` });

  try {
    const killed = await cli(dir, START, { ...on(first), KILL_AT: point, NODE_OPTIONS: `--import ${PRELOAD}` });
    if (killed.signal !== "SIGKILL") return void expect(killed.status, killed.stderr).toBe(0);

    const replies = await countIn(dir, "agent.replied");
    const hasStarted = (await countIn(dir, "orchestrator.started")) > 0;
    let resumed = await cli(dir, hasStarted ? ["resume", "r", "--json"] : START, on(second));

    const answer = resumed.status === 3 && (charges() > 0 ? "--done=charged" : "--retry");
    if (answer) {
      expect(resumed.json().waiting, point).toMatchObject([{ kind: "unknown", input: { command: CHARGE } }]);
      resumed = await cli(dir, ["resolve", "r", answer, "--json"], on(second));
    }

    expect(resumed.json(), `${point}\n${resumed.stderr}`).toMatchObject({ status: "completed", output: ANSWER });
    expect(readFileSync(join(dir, "NOTES.md"), "utf8"), point).toBe(NOTES);
    expect(charges(), point).toBe(1);
    expect([second.requests.length, second.rejections], point).toEqual([MODEL_CALLS - replies, []]);
    expect(await countIn(dir, "agent.tool.completed"), point).toBe(TOOL_CALLS);
    return answer || "resumed";
  } finally {
    await Promise.all([first.close(), second.close()]);
  }
}

it(`survives SIGKILL ${SIDE} the writes of an orchestrated run`, { timeout: 900_000 }, async () => {
  const outcomes: string[] = [];
  let writes = 0;

  async function sweep() {
    for (;;) {
      writes += STRIDE;
      const outcome = await killAndResume(`${SIDE}:${writes}`);
      if (!outcome) return;
      outcomes.push(outcome);
    }
  }
  await Promise.all([sweep(), sweep()]);

  const unknown = outcomes.filter((outcome) => outcome !== "resumed");
  console.log(`${outcomes.length} kills, of which ${unknown.length} left an unknown outcome`);
  expect(outcomes.length).toBeGreaterThan((MODEL_CALLS * 2) / STRIDE);
});

// Parallel steps fall into writes a little differently each time, so the sweep may miss this moment.
it("does not charge again when the kill comes between the charge and its record", async () => {
  const dir = folder({
    "troupe.yaml": { sandbox: "off" },
    "charge.sh": "printf x >> charges.txt; kill -9 $1",
    "workflows/pay.yaml": { steps: { pay: { tool: "shell", with: { command: "sh charge.sh $PPID" } } } },
  });

  await cli(dir, ["run", "--workflow", "pay", "--id", "r"]);
  expect((await cli(dir, ["approve", "r"])).signal).toBe("SIGKILL");

  expect((await cli(dir, ["resolve", "r", "--retry"])).stderr).toContain("troupe resume r");
  expect(await cli(dir, ["resume"])).toMatchObject({ status: 3, stderr: expect.stringContaining("troupe resolve r") });
  expect((await cli(dir, ["resolve", "r", "--done", '{"paid": 10}', "--json"])).json().output).toEqual({
    pay: { paid: 10 },
  });
  expect(readFileSync(join(dir, "charges.txt"), "utf8")).toBe("x");
});
