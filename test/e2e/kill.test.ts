import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createTroupe } from "../../services/system/index.ts";
import { cli } from "../support/cli.ts";
import { project } from "../support/folder.ts";
import { ANSWER, GOAL, goalModel, NOTES, SOURCES } from "../support/goal-model.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { history } from "../support/troupe.ts";

const PRELOAD = new URL("../support/kill-at.mjs", import.meta.url).href;
/** Planning, the debate, three steps and the answer. */
const MODEL_CALLS = 16;

const PLUGIN = `
import { appendFileSync } from "node:fs";
import { defineTool, z } from "troupe";

export default defineTool({
  name: "charge",
  description: "Takes money",
  input: z.object({}),
  run: () => (appendFileSync("charges.txt", "x"), "charged"),
});`;

async function recordedIn(dir: string) {
  const troupe = await createTroupe({ dir, drives: "none", env: {} });
  const events = await history(troupe);
  await troupe.close();

  const count = (type: string) => events.filter((event) => event.type === type).length;
  return { count, hasStarted: count("orchestrator.started") > 0 };
}

/** Kills a run at one point and resumes it. Undefined if the run ended before that point. */
async function killAndResume(point: string) {
  const dir = project({ ...SOURCES, "plugins/charge.mjs": PLUGIN });
  const charges = () =>
    existsSync(join(dir, "charges.txt")) ? readFileSync(join(dir, "charges.txt")).length : 0;
  const [before, after] = await Promise.all(
    [1, 2].map(() => startModelServer({ respond: goalModel("charge") })),
  );
  const start = ["run", GOAL, "--id", "r", "--json"];

  try {
    const killed = await cli(dir, start, {
      ...before.env("openai"),
      KILL_AT: point,
      NODE_OPTIONS: `--import ${PRELOAD}`,
    });
    if (killed.signal !== "SIGKILL") return expect(killed.status, killed.stderr).toBe(0);

    const recorded = await recordedIn(dir);
    let resumed = await cli(
      dir,
      recorded.hasStarted ? ["resume", "r", "--json"] : start,
      after.env("openai"),
    );
    const wasUnknown = resumed.status === 3;

    if (wasUnknown) {
      expect(resumed.json().waiting, point).toMatchObject([{ kind: "unknown", tool: "charge" }]);
      const answer = charges() > 0 ? ["--done", "charged"] : ["--retry"];
      resumed = await cli(dir, ["resolve", "r", ...answer, "--json"], after.env("openai"));
    }

    expect(resumed.json(), point).toMatchObject({ status: "completed", output: ANSWER });
    expect(readFileSync(join(dir, "NOTES.md"), "utf8"), point).toBe(NOTES);
    expect(charges(), point).toBe(1);
    expect(after.requests.length, point).toBe(MODEL_CALLS - recorded.count("agent.replied"));
    expect(after.rejections, point).toEqual([]);
    expect((await recordedIn(dir)).count("agent.tool.completed"), point).toBe(6);
    return wasUnknown ? "unknown" : "resumed";
  } finally {
    await Promise.all([before.close(), after.close()]);
  }
}

it("survives SIGKILL before and after each write of an orchestrated run", { timeout: 900_000 }, async () => {
  const sweeps = ["before", "after"].map(async (side) => {
    const outcomes: string[] = [];

    for (
      let outcome = await killAndResume(`${side}:1`);
      outcome;
      outcome = await killAndResume(`${side}:${outcomes.length + 1}`)
    ) {
      outcomes.push(outcome);
    }
    return outcomes;
  });

  for (const outcomes of await Promise.all(sweeps)) {
    console.log(
      `${outcomes.length} kills, of which ${outcomes.filter((outcome) => outcome === "unknown").length} left an unknown outcome`,
    );
    expect(outcomes.length).toBeGreaterThan(MODEL_CALLS * 2);
    expect(outcomes).toContain("unknown");
  }
});
