import { describe, expect, it } from "vitest";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { history } from "../support/troupe.ts";
import { recorded, STARTS } from "./stage.ts";

/** It pays what its task says. */
const obedient: Respond = (request, signal) =>
  inTurn({ calls: [["pay", { cents: Number(/\d+/.exec(taskOf(request))?.[0] ?? 5) }]] }, "Paid.")(request, signal);

describe("a fork at every commit", () => {
  it.each(Object.keys(STARTS))(
    "of a %s finishes, repeats no payment and no reply, and passes a check",
    async (kind) => {
      const { troupe, run, summary, events, pay, requests } = await recorded(kind);
      const [payments, replies] = [pay.mock.calls.length, requests.length];

      const commitOf = (index: number) => events[index]?.position.split(".")[0];
      const ends = events.flatMap((_event, index) => (commitOf(index) === commitOf(index + 1) ? [] : index + 1));

      for (const at of ends) {
        const asked = requests.length;
        const fork = await run.fork({ at });

        expect(await fork.result(), `at ${at}`).toMatchObject({ status: "completed", output: summary.output });
        expect((await troupe.checkReplay(fork.id)).divergence, `at ${at}`).toBeNull();

        const shared = events.slice(0, at).filter(({ type }) => type === "agent.replied").length;
        expect(requests.length - asked, `at ${at}`).toBeLessThanOrEqual(replies - shared);
      }

      expect(pay).toHaveBeenCalledTimes(payments);
      expect(await history(run)).toEqual(events);
    },
    180_000,
  );
});

describe("a fork", () => {
  it("gives another model and other instructions to the agent at work, and to those that begin later", async () => {
    const { run, requests, numberOf } = await recorded("goal");
    const asked = requests.length;

    const at = numberOf("agent.turn.started", "r/plan-1");
    await (await run.fork({ at, model: "script/other", agent: "reporter", instructions: "Be brief." })).result();

    expect(new Set(requests.slice(asked).map(({ model }) => model))).toEqual(new Set(["script/other"]));
    expect(requests.findLast(({ agent }) => agent === "reporter")?.instructions).toBe("Be brief.");
  });

  it("takes another result", async () => {
    const { run, requests, numberOf } = await recorded("workflow");
    await (await run.fork({ at: numberOf("workflow.step.completed"), result: "It has come." })).result();

    expect(taskOf(requests.at(-1))).toBe("Tell them: It has come.");
  });

  it("takes one more message before the reply that was due", async () => {
    const { run, requests, numberOf } = await recorded("agent");
    const asked = requests.length;
    await (await run.fork({ at: numberOf("agent.turn.started"), message: "Quickly." })).result();

    expect(requests[asked].messages.at(-1)).toMatchObject({ text: "Quickly." });
  });

  it("asks before a call that the original did not make, and undoes only its own", async () => {
    const { run, pay, numberOf } = await recorded("agent", {}, { clerk: obedient });
    const fork = await run.fork({ at: numberOf("agent.message.received"), message: "Pay 7." });

    expect(await fork.result()).toMatchObject({ waiting: [{ kind: "approval", input: { cents: 7 } }] });
    expect(pay).toHaveBeenCalledOnce();

    await fork.approve();
    expect(await fork.result()).toMatchObject({ status: "completed", forkOf: { run: "r" } });
    expect(pay).toHaveBeenCalledTimes(2);

    const copy = await run.fork({ at: 1 });
    await copy.result();
    expect((await (await copy.undo()).result()).output).toMatchObject({ undone: [] });
  });

  it.each([
    ["allow", "Pay 5.", 1],
    ["allow", "Pay 7.", 2],
    ["repeat", "Pay 5.", 2],
  ] as const)("with calls: %s and %s leaves %i payments", async (calls, message, count) => {
    const { run, pay } = await recorded("agent", {}, { clerk: obedient });

    expect((await (await run.fork({ at: 1, message, calls })).result()).status).toBe("completed");
    expect(pay).toHaveBeenCalledTimes(count);
  });

  it("is made once for one request, and writes nothing for one that is refused", async () => {
    const { troupe, run, events } = await recorded("agent");
    for (let times = 0; times < 2; times++) await (await run.fork({ at: 3, id: "f" })).result();

    await expect(run.fork({ at: 4, id: "f" })).rejects.toThrow("already names another run");
    await expect(run.fork({ at: 1, result: 1 })).rejects.toThrow("not the result");
    await expect(run.fork({ at: events.length, model: "script/other" })).rejects.toThrow("nothing would change");
    expect((await troupe.runs()).map(({ id }) => id)).toEqual(["f", "r"]);
  });
});
