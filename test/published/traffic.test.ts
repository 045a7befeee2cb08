// What a real host says over a real NATS server, judged by the committed contracts.
import { cpSync } from "node:fs";
import type { NatsConnection } from "nats";
import { describe, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { hasNats } from "../support/servers/nats.ts";
import { REFUND, startCluster } from "./cluster.ts";
import { COMMITTED, validatorOf } from "./validator.ts";

type Heard = Record<string, unknown>;

const flawsOf = validatorOf(COMMITTED);

const BAD_COMMANDS: [type: string, body: unknown][] = [
  ["agent.start", { to: "r", data: { agent: "support" } }],
  ["agent.start", { to: "r", data: { agent: "support", task: " " } }],
  ["agent.start", { to: "r", data: { agent: "support", task: "Go", tusk: 1 } }],
  ["agent.start", { to: "r" }],
  ["provider.generate", { to: "r", data: { prompt: "Hi", temperature: 3 } }],
  ["run.resolve", { to: "r", data: { as: "maybe" } }],
  ["run.cancel", {}],
  ["run.cancel", { to: "line\nbreak" }],
  ["run.cancel", { to: "r", id: "x".repeat(201) }],
  ["run.cancel", { to: "r", type: "run.approve" }],
  ["run.cancel", { to: "r", extra: 1 }],
  ["run.cancel", []],
];

/** Keeps all that is published on a subject. `until` reads on to the next message of a type, or to the next of any. */
function overhear(nats: NatsConnection, subject: string) {
  const messages = nats.subscribe(subject)[Symbol.asyncIterator]();
  const heard: Heard[] = [];

  async function until(type?: string): Promise<Heard> {
    for (;;) {
      const message: Heard = (await messages.next()).value.json();
      heard.push(message);
      if (type === undefined || message.type === type) return message;
    }
  }
  return { heard, until };
}

async function request(nats: NatsConnection, type: string, body: unknown): Promise<Heard> {
  const reply = (await nats.request(`troupe.cmd.${type}`, JSON.stringify(body), { timeout: 30_000 })).json<Heard>();

  expect(flawsOf("messages/reply", reply)).toEqual([]);
  return reply;
}

function send(nats: NatsConnection, type: string, body: object): Promise<Heard> {
  expect(flawsOf(`commands/${type}`, body)).toEqual([]);
  return request(nats, type, body);
}

function flawsOfEvents(events: Heard[]): string[] {
  return events.flatMap((event) => flawsOf(`events/${event.type}`, event));
}

describe.skipIf(!hasNats)("the contracts, against a real nats-server", () => {
  it("fit a goal that is planned, debated and done", async () => {
    const { dir, nats, host } = await startCluster();
    cpSync("examples/tour", dir, { recursive: true });
    const events = overhear(nats, "troupe.evt.>");
    await host();

    await send(nats, "orchestrator.start", { to: "goal", data: { goal: "Describe the three largest files" } });
    await events.until("orchestrator.completed");

    expect(events.heard.map(({ type }) => type)).toEqual(
      expect.arrayContaining(["debate.voted", "workflow.step.completed", "agent.tool.completed"]),
    );
    expect(flawsOfEvents(events.heard)).toEqual([]);
  });

  it("fit a workflow that is approved, one that is denied and fails, and one that is cancelled", async () => {
    const { nats, host } = await startCluster();
    const events = overhear(nats, "troupe.evt.>");
    await host();

    const endings = { "run.approve": "completed", "run.deny": "failed", "run.cancel": "cancelled" };
    for (const [answer, to] of Object.entries(endings)) {
      await send(nats, "workflow.start", { id: "c1", to, data: REFUND });
      await events.until("approval.requested");
      await send(nats, answer, { to });
      await events.until(`workflow.${to}`);
    }

    expect(flawsOfEvents(events.heard)).toEqual([]);
  });

  it("fit a model's deltas, its answer and its failure", async () => {
    const replies = [
      { when: "Greet", turns: [{ thinking: "Easy.", text: "Hello there." }] },
      { when: "Fail", turns: [{ error: { code: "bad_request", message: "No." } }] },
    ];
    const { nats, host } = await startCluster({ "script.yaml": { replies } });
    const events = overhear(nats, "troupe.evt.>");
    const deltas = overhear(nats, "troupe.deltas.a%2Eb");
    await host();

    await send(nats, "provider.generate", { to: "a.b", data: { prompt: "Greet" } });
    expect((await events.until("agent.completed")).data).toEqual({ output: "Hello there." });
    await deltas.until("text");

    await send(nats, "agent.start", { to: "c", data: { agent: "support", task: "Fail" } });
    await events.until("agent.failed");

    expect(flawsOfEvents(events.heard)).toEqual([]);
    expect(deltas.heard.flatMap((delta) => flawsOf("messages/delta", delta))).toEqual([]);
  });

  it("fit an event that was too large for a message, which the log has whole", async () => {
    const output = "x".repeat(1_100_000);
    const { dir, env, nats, host } = await startCluster({ "script.yaml": { replies: [{ turns: [output] }] } });
    const events = overhear(nats, "troupe.evt.big.>");
    await host();

    await send(nats, "provider.generate", { to: "big", data: { prompt: "Go on" } });

    expect(await events.until("agent.completed")).toMatchObject({ data: {}, omitted: ["output"] });
    expect(flawsOfEvents(events.heard)).toEqual([]);
    expect((await cli(dir, ["events", "big", "--json"], env)).stdout.includes(output)).toBe(true);
  });

  it("fit each of the three replies", async () => {
    const { nats, host } = await startCluster();
    const start = () => send(nats, "workflow.start", { id: "c1", to: "r", data: REFUND });

    await host("--actors", "agent");
    expect(await start()).toMatchObject({ status: "queued", id: "c1" });

    await host();
    await expect.poll(start, { timeout: 30_000 }).toMatchObject({ status: "committed", id: "c1", stream: "r" });
    expect(await send(nats, "run.approve", { to: "nobody" })).toMatchObject({
      status: "refused",
      errorCode: "not_found",
    });
  });

  it("turn down the commands that a host does, and fit its refusals", async () => {
    const { nats, host } = await startCluster();
    const refusals = overhear(nats, "troupe.refused");
    await host();

    for (const [type, body] of BAD_COMMANDS) {
      const reply = await request(nats, type, body);

      expect(flawsOf(`commands/${type}`, body), JSON.stringify(body)).toHaveLength(1);
      expect(reply).toMatchObject({ status: "refused", errorCode: "invalid" });
      expect(await refusals.until()).toEqual(reply);
      expect(flawsOf("messages/refusal", reply)).toEqual([]);
    }
  });

  it("fit the refusal of an answer that the command line commits by itself", async () => {
    const { dir, env, nats, host } = await startCluster();
    const refusals = overhear(nats, "troupe.refused");
    await host();

    await cli(dir, ["tools", "call", "list_files", "--id", "over"], env);
    await cli(dir, ["approve", "over"], env);

    const refusal = await refusals.until();
    expect([refusal.type, flawsOf("messages/refusal", refusal)]).toEqual(["run.approve", []]);
  });

  it("fit the refusals of commands that ask for no reply, of which only the well-formed become dead letters", async () => {
    const { dir, env, nats, host } = await startCluster();
    const refusals = overhear(nats, "troupe.refused");
    const dead = overhear(nats, "troupe.dead.*");
    await host();

    for (const body of [{ id: "malformed" }, { id: "lost", to: "nobody" }]) {
      nats.publish("troupe.cmd.run.approve", JSON.stringify(body));
      expect(flawsOf("messages/refusal", await refusals.until())).toEqual([]);
    }
    await dead.until();

    await expect
      .poll(async () => (await cli(dir, ["dead-letters", "--json"], env)).json(), { timeout: 30_000 })
      .toMatchObject([{ command: { id: "lost" } }]);
  });
});
