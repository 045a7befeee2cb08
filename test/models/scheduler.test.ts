import { describe, expect, it, vi } from "vitest";
import { type Pass, Scheduler } from "../../services/models/scheduler.ts";
import { settle, VirtualClock } from "../support/virtual-clock.ts";

function line(limits: object) {
  const clock = new VirtualClock();
  const scheduler = new Scheduler({ concurrency: 1, ...limits }, clock);
  const served: { root: string; at: number; pass: Pass }[] = [];

  async function ask(root: string, { priority = "normal", tokens = 1, signal = new AbortController().signal } = {}) {
    const pass = await scheduler.enter({ root, priority, tokens }, signal);
    if (pass) served.push({ root, at: clock.elapsed, pass });
    return pass;
  }

  async function serve(count: number, meanwhile = () => {}) {
    for (let index = 0; index < count; index++) {
      await settle(1);
      meanwhile();
      served[index].pass.end(1);
    }
    return served
      .slice(0, count)
      .map(({ root }) => root)
      .join("");
  }

  return { clock, served, ask, serve };
}

describe("a provider's calls", () => {
  it("are shared between runs, however wide one is", async () => {
    const { ask, serve } = line({});
    for (const root of "aaaaaaaabbc") void ask(root);

    expect(await serve(8)).toBe("aabcabaa");
  });

  it("go mostly to a high priority, and a low one still moves", async () => {
    const { ask, serve } = line({});
    for (let n = 0; n < 3; n++) void ask("l", { priority: "low" });
    for (let n = 0; n < 5; n++) void ask("h", { priority: "high" });

    expect(await serve(20, () => void ask("h", { priority: "high" }))).toMatch(/^lh{15,16}lh+$/);
  });

  it("keep to a number of requests, and of tokens, a minute", async () => {
    const requests = line({ concurrency: 9, requests_per_minute: 2 });
    const tokens = line({ concurrency: 9, tokens_per_minute: 100 });

    for (let n = 0; n < 5; n++) void requests.ask("a");
    for (const size of [60, 40, 500, 1]) void tokens.ask("a", { tokens: size });
    for (const { clock } of [requests, tokens]) await clock.advance(130_000, 1);

    expect(requests.served.map(({ at }) => at / 1000)).toEqual([0, 0, 60, 60, 120]);
    expect(tokens.served.map(({ at }) => at / 1000)).toEqual([0, 0, 60, 120]);
  });

  it("wait no more than a minute for it when the clock has been set back", async () => {
    const { ask, clock, served } = line({ concurrency: 9, requests_per_minute: 1 });
    await ask("a");

    const start = clock.now();
    vi.spyOn(clock, "now").mockImplementation(() => start - 3_600_000 + clock.elapsed);
    void ask("a");
    await clock.advance(61_000, 1);

    expect(served.map(({ at }) => at / 1000)).toEqual([0, 60]);
  });

  it("give back the allowance of one that was not made", async () => {
    const { ask } = line({ requests_per_minute: 1 });
    (await ask("a"))?.end();

    expect(await ask("a")).toBeDefined();
  });

  it("are turned away when the line is full, and leave it when they are cancelled", async () => {
    const { ask, serve } = line({ queue: 1 });
    const leaving = new AbortController();

    void ask("a");
    const left = ask("b", { signal: leaving.signal });
    expect(await ask("c")).toBeUndefined();

    leaving.abort();
    expect(await left).toBeUndefined();
    void ask("d");
    expect(await serve(2)).toBe("ad");
  });
});
