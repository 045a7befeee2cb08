import { describe, expect, it, vi } from "vitest";
import type { ModelRequest } from "../../commands/model.ts";
import { inTurn, type Respond, taskOf, turnOf } from "../support/scripted-model.ts";
import { heldTool, tool } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";
import { hanging, stage } from "./stage.ts";

const hand = (agent: string, task = "Help.") => [agent, { task }] as [string, object];
const resultsIn = ({ messages }: ModelRequest) => messages.findLast(({ role }) => role === "tool").results;
const by =
  (scripts: Record<string, Respond>): Respond =>
  (request, signal) =>
    scripts[request.agent](request, signal);

const helper = (fields = {}) => ({ "agents/helper.yaml": { instructions: "Help.", ...fields } });

describe("a sub-agent", () => {
  it("is offered as a tool, works beside the others, and answers as one", async () => {
    const model = by({ a: inTurn({ calls: [hand("helper", "One"), hand("helper", "Two")] }, "Done."), helper: taskOf });
    const { finish, asked } = await stage(model, { agent: { agents: "helper" }, files: helper() });
    const { run, usage } = await finish({ id: "r" });

    expect(asked[0].tools.map(({ name }) => name)).toEqual(["look", "helper"]);
    expect(resultsIn(asked[3]).map(({ output }) => output)).toEqual(["One", "Two"]);
    expect((await run.agentRuns()).map(({ id }) => id).sort()).toEqual(["r", "r/helper-1.1", "r/helper-1.2"]);
    expect(usage.input).toBe(40);
  });

  it("has only its own grants, and its parent has none of them", async () => {
    const pay = vi.fn();
    const model = by({
      a: inTurn({ calls: [["pay"], hand("stranger"), hand("helper")] }, "Done."),
      helper: inTurn({ calls: [["look"], hand("a")] }, "Done."),
    });
    const files = { ...helper({ tools: "pay" }), "agents/stranger.yaml": { instructions: "Hide." } };
    const tools = [tool("look"), tool("pay", { run: pay })];
    const { finish, asked } = await stage(model, { agent: { agents: "helper", tools: "look" }, files, tools });
    await finish();

    expect(resultsIn(asked[2]).map(({ failed }) => failed)).toEqual([true, true]);
    expect(resultsIn(asked[3]).map(({ failed }) => failed)).toEqual([true, true, false]);
    expect(pay).not.toHaveBeenCalled();
  });

  it("is bounded in depth and in width, even when an agent calls itself", async () => {
    const model: Respond = (request) =>
      turnOf(request) === 0 ? { calls: [hand("a"), hand("a"), hand("a")] } : "Done.";
    const { finish } = await stage(model, { agent: { agents: "a", limits: { depth: 2, width: 2 } } });
    const { run, status } = await finish();

    expect([status, (await run.agentRuns()).length]).toEqual(["completed", 1 + 2 + 4]);
  });

  it("gets no more tokens than its parent has left, and they count as the parent's", async () => {
    const model = by({
      a: () => ({ calls: [hand("helper")] }),
      helper: (request) => ({ calls: [["look", { n: turnOf(request) }]] }),
    });
    const agent = { agents: "helper", limits: { tokens: 40 } };
    const { finish, asked } = await stage(model, { agent, files: helper({ tools: "look" }) });

    expect((await finish()).error).toMatch(/The a agent reached its limit of 40 tokens/);
    expect(asked.map((request) => request.agent)).toEqual(["a", "helper", "helper", "helper"]);
  });

  it("is cancelled with its parent, which stays cancelling until its unsafe call has ended", async () => {
    const pay = heldTool("pay");
    const model = by({
      a: () => ({ calls: [hand("helper", "Pay"), hand("helper", "Think")] }),
      helper: (request, signal) => (taskOf(request) === "Pay" ? { calls: [["pay"]] } : hanging(request, signal)),
    });
    const { start } = await stage(model, {
      agent: { agents: "helper" },
      files: helper({ tools: "pay" }),
      tools: [pay.definition],
    });
    const run = await start();
    const call = await pay.call();

    await run.cancel();
    await settle();
    expect([call.signal.aborted, (await run.summary()).status]).toEqual([true, "cancelling"]);

    call.finish("paid");
    await run.result();
    expect((await run.agentRuns()).map(({ status }) => status)).toEqual(["cancelled", "cancelled", "cancelled"]);
  });
});

describe("a message in mid-run", () => {
  it.each([
    ["after the results of its calls", { calls: [["look"]] }, ["user", "assistant", "tool", "user"]],
    ["even if the reply under way was its answer", "Too soon.", ["user", "assistant", "user"]],
  ])("is delivered at the next turn, %s", async (_when, first, roles) => {
    let reply = () => {};
    const model: Respond = (request) =>
      turnOf(request) > 0
        ? "Heard."
        : new Promise((resolve) => {
            reply = () => resolve(first);
          });
    const { start, asked, troupe } = await stage(model);
    const run = await start({ id: "r" });
    await settle();

    const command = { type: "run.say", id: "c1", to: "r", data: { text: "One more thing" } };
    await troupe().send(command);
    await troupe().send(command);
    reply();

    expect((await run.result()).output).toBe("Heard.");
    expect(asked[1].messages.map(({ role }) => role)).toEqual(roles);
    expect(asked[1].messages.at(-1).text).toBe("One more thing");
  });
});

describe("an agent that repeats itself", () => {
  it.each([1, 2])("with a period of %i is warned, and then stopped", async (period) => {
    const { finish, asked } = await stage((request) => ({ calls: [["look", { n: turnOf(request) % period }]] }));

    expect(await finish()).toMatchObject({ status: "failed", errorCode: "stuck" });
    expect(asked).toHaveLength(8 + period);
    expect(asked.at(-1).messages.filter(({ text }) => text?.startsWith("You are repeating"))).toHaveLength(1);
  });

  it("is not stuck while the results change", async () => {
    let count = 0;
    const model: Respond = (request) => (turnOf(request) < 12 ? { calls: [["poll"]] } : "Done.");
    const { finish } = await stage(model, { tools: [tool("poll", { readOnly: true, run: () => count++ })] });

    expect((await finish()).status).toBe("completed");
  });
});

describe("an optional tool", () => {
  it("that did not load is left out, with a warning", async () => {
    const { finish } = await stage(() => "Done.", { agent: { optional: "weather" } });
    expect(await finish()).toMatchObject({
      status: "completed",
      warnings: [expect.stringMatching(/optional tool weather/)],
    });
  });

  it("that does not answer is done without, and both the model and the user are told", async () => {
    const tools = [heldTool("weather", { readOnly: true, timeout: "1s" }).definition];
    const { finish, asked } = await stage(inTurn({ calls: [["weather"]] }, "Done."), {
      agent: { tools: [], optional: "weather" },
      tools,
    });

    expect(await finish()).toMatchObject({
      status: "completed",
      warnings: [expect.stringMatching(/weather could not be used/)],
    });
    expect(resultsIn(asked[1])[0].output).toMatch(/Go on without weather/);
  });
});
