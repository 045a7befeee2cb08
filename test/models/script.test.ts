import { describe, expect, it, vi } from "vitest";
import { explain } from "../../commands/validation.ts";
import { textOf } from "../../events/model.ts";
import { scriptClient } from "../../infra/models/script/client.ts";
import { Script } from "../../infra/models/script/script.ts";
import { asker, assistant, failureOf, replyOf, user } from "./harness.ts";

const scripted = (replies: object[], wait?: Parameters<typeof scriptClient>[1]) =>
  asker(scriptClient(Script.parse({ replies }), wait), "script/test");

describe("a script", () => {
  it("replies from the first entry that fits the agent and its first message", async () => {
    const { ask } = scripted([
      { agent: "judge", when: "refund", turns: ["both"] },
      { agent: "judge", turns: ["agent"] },
      { turns: ["anyone"] },
    ]);
    const said = async (agent: string, ...texts: string[]) =>
      textOf(replyOf(await ask({ agent, messages: texts.map(user) })).parts);

    expect(await said("judge", "a refund, please")).toBe("both");
    expect(await said("judge", "hello", "a refund")).toBe("agent");
    expect(await said("clerk", "a refund")).toBe("anyone");
  });

  it("picks the turn from the request alone, and uses no tokens", async () => {
    const { ask } = scripted([{ turns: ["first", { json: { done: true } }] }]);

    expect(replyOf(await ask({ messages: [user("a"), assistant("any/model"), user("b")] }))).toEqual({
      parts: [{ type: "text", text: '{"done":true}' }],
      stop: "complete",
      usage: { input: 0, output: 0 },
    });
    expect(textOf(replyOf(await ask()).parts)).toBe("first");
  });

  it("says what to add when it has no entry, or no turn left", async () => {
    const { ask } = scripted([{ agent: "judge", turns: [] }]);

    expect(failureOf(await ask({ agent: "clerk" })).message).toMatch(/turn 1 of agent "clerk".*Add an entry/);
    expect(failureOf(await ask({ agent: "judge" }))).toEqual({
      code: "bad_request",
      message: 'The script has no reply for turn 1 of agent "judge". Add a turn to "replies.0.turns".',
    });
  });

  it("can fail after streaming some text", async () => {
    const error = { code: "overload", message: "Busy" };
    const { ask, deltas } = scripted([{ turns: [{ text: "Half", error }] }]);

    expect(failureOf(await ask())).toEqual(error);
    expect(deltas).toEqual([{ type: "text", text: "Half" }]);
  });

  it("waits on the clock that it is given", async () => {
    const wait = vi.fn(async () => {});
    replyOf(await scripted([{ turns: [{ text: "Late", delay: "2h" }] }], wait).ask());

    expect(wait).toHaveBeenCalledWith(7_200_000, expect.any(AbortSignal));
  });

  it("is cancelled while it waits", async () => {
    const cancel = new AbortController();
    const generation = scripted([{ turns: [{ text: "Late", delay: "2h" }] }]).ask({}, { signal: cancel.signal });
    cancel.abort();

    expect(failureOf(await generation).code).toBe("cancelled");
  });

  it.each([
    [{ txet: "Hi" }, /unknown key "txet".*text/],
    [{ text: "Hi", json: 1 }, /not both/],
    [{ delay: 5 }, /unit/],
  ])("is refused with a reason if a turn is %j", (turn, reason) => {
    const script = { replies: [{ turns: [turn] }] };

    expect(explain(Script.safeParse(script).error ?? expect.unreachable(), Script, script)).toMatch(reason);
  });
});
