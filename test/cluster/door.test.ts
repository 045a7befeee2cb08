import { describe, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { eventually } from "../support/eventually.ts";
import { write } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { hasNats } from "../support/servers/nats.ts";
import { heldTool, history, tool } from "../support/troupe.ts";
import { cluster } from "./in-process.ts";

const start = (to: string, agent = "helper") => ({ id: `start ${to}`, to, data: { agent, task: "Go." } });
const last = (events: { type: string }[], type: string) => eventually(() => expect(events.at(-1)?.type).toBe(type));

describe.skipIf(!hasNats)("a program with only a NATS client (needs nats-server)", () => {
  it("starts a run, approves its call, and sees all its events in order", async () => {
    const { join, client } = await cluster(
      { "agents/payer.yaml": { instructions: "Pay.", tools: ["pay"] } },
      { plugins: [tool("pay", { approval: true })], respond: inTurn({ calls: [["pay"]] }, "It is paid.") },
    );
    const host = await join({ drives: "all" });
    const events = await client.heard("troupe.evt.ticket-812.>");
    const deltas = await client.heard<{ text: string }>("troupe.deltas.ticket-812");

    const receipt = await client.send("agent.start", start("ticket-812", "payer"));
    expect(receipt).toMatchObject({ status: "committed", id: "start ticket-812", stream: "ticket-812" });

    await last(events, "approval.requested");
    expect(await client.send("run.approve", { to: "ticket-812" })).toMatchObject({ status: "committed" });

    await last(events, "agent.completed");
    expect(events).toEqual(await history(await host.find("ticket-812")));
    expect(deltas.map(({ text }) => text).join("")).toBe("It is paid.");
  });

  it("cancels a run, which stops its call on another host", async () => {
    const slow = heldTool("slow", { repeat: "safe" });
    const { join, client } = await cluster(
      { "workflows/w.yaml": { steps: { a: { tool: "slow" } } } },
      { plugins: [slow.definition] },
    );
    await Promise.all([join({ actors: ["workflow"] }), join({ actors: ["tools"] })]);
    const events = await client.heard("troupe.evt.r.>");

    await client.send("workflow.start", { to: "r", data: { workflow: "w" } });
    const { signal } = await slow.call();
    await client.send("run.cancel", { to: "r" });

    await last(events, "workflow.cancelled");
    expect(signal.aborted).toBe(true);
  });

  it("calls a model, as a run of one step", async () => {
    const { join, client, requests } = await cluster({}, { respond: () => ({ json: { n: 4 } }) });
    await join({ drives: "all" });
    const answers = await client.heard("troupe.evt.sum.agent.completed");
    const output = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };

    await client.send("provider.generate", { to: "sum", data: { prompt: "2 + 2?", output, max_tokens: 9 } });

    await eventually(() => expect(answers).toMatchObject([{ data: { output: { n: 4 } } }]));
    expect(requests).toMatchObject([{ messages: [{ text: "2 + 2?" }], tools: [], maxTokens: 9 }]);

    const again = (data: object) =>
      client.send("provider.generate", { to: "sum", data: { prompt: "2 + 2?", ...data } });
    expect([await again({ output }), await again({ output, instructions: "Lie." })]).toMatchObject([
      { status: "committed" },
      { status: "refused" },
    ]);
  });

  it("gets the same receipt for the same id, and starts nothing, after NATS has forgotten everything", async () => {
    const { join, client, nats, requests } = await cluster();
    const host = await join({ drives: "all" });
    const first = await client.send("agent.start", start("r"));
    await (await host.find("r")).result();
    const before = await history(await host.find("r"));

    await nats.wipe().then(nats.start);

    expect(await client.send("agent.start", start("r"))).toEqual(first);
    expect(await client.send("run.cancel", { id: "start r", to: "r" })).toMatchObject({
      error: expect.stringContaining("used for another command"),
    });
    expect([await history(await host.find("r")), requests.length]).toEqual([before, 1]);
  });

  it("sees a run finish and catches up on it, though NATS was wiped after the receipt", async () => {
    const pay = heldTool("pay");
    const { join, client, nats } = await cluster(
      { "workflows/w.yaml": { steps: { a: { tool: "pay" } } } },
      { plugins: [pay.definition] },
    );
    const [host] = await Promise.all([join({ actors: ["workflow"] }), join({ actors: ["tools"] })]);
    await client.send("workflow.start", { to: "r", data: { workflow: "w" } });
    const call = await pay.call();

    await nats.wipe();
    call.finish("paid");
    await nats.start();
    const events = client.subscriber();

    await last(events, "workflow.completed");
    expect([events, pay.calls.length]).toEqual([await history(host), 1]);
  });

  it.each([
    ["a.b", "a%2Eb"],
    ["* >", "%2A%20%3E"],
    ["100%/é:", "100%25%2F%C3%A9%3A"],
    ["語".repeat(200), "%E8%AA%9E".repeat(200)],
  ])("finds the run %j under its encoded subject", async (id, token) => {
    const { join, client } = await cluster();
    await join({ drives: "all" });
    const events = await client.heard(`troupe.evt.${token}.agent.completed`);

    await client.send("agent.start", { ...start(id), id: "c" });

    await eventually(() => expect(events).toMatchObject([{ correlationId: id }]));
  });

  it("is told why each bad command is refused, and a good one behind them goes through", async () => {
    const { join, client } = await cluster();
    await join({ drives: "all" });
    const announced = await client.heard<object>("troupe.refused");

    const bad: [string, unknown, string][] = [
      ["agent.start", "{nope", "not JSON"],
      ["agent.start", "", "not JSON"],
      ["agent.start", new Uint8Array([0x22, 0xff, 0x22]), "UTF-8"],
      ["agent.start", [], "not a JSON object"],
      ["agent.start", `{"to":"r","data":${"[".repeat(200_000)}${"]".repeat(200_000)}}`, "limit of 200 levels"],
      ["agent.start", { data: {} }, '"to" is missing'],
      ["agent.start", { ...start("r"), type: "run.cancel" }, "differs from its subject"],
      ["agent.start", { ...start("r"), from: "admin" }, 'unknown key "from"'],
      ["agent.start", start("x".repeat(201)), "at most 200"],
      ["agent.start", { to: "r", data: { agent: "helper", task: "x".repeat(1_000_001) } }, "a million characters"],
      ["agent.start", start("r", "helpr"), 'Did you mean "helper"?'],
      ["agent.strat", start("r"), 'Did you mean "agent.start"?'],
      ["agent.launch", start("r"), "Unknown command"],
      ["provider.report", start("r"), "Unknown command"],
      ["run.approve", { to: "nobody" }, 'There is no run "nobody"'],
    ];
    const replies = [];
    for (const [type, body] of bad) replies.push(await client.ask(type, body));

    expect(replies).toMatchObject(
      bad.map(([, , cause]) => ({ status: "refused", error: expect.stringContaining(cause) })),
    );
    await eventually(() => expect(announced).toMatchObject(replies));
    expect(await client.ask("agent.start", `\ufeff${JSON.stringify(start("r"))}\r\n`)).toMatchObject({
      status: "committed",
    });
  });

  it("has its command queued while nobody hosts the kind", async () => {
    const { join, client } = await cluster();
    await join({ actors: ["workflow"] });
    const events = await client.heard("troupe.evt.r.>");

    expect(await client.ask("agent.start", start("r"))).toEqual({
      status: "queued",
      id: "start r",
      reason: "No host runs agent. Start one: troupe host --actors agent",
    });
    expect(await client.ask("agent.start", start("r"))).toMatchObject({ status: "queued" });
    const { state } = await (await client.connection.jetstreamManager()).streams.info("TROUPE_WORK");
    expect(state.messages).toBe(1);

    await join({ actors: ["agent", "provider"] });

    await last(events, "agent.completed");
  });

  it("leaves a dead letter if it does not wait, and the queue is full", async () => {
    const { join, client, dir, env } = await cluster();
    const { streams } = await client.connection.jetstreamManager();
    await streams.add({
      name: "TROUPE_WORK",
      subjects: ["troupe.work.>"],
      retention: "workqueue",
      max_msgs: 1,
      discard: "new",
    });
    await join({ actors: ["workflow"] });
    const announced = await client.heard("troupe.refused");

    expect(await client.ask("agent.start", start("first"))).toMatchObject({ status: "queued" });
    client.connection.publish("troupe.cmd.agent.start", JSON.stringify(start("second")));

    await eventually(async () =>
      expect((await cli(dir, ["dead-letters", "--json"], env)).json()).toMatchObject([{ command: { to: "second" } }]),
    );
    expect(announced).toMatchObject([{ to: "second", errorCode: "busy" }]);
  });

  it("leaves a dead letter if it does not wait for a refusal, and that can be sent again", async () => {
    const { join, client, dir, env } = await cluster();
    const host = await join({ drives: "all" });
    const letters = async (...args: string[]) => (await cli(dir, ["dead-letters", "--json", ...args], env)).json();

    client.connection.publish("troupe.cmd.agent.start", JSON.stringify(start("r", "late")));
    await eventually(async () => expect(await letters()).toHaveLength(1));
    await client.connection.jetstream().publish("troupe.work.agent.junk", "junk");

    await eventually(async () =>
      expect(await letters()).toMatchObject([
        { n: 1, command: start("r", "late"), refusal: { error: expect.stringContaining('no agent "late"') } },
        { n: 2, refusal: { errorCode: "invalid" } },
      ]),
    );
    await expect(host.find("r")).rejects.toThrow('Its start is dead letter 1: There is no agent "late"');
    expect(await letters("--resend", "1")).toMatchObject([{ n: 1, status: "refused" }]);

    await host.close();
    write(dir, { "agents/late.yaml": { instructions: "Help." } });
    await join({ drives: "all" });

    expect(await letters("--resend", "1")).toMatchObject([{ n: 1, status: "committed", stream: "r" }]);
    expect(await letters("--drop", "all")).toEqual([{ n: 2, status: "dropped" }]);
    expect(await letters()).toEqual([]);
  });
});
