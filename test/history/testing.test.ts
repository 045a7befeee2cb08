// What users import from "troupe/testing".
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { callTool } from "../../services/system/index.ts";
import { createTestTroupe, given, inTurn, scriptedModel, VirtualClock } from "../../services/system/testing.ts";
import { counter, errand } from "../support/actors.ts";
import { project } from "../support/folder.ts";
import { seen, tool } from "../support/troupe.ts";

describe("given, when and then", () => {
  const five = given(counter, [{ type: "counter.added", data: { by: 5 } }]);
  const add = (by: number) => ({ type: "counter.add", data: { by } });

  it("hold for what an actor does, and throw for what it does not", () => {
    const taken = five.when(add(-5)).thenEvents([{ type: "counter.added", data: { by: -5 } }]);
    expect(taken.state.context).toEqual({ total: 0 });
    expect(() => taken.thenEvents([])).toThrow();
    expect(() => taken.thenRefused()).toThrow("It was not refused");

    const refused = five.when(add(-6)).thenRefused(/below zero/);
    expect(() => refused.thenRefused("too high")).toThrow("Its reason is: The total cannot go below zero.");
    expect(() => refused.thenEvents([])).toThrow("It was refused");
  });

  it("check events against their schemas", () => {
    five.when(add(0.5)).thenRefused('event "counter.added"');
    expect(() => given(counter, [{ type: "counter.aded" }])).toThrow(/"counter.aded" is not among/);
  });

  it("follow an effect to its result", () => {
    const busy = given(errand(() => callTool("pay", {})))
      .when({ type: "errand.start" })
      .thenEffects(["job"]);

    busy.whenSettled("job", { status: "done", value: 1 }).thenState("done").thenEffects([]);
    expect(() => busy.thenState("done")).toThrow();
    expect(() => busy.whenSettled("jbo")).toThrow('No effect "jbo" is open');
  });
});

it("a test troupe scripts every model, lets a month pass at once, and leaves the folder's log and servers alone", async () => {
  const dir = project({
    ".env": "TROUPE_STORE=postgres://127.0.0.1:1/none",
    "agents/clerk.yaml": { instructions: "Pay.", model: "anthropic/claude-sonnet-4-5", tools: ["pay"] },
    "workflows/w.yaml": { steps: { wait: { sleep: "30d" }, pay: { agent: "clerk", needs: ["wait"], task: "Go." } } },
  });
  const [model, clock] = [scriptedModel(inTurn({ calls: [["pay"]] }, "Paid.")), new VirtualClock()];

  const troupe = await createTestTroupe({ dir, model, clock, plugins: [tool("pay")] });
  onTestFinished(() => troupe.close());

  const run = await troupe.start({ workflow: "w" });
  await seen(run, "workflow.step.paused");
  expect(model.requests).toEqual([]);

  await clock.jump(30 * 24 * 3600 * 1000);
  expect(await clock.until(run.result())).toMatchObject({ status: "completed" });
  expect((await seen(run, "agent.replied")).data.model).toBe("script/test");
  expect(model.requests).toHaveLength(2);
  expect(existsSync(join(dir, ".troupe/log.db"))).toBe(false);
});
