import { describe, expect, it } from "vitest";
import { Problem } from "../../commands/problem.ts";
import { settle } from "../support/virtual-clock.ts";
import { desk } from "./desk.ts";
import { DONE, SECRET, stage } from "./stage.ts";

describe("a log that keeps saying no", () => {
  it("makes a command give up after a hundred conflicts, and never a result", async () => {
    const { join, attempts, outcomes } = stage();
    const host = join("a");
    await host.want({ type: "never" });

    const { append } = host.log;
    let conflicts = 0;
    host.log.append = async (...given) => (conflicts++ < 250 ? { ok: false } : append(...given));

    attempts[0].end(DONE);
    await expect(host.send("desk.note")).rejects.toMatchObject({ code: "busy" });
    await settle();
    expect(await outcomes()).toEqual(["done"]);
  });

  it("fails a command while it is away, and gets the result once it is back", async () => {
    const { join, clock, attempts, outcomes } = stage();
    const host = join("a");
    await host.want({ type: "never" });

    const { append } = host.log;
    host.log.append = () => Promise.reject(new Problem("unavailable", "Away."));
    attempts[0].end(DONE);
    await expect(host.send("desk.note")).rejects.toThrow("Away.");
    await clock.advance(1000);

    host.log.append = append;
    await clock.advance(5000);
    expect(await outcomes()).toEqual(["done"]);
  });
});

it("goes on sending an append of unknown fate, though the next try is refused", async () => {
  const { join, clock, attempts, moves } = stage();
  const host = join("a");
  const { append } = host.log;
  const tries: (typeof append)[] = [
    (...given) => append(...given).then(() => Promise.reject(new Error("No answer."))),
    () => Promise.reject(new Problem("unavailable", "Away.")),
  ];

  host.log.append = (...given) => (tries.shift() ?? append)(...given);
  await clock.until(host.want({ type: "never" }));

  expect([attempts.length, await moves()]).toEqual([1, ["open", "start"]]);
});

describe("a command's id", () => {
  it("counts once, even when both copies wait for the same commit", async () => {
    const { join, types } = stage();
    const { send } = join("a");

    await Promise.all([send("desk.note", {}, { id: "same" }), send("desk.note", {}, { id: "same" })]);
    expect(await types()).toEqual(["desk.noted"]);
  });

  it("cannot be used for another command", async () => {
    const { send } = stage().join("a");
    await send("desk.note", {}, { id: "same" });

    await expect(send("desk.close", {}, { id: "same" })).rejects.toThrow("was used for another command");
  });
});

describe("nothing enters the log", () => {
  it("for a command that does not fit its schema", async () => {
    await expect(stage().join("a").send("desk.note", { text: 1 })).rejects.toMatchObject({ code: "invalid" });
  });

  it("for an event that does not fit its schema", async () => {
    const { join, commits } = stage();
    const host = join("a", { actor: { ...desk, decide: () => [{ type: "desk.noted", data: { text: 1 } }] } });

    await expect(host.send("desk.note")).rejects.toThrow('event "desk.noted"');
    expect(await commits()).toEqual([]);
  });

  it("for two effects with one key", async () => {
    const effects: typeof desk.effects = (state) => [0, 1].flatMap(() => desk.effects?.(state) ?? []);
    const host = stage().join("a", { actor: { ...desk, effects } });

    await expect(host.want({ type: "safe" })).rejects.toThrow('two effects have the key "job"');
  });
});

it("scrubs a known secret from an event, whatever brought it there", async () => {
  const { join, commits } = stage();
  await join("a").send("desk.note", { text: `The key is ${SECRET}.` });

  expect((await commits())[0].events).toEqual([{ type: "desk.noted", data: { text: "The key is [hidden]." } }]);
});

describe("a mailbox", () => {
  it("ends a commit once it is large", async () => {
    const { join, commits } = stage();
    const { send } = join("a");

    await Promise.all([1, 2, 3].map(() => send("desk.note", { text: "x".repeat(200_000) })));
    expect((await commits()).map(({ events }) => events.length)).toEqual([2, 1]);
  });

  it("turns a command away when ten thousand are waiting", async () => {
    const host = stage().join("a");
    host.log.read = () => new Promise(() => {});

    for (let count = 0; count < 10_000; count++) void host.send("desk.note");
    await expect(Promise.race([host.send("desk.note"), settle()])).rejects.toMatchObject({ code: "busy" });
  });
});
