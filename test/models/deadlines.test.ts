import { getEventListeners } from "node:events";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Call } from "../../commands/letter.ts";
import type { ModelCall, ModelRequest } from "../../commands/model.ts";
import { localBus } from "../../infra/bus/local.ts";
import type { ModelClient } from "../../infra/models/port.ts";
import { ALL_DELTAS } from "../../services/models/deltas.ts";
import { pluginClient } from "../../services/models/plugin-client.ts";
import { DEADLINES, streamReply } from "../../services/models/stream.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { asker, failureOf, PROVIDERS, replyOf, standIn, standInWith, user } from "./harness.ts";

function streaming(client: ModelClient, model: string) {
  const [clock, bus, cancel, onDelta] = [new VirtualClock(), localBus(), new AbortController(), vi.fn()];
  const request: ModelRequest = { model, agent: "a", instructions: "", messages: [user("Hello")], tools: [] };
  const call = {
    input: { request, tokens: { likely: 9, most: 9 } },
    stream: "r",
    effect: "e",
    attempt: 1,
  } as Call<ModelCall>;

  onTestFinished(bus.subscribe(ALL_DELTAS, onDelta));
  const generation = streamReply(client, call, cancel.signal, { bus, clock, deadlines: {} });
  return { clock, cancel, onDelta, generation };
}

describe.each(PROVIDERS)("%s, whose SDK's own timeout is of no use,", (provider) => {
  it("is hung up on when no reply begins", async () => {
    const { client, model, server } = await standInWith(provider, { respond: () => new Promise<never>(() => {}) });
    const { clock, generation } = streaming(client, model);

    const { raw } = await vi.waitUntil(() => server.requests[0], 20_000);
    await clock.advance(DEADLINES.first_token);

    expect(failureOf(await generation)).toEqual({ code: "timeout", message: "No reply began for 5m." });
    await raw.closed;
  });

  it("is hung up on when its stream stalls", async () => {
    const { client, model, server } = await standIn(provider, { text: "a b c d e f", cutAfter: 4, cutBy: "silence" });
    const { clock, onDelta, generation } = streaming(client, model);

    await vi.waitUntil(() => onDelta.mock.calls.length > 0, 20_000);

    expect(failureOf(await clock.until(generation))).toEqual({ code: "timeout", message: "Its reply stalled for 3m." });
    await server.requests[0]?.raw.closed;
  });
});

describe("a plugin that makes replies", () => {
  it("is not called once the call has been cancelled", async () => {
    const generate = vi.fn(() => "Paid for.");
    const { ask } = asker(pluginClient(generate, {}), "mine/m");

    expect(failureOf(await ask({}, { signal: AbortSignal.abort() }))).toMatchObject({
      code: "cancelled",
      isFree: true,
    });
    expect(generate).not.toHaveBeenCalled();
  });

  it("leaves no listener on the signal, which Node would then keep for ever", async () => {
    const { signal } = new AbortController();
    const client = pluginClient(() => "Hi", {});
    replyOf(await asker(client, "mine/m").ask({}, { signal }));

    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  it("is not heard, and starts no deadline, if it writes on after a cancel", async () => {
    let write = () => {};
    const client = pluginClient((_request, { onDelta }) => {
      write = () => onDelta({ type: "text", text: "Late" });
      return new Promise(() => {});
    }, {});
    const { clock, cancel, onDelta, generation } = streaming(client, "mine/m");

    cancel.abort();
    expect(failureOf(await generation).code).toBe("cancelled");
    write();

    expect(() => clock.step()).toThrow("nothing is waiting");
    expect(onDelta).not.toHaveBeenCalled();
  });
});
