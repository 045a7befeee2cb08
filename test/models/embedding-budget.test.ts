import { describe, expect, it } from "vitest";
import type { Embed } from "../support/scripted-model.ts";
import { settle } from "../support/virtual-clock.ts";
import { embeddingStage, gate, resultOf } from "./embedding-stage.ts";

const BUDGET = "run/:budget";

/** A token costs a dollar, so a text of four letters reserves 36. */
async function stage(embed: Embed, cap: number) {
  const price = { input: 1e6, output: 0, cache_write: 0 };
  const made = await embeddingStage({ embed, settings: { models: { "script/e": { price } } } });

  const pay = (call: string, text: string, signal?: AbortSignal) =>
    made.ask([text], { purpose: "query", payer: { stream: "run/a", call, caps: [{ account: "", cap }] } }, signal);
  const books = async () =>
    (await made.eventsOf(BUDGET)).map(({ type, data }) => `${type.slice(7)} ${data.amount ?? data.cost ?? ""}`.trim());

  return { ...made, pay, books };
}

describe("a call for vectors with a payer", () => {
  it("reserves its worst case before it is sent, beside others of its stream, and settles after", async () => {
    const { embed, open } = gate();
    const { pay, books } = await stage(embed, 100);

    const paid = [pay("1", "hold"), pay("2", "hold")];
    await settle();
    expect(await books()).toEqual(["opened", "reserved 36", "reserved 36"]);

    open();
    expect((await Promise.all(paid)).map((outcome) => resultOf(outcome).cost)).toEqual([1, 1]);
    expect((await books()).slice(3)).toEqual(["settled 1", "settled 1"]);
  });

  it("fails at once on a shortfall, and leaves nobody to be told of a higher cap", async () => {
    const { pay, books, record, sent } = await stage(() => undefined, 30);

    expect(await pay("1", "text")).toMatchObject({
      error: { code: "budget", message: expect.stringContaining("cap of $30") },
    });
    expect(sent()).toEqual([]);

    const command = { type: "budget.change", data: { account: "", cap: 50 } };
    await record({ type: "command", kind: "budget", stream: BUDGET, command });
    resultOf(await pay("2", "text"));
    expect(await books()).toEqual(["opened", "changed", "reserved 36", "settled 1"]);
  });

  it("waits a while for money that is only held, unless all of that would be too little", async () => {
    const { embed, open } = gate();
    const { pay, clock } = await stage(embed, 50);
    void pay("1", "hold");

    expect(await pay("2", "a text that is too long")).toMatchObject({ error: { code: "budget" } });
    expect(await clock.until(pay("3", "text"), 5)).toMatchObject({ error: { code: "busy" } });

    const waiting = pay("4", "text");
    await settle();
    open();
    resultOf(await clock.until(waiting));
  });

  it.each([
    ["settled 0", { error: { code: "overload", message: "No", isFree: true } }],
    ["forfeited", { error: { code: "connection", message: "It broke off" } }],
    ["forfeited", { vectors: [[1]] }],
  ] as [string, ReturnType<Embed>][])("is %s after %j", async (entry, answer) => {
    const { pay, books } = await stage(() => answer, 100);
    await pay("1", "text");

    expect((await books()).at(-1)).toBe(entry);
  });

  it("forfeits its reservation if it is cancelled in flight", async () => {
    const cancel = new AbortController();
    const { pay, books } = await stage(() => new Promise(() => cancel.abort()), 100);

    expect(await pay("1", "text", cancel.signal)).toMatchObject({ error: { code: "cancelled" } });
    expect((await books()).at(-1)).toBe("forfeited");
  });
});
