// The server here has no permissions, so these show what a host checks for itself.
import { describe, expect, it, vi } from "vitest";
import { frame, unframe } from "../../../infra/cluster/nats/frames.ts";
import { natsClient } from "../../support/nats-client.ts";
import { hasNats } from "../../support/servers/nats.ts";
import { heldHandler, network } from "./network.ts";

const REQUEST = frame({ type: "request", id: "c", isUnsafe: false, part: 0, parts: 1 }, Buffer.from("{}"));

async function withStranger() {
  const net = await network();
  const host = await net.join();
  const { connection } = await natsClient(net.server.url);

  async function synced() {
    await connection.flush();
    await net.synced();
    await connection.flush();
  }

  function beat(rank: string, fields: object) {
    const whole = { protocol: 1, name: "n", since: 0, state: "serving", serves: [], duties: [], ...fields };
    connection.publish(`troupe.beat.${rank}`, JSON.stringify(whole));
    return synced();
  }

  /** Sends a frame to the host as a host of tools would, and gives the answer. */
  async function asTools(name: string, bytes: Uint8Array) {
    const options = { timeout: 5000, noMux: true, reply: "troupe.reply.tools.host.mine" };
    const answer = await connection.request(`troupe.call.host.tools.${host.presence.host}.${name}`, bytes, options);
    const { head, body } = unframe(answer.data);

    return head.type === "reply" ? JSON.parse(Buffer.from(body).toString()) : head;
  }

  return { ...net, host, connection, synced, beat, asTools };
}

describe.skipIf(!hasNats)("a lower rank on the bus (needs nats-server)", () => {
  it("cannot say that a host has gone, or that another rank has", async () => {
    const { join, host, beat } = await withStranger();
    const other = (await join()).presence.host;
    await beat("tools", { host: "tools_1" });

    await beat("tools", { host: other, state: "gone" });
    await beat("crawler", { host: "tools_1", state: "gone" });

    expect([other, "tools_1"].map((id) => host.presence.check(id))).toEqual(["alive", "alive"]);
  });

  it("is believed only about what it may serve, and leads nothing", async () => {
    const { host, beat, join } = await withStranger();
    const leads = host.stand("relay");
    const above = ["approvals", "actor:agent", "commands:run", "provider:anthropic", "tool:search_knowledge"];
    const serves = [...above, "tool:shell", "crawler:read"];

    await beat("tools", { host: "tools_1", serves, duties: ["relay"] });
    await beat("crawler", { host: "crawler_1", serves, duties: ["relay"] });

    expect(leads()).toBe(true);
    expect((await join({ isHost: false })).members()).toMatchObject([
      { host: "crawler_1", serves: ["crawler:read"], leads: [] },
      { host: "tools_1", serves: ["tool:shell", "crawler:read"], leads: [] },
      { host: host.presence.host, leads: ["relay"] },
    ]);
  });

  it("is served only what it may call, whatever its frame names", async () => {
    const { host, asTools } = await withStranger();
    const commands = vi.fn();
    host.bus.serve("commands", commands);
    host.bus.serve("approvals", async () => false);
    const naming = frame({ ...unframe(REQUEST).head, id: "d", subject: "commands" }, Buffer.from("{}"));

    expect(await asTools("commands", REQUEST)).toMatchObject({ error: { code: "forbidden" } });
    expect(await asTools("approvals", naming)).toEqual({ value: false });
    expect(commands).not.toHaveBeenCalled();
  });

  it("cannot have a host publish on a subject of its choice", async () => {
    const { host, connection, synced, pass } = await withStranger();
    const published = connection.subscribe("troupe.cmd.>");
    const [approvals, unclaimed] = [vi.fn(async () => false), vi.fn()];
    host.bus.serve("approvals", approvals);
    host.onUnclaimed(unclaimed);

    const reply = "troupe.cmd.run.approve";
    connection.publish(`troupe.call.host.tools.${host.presence.host}.approvals`, REQUEST, { reply });
    connection.publish("troupe.roll.host.tools", undefined, { reply });
    await synced();
    await pass(2500);

    expect([approvals.mock.calls.length, published.getReceived(), unclaimed.mock.calls]).toEqual([1, 0, []]);
  });

  it("cannot read, abort or answer a call between hosts, though it knows the id", async () => {
    const { host, join, connection, synced, asTools } = await withStranger();
    const caller = await join();
    const { calls, handler } = heldHandler();
    const inboxes: string[] = [];
    host.bus.serve("provider:anthropic", handler);
    connection.subscribe("troupe.call.host.host.>", {
      callback: (_, { reply }) => void (reply && inboxes.push(reply)),
    });
    await synced();

    const outcome = caller.bus.request("provider:anthropic", "prompt");
    await synced();

    const id = `${caller.presence.host}-1`;
    expect(inboxes[0]).toContain(id);
    expect(await asTools("approvals", frame({ type: "poll", id, isAborted: true }))).toEqual({ type: "missing" });

    const forged = frame({ type: "reply", part: 0, parts: 1 }, Buffer.from('{"value":"forged"}'));
    connection.publish(inboxes[0].replace("host.host", "host.tools"), forged);
    await synced();
    calls[0].finish("true");

    expect([await outcome, calls[0].signal.aborted]).toEqual(["true", false]);
  });
});
