import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import type { ModelRequest } from "../../commands/model.ts";
import type { Run } from "../../services/runs/run.ts";
import { eventually } from "../support/eventually.ts";
import { write } from "../support/folder.ts";
import { isAlive } from "../support/processes.ts";
import { inTurn, type Respond, type Say, turnOf } from "../support/scripted-model.ts";
import { heldTool, history, seen, tool } from "../support/troupe.ts";
import { MODES } from "./modes.ts";

const agent = (fields: object) => ({ "agents/a.yaml": { instructions: "Work.", ...fields } });
const TASK = { agent: "a", task: "Go." };

const COMPLAINT = "The answer is missing";
const CHECK = `[ -e answer ] || { echo ${COMPLAINT}; exit 1; }`;

function payment() {
  const paid: unknown[] = [];
  return { paid, pay: tool("pay", { approval: true, run: ({ to }) => paid.push(to) && `paid ${to}` }) };
}

async function eventsOf(run: Run, type: RegExp) {
  return (await history(run)).filter((event) => type.test(event.type));
}

function resultsIn(request: ModelRequest | undefined) {
  return request?.messages.flatMap((message) => (message.role === "tool" ? message.results : []));
}

for (const { mode, isPossible, stage } of MODES) {
  describe.skipIf(!isPossible)(`approvals, cancels and loops, ${mode}`, () => {
    it("gives three parallel calls three requests, takes the answers in any order, and joins once", async () => {
      const { paid, pay } = payment();
      const respond = inTurn({ calls: ["a", "b", "c"].map((to) => ["pay", { to }]) }, "Paid.");
      const { troupe, requests } = await stage(agent({ tools: ["pay"] }), { plugins: [pay], respond });
      const run = await troupe.start(TASK);

      const { waiting } = await run.result();
      const idOf = (to: string) => waiting.find((wait) => JSON.stringify(wait).includes(`{"to":"${to}"}`))?.id;
      expect(new Set(waiting.map(({ id }) => id)).size).toBe(3);

      await run.approve(idOf("c"));
      await run.deny(idOf("a"), { reason: "Not this one." });
      await eventually(async () => expect(await eventsOf(run, /^agent.tool.(completed|failed)$/)).toHaveLength(2));
      expect([paid, requests.length]).toEqual([["c"], 1]);

      await run.approve(idOf("b"));
      expect(await run.result()).toMatchObject({ status: "completed", output: "Paid." });
      expect([paid, requests.length]).toEqual([["c", "b"], 2]);
      expect(resultsIn(requests[1])).toMatchObject([
        { failed: true, output: expect.stringContaining("Not this one.") },
        { output: "paid b" },
        { output: "paid c" },
      ]);
    });

    it("finishes a paused workflow on its old definition, after an edit to its file and a restart", async () => {
      const version = (word: string) => ({
        "workflows/w.yaml": {
          steps: { ask: { approval: `Say ${word}?` }, say: { tool: "echo", needs: ["ask"], with: { word } } },
          output: `${word}: {{ steps.say.output }}`,
        },
      });
      const echo = tool("echo", { run: ({ word }) => word });
      const { troupe, dir, restart } = await stage(version("old"), { plugins: [echo] });
      expect((await (await troupe.start({ id: "before", workflow: "w" })).result()).status).toBe("waiting");

      write(dir, version("new"));
      const restarted = await restart();
      const runs = [await restarted.find("before"), await restarted.start({ workflow: "w" })];

      for (const run of runs) await run.result().then(() => run.approve());
      const ended = await Promise.all(runs.map((run) => run.result()));
      expect(ended.map(({ output }) => output)).toEqual(["old: old", "new: new"]);
    });

    it("accepts an approval from another client the instant that the pause is announced", async () => {
      const steps = { ask: { approval: "Go on?", for_each: [1, 2, 3, 4, 5] } };
      const { troupe, client } = await stage({ "workflows/w.yaml": { concurrency: 1, steps } });
      const other = await client("other");
      const run = await troupe.start({ workflow: "w" });

      for await (const { type, data } of run.events({ until: "end" })) {
        if (type !== "approval.requested") continue;
        await other.send({ type: "run.approve", to: run.id, data: { request: data.request } });
      }

      expect((await run.summary()).status).toBe("completed");
      expect(await eventsOf(run, /^approval.granted$/)).toHaveLength(5);
    });

    it("lets one of many racing decisions win, and tells every other sender so", async () => {
      const { paid, pay } = payment();
      const respond = inTurn({ calls: [["pay", { to: "a" }]] }, "Over.");
      const { troupe, client } = await stage(agent({ tools: ["pay"] }), { plugins: [pay], respond });
      const run = await troupe.start(TASK);
      const request = (await run.result()).waiting[0]?.id;

      const senders = ["first", "second", "third"];
      const handles = await Promise.all(senders.map(async (sender) => (await client(sender)).find(run.id)));
      const decisions = Array.from({ length: 12 }, (_, n) => ({ by: n % 3, approves: n % 2 === 0 }));
      const outcomes = await Promise.allSettled(
        decisions.map(({ by, approves }) => (approves ? handles[by]?.approve(request) : handles[by]?.deny(request))),
      );

      const refusal = { code: "refused", message: expect.stringContaining("already been decided") };
      const losses = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
      expect(losses).toMatchObject(Array(11).fill(refusal));

      const { by = -1, approves } = decisions[outcomes.findIndex(({ status }) => status === "fulfilled")] ?? {};
      await seen(run, "agent.completed");
      expect(await eventsOf(run, /^approval.(granted|denied)$/)).toMatchObject([
        { type: approves ? "approval.granted" : "approval.denied", data: { by: senders[by] } },
      ]);
      expect(paid).toEqual(approves ? ["a"] : []);
    });

    it("gives each call exactly one result when a cancel comes between the calls and their results", async () => {
      const [look, charge] = [heldTool("look", { readOnly: true }), heldTool("charge")];
      const { paid, pay } = payment();
      const { troupe, requests } = await stage(agent({ tools: ["look", "charge", "pay"] }), {
        plugins: [look.definition, charge.definition, pay],
        respond: inTurn({ calls: [["look"], ["charge"], ["pay"]] }),
      });
      const run = await troupe.start(TASK);
      const [looking, charging] = await Promise.all([look.call(), charge.call(), seen(run, "approval.requested")]);
      looking.signal.addEventListener("abort", () => looking.fail(looking.signal.reason));

      await run.cancel();
      await eventually(() => expect([looking.signal.aborted, charging.signal.aborted]).toEqual([true, true]));
      expect((await run.summary()).status).toBe("cancelling");

      charging.finish("charged");
      expect(await run.result()).toMatchObject({ status: "cancelled", waiting: [] });

      const results = (await eventsOf(run, /^agent.tool.(completed|failed)$/)).map(({ data }) => data);
      expect(results.sort((a, b) => String(a.call).localeCompare(String(b.call)))).toMatchObject([
        { tool: "look", error: { code: "cancelled" } },
        { tool: "charge", output: "charged" },
        { tool: "pay", error: { code: "cancelled" } },
      ]);
      expect([paid, requests.length]).toEqual([[], 1]);
    });

    it("cancels down through a sub-agent, and is cancelling until its command's whole process group has gone", async () => {
      const files = {
        ...agent({ agents: ["runner"] }),
        "troupe.yaml": { sandbox: "off" },
        "agents/runner.yaml": { instructions: "Run it.", tools: ["shell"] },
        "job.sh": "sleep 600 & sh stubborn.sh $$ $! & wait",
        "stubborn.sh": "trap '' TERM; echo $1 $2 $$ > ids; mv ids pids; until [ -e gate ]; do sleep 0.02; done",
      };
      const respond: Respond = ({ agent }) => ({
        calls: [agent === "a" ? ["runner", { task: "Run the job." }] : ["shell", { command: "sh job.sh" }]],
      });
      const { troupe, dir } = await stage(files, { respond });
      const run = await troupe.start({ ...TASK, id: "r", allow: ["sh job.sh"] });
      const pids = await eventually(() => readFileSync(join(dir, "pids"), "utf8").split(" ").map(Number));
      const [job = 0, sleeper = 0, stubborn = 0] = pids;

      await run.cancel();
      await eventually(() => expect([job, sleeper].filter(isAlive)).toEqual([]));

      // On a stalled machine, the grace may have run out and the last one have been killed.
      const { status } = await run.summary();
      if (isAlive(stubborn)) expect(status).toBe("cancelling");

      write(dir, { gate: "" });
      expect((await run.result()).status).toBe("cancelled");
      expect(pids.filter(isAlive)).toEqual([]);
      expect(await eventsOf(run, /^agent.cancelled$/)).toMatchObject([{ stream: "r/runner-1.1" }, { stream: "r" }]);
    });

    it('goes on when the model says "done" while the check fails, and shows it the output', async () => {
      const files = { ...agent({ tools: ["write_file"], until: "sh check.sh" }), "check.sh": CHECK };
      const respond = inTurn("Done.", { calls: [["write_file", { path: "answer", content: "42" }]] }, "Done now.");
      const { troupe, requests } = await stage(files, { respond });
      const run = await troupe.start(TASK);

      expect(await run.result()).toMatchObject({ status: "completed", output: "Done now." });
      expect((await eventsOf(run, /^agent.round.checked$/)).map(({ data }) => data.passed)).toEqual([false, true]);
      expect(requests.map(({ messages }) => JSON.stringify(messages).includes(COMPLAINT))).toEqual([false, true, true]);
    });

    it.for([
      { calls: "different calls with equal results", input: (n: number) => n, output: () => 0, isStuck: false },
      { calls: "equal calls with different results", input: () => 0, output: (n: number) => n, isStuck: false },
      { calls: "equal calls with equal results", input: () => 0, output: () => 0, isStuck: true },
    ])("judges whether $calls are a stuck loop", async ({ input, output, isStuck }) => {
      const work = vi.fn((): number => output(work.mock.calls.length));
      const respond = (request: ModelRequest): Say =>
        turnOf(request) < 3 ? { calls: [["work", { task: input(turnOf(request)) }]] } : "Done.";
      const files = agent({ tools: ["work"], limits: { repeats: 2 } });
      const { troupe } = await stage(files, { plugins: [tool("work", { run: work })], respond });

      const ending = isStuck ? { status: "failed", errorCode: "stuck" } : { status: "completed" };
      expect(await (await troupe.start(TASK)).result()).toMatchObject(ending);
      expect(work).toHaveBeenCalledTimes(3);
    });
  });
}
