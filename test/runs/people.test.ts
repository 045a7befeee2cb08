import { describe, expect, it, vi } from "vitest";
import { Problem } from "../../commands/problem.ts";
import { project, write } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { heldTool, history, open, seen, tool, typesIn } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";

const AGENT = { "agents/payer.yaml": { instructions: "Pay.", tools: ["refund"] } };
const refunds = (...amounts: number[]) => ({ calls: amounts.map((cents): [string, object] => ["refund", { cents }]) });

async function waitingOn(
  model = inTurn(refunds(1), "Paid."),
  approval: Parameters<typeof tool>[1] = { approval: true },
) {
  const dir = project(AGENT);
  const paid = vi.fn(({ cents }) => cents);
  const connect = () => open(dir, { model, plugins: [tool("refund", { ...approval, run: paid })] });

  const system = await connect();
  const run = await system.troupe.start({ id: "r", agent: "payer", task: "Pay" });
  return { ...system, connect, run, paid, waiting: (await run.result()).waiting };
}

describe("an approval", () => {
  it("is asked for each of three parallel calls, in any order, and the model goes on once", async () => {
    const { run, paid, waiting, requests } = await waitingOn(inTurn(refunds(1, 2, 3), "Paid."));
    const idFor = (cents: number) => waiting.find((wait) => "input" in wait && wait.input.cents === cents)?.id;

    expect(new Set(waiting.map(({ id }) => id)).size).toBe(3);
    expect(paid).not.toHaveBeenCalled();
    await expect(run.approve()).rejects.toThrow(/waiting on 3 approvals\. Name one/);

    await run.approve(idFor(3));
    await run.deny(idFor(1), { reason: "Too small" });
    expect((await run.result()).waiting).toMatchObject([{ id: idFor(2) }]);
    await run.approve(idFor(2));

    expect((await run.result()).status).toBe("completed");
    expect(requests).toHaveLength(2);
    expect(requests[1].messages.at(-1)).toEqual({
      role: "tool",
      results: [
        { output: "A person denied it: Too small", failed: true },
        { output: 2, failed: false },
        { output: 3, failed: false },
      ],
    });
  });

  it("is decided once, however many processes race for it", async () => {
    const { run, connect, waiting, paid } = await waitingOn();
    const others = await Promise.all([1, 2, 3].map(async () => (await connect()).troupe.find("r")));

    const answers = await Promise.allSettled([run, ...others].map((handle) => handle.approve(waiting[0].id)));

    expect(answers.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
    for (const answer of answers) {
      if (answer.status === "rejected") expect(answer.reason.message).toMatch(/already been decided/);
    }
    expect((await run.result()).status).toBe("completed");
    expect(paid).toHaveBeenCalledOnce();
  });

  it("is carried out by the process that drives the run, when another gives it", async () => {
    const { connect, run, requests } = await waitingOn();
    const other = await connect();

    await (await other.troupe.find("r")).approve();

    expect((await run.result()).status).toBe("completed");
    expect([requests.length, other.requests.length]).toEqual([2, 0]);
  });

  it("is accepted the instant that it is announced", async () => {
    const plugins = [tool("refund", { approval: true })];
    const { troupe } = await open(project(AGENT), { plugins, model: inTurn(refunds(1), refunds(2), "Paid.") });
    const run = await troupe.start({ agent: "payer", task: "Pay" });

    for await (const { type, data } of run.events()) {
      if (type === "approval.requested") await run.approve(String(data.request));
    }

    expect((await run.summary()).status).toBe("completed");
  });

  it("gives the same receipt when its command is sent again", async () => {
    const { troupe, run, waiting } = await waitingOn();
    const command = { type: "run.approve", id: "c1", to: "r", data: { request: waiting[0].id } };

    const receipt = await troupe.send(command);
    await run.result();
    expect(await troupe.send(command)).toEqual(receipt);
  });

  it('of "always" covers later calls of the whole run, after a restart too, and no other run', async () => {
    const dir = project({
      ...AGENT,
      "workflows/two.yaml": { steps: { a: { tool: "refund" }, b: { agent: "payer", task: "Pay", needs: ["a"] } } },
    });
    const options = { plugins: [tool("refund", { approval: true })], model: inTurn(refunds(1), "Paid.") };

    const first = await open(dir, options);
    await (await first.troupe.start({ id: "r", workflow: "two" })).result();
    await first.crash();
    await (await (await open(dir, { drives: "none" })).troupe.find("r")).approve(undefined, { always: true });

    const { troupe } = await open(dir, options);
    expect((await (await troupe.resume("r")).result()).status).toBe("completed");
    expect((await (await troupe.start({ workflow: "two" })).result()).status).toBe("waiting");
  });

  it('cannot be "always" where the tool asks each time', async () => {
    const { run } = await waitingOn(undefined, { approval: () => ({ reason: "Large" }) });
    await expect(run.approve(undefined, { always: true })).rejects.toThrow(/one at a time/);
  });

  it("is not asked for arguments that the tool would not take", async () => {
    const { troupe } = await open(
      project({ "workflows/w.yaml": { steps: { a: { tool: "shell", with: { command: "{{ 5 }}" } } } } }),
    );

    expect((await (await troupe.start({ workflow: "w" })).result()).error).toMatch(
      /Bad arguments for shell: "command": expected string/,
    );
  });

  it("finishes the run on the definition that it started with", async () => {
    const flow = (cents: number) => ({
      "workflows/w.yaml": { steps: { a: { tool: "refund", with: { cents } } }, output: "{{ steps.a.output }}" },
    });
    const dir = project(flow(1));
    const plugins = [tool("refund", { approval: true, run: ({ cents }) => cents })];

    const first = await open(dir, { plugins });
    await (await first.troupe.start({ id: "r", workflow: "w" })).result();
    await first.troupe.close();
    write(dir, flow(999));

    const run = await (await open(dir, { plugins })).troupe.find("r");
    await run.approve();
    expect((await run.result()).output).toBe(1);
  });

  it("says what is wrong with an answer that fits no request", async () => {
    const { run } = await waitingOn();

    await expect(run.approve("nonsense")).rejects.toThrow(/has no request "nonsense"\. Choose from: q/);
    await expect(run.resolve(undefined, { as: "failed" })).rejects.toThrow(/not waiting on any unknown outcome/);
  });
});

describe("a cancel", () => {
  it("withdraws approvals, and gives each call exactly one result", async () => {
    const { run, paid, waiting } = await waitingOn(inTurn(refunds(1, 2)));
    await run.cancel();

    expect(await run.result()).toMatchObject({ status: "cancelled", waiting: [] });
    expect((await typesIn(run)).filter((type) => type === "agent.tool.failed")).toHaveLength(2);
    await expect(run.approve(waiting[0].id)).rejects.toThrow(/already been decided/);
    expect(paid).not.toHaveBeenCalled();
  });

  it("goes down the tree and ends the model's stream, from another process too", async () => {
    const dir = project({
      "agents/a.yaml": { instructions: "Think." },
      "workflows/w.yaml": { steps: { a: { agent: "a", task: "T" } } },
    });
    const streams: { signal: AbortSignal; end(): void }[] = [];
    const error = { code: "cancelled", message: "Aborted" };
    const { troupe } = await open(dir, {
      model: (_request, signal) => new Promise((resolve) => streams.push({ signal, end: () => resolve({ error }) })),
    });
    const run = await troupe.start({ id: "r", workflow: "w" });
    await vi.waitFor(() => expect(streams).toHaveLength(1));

    await (await (await open(dir)).troupe.find("r")).cancel();
    await vi.waitFor(() => expect(streams[0].signal.aborted).toBe(true));
    expect((await run.summary()).status).toBe("cancelling");

    streams[0].end();
    expect((await run.result()).status).toBe("cancelled");
    expect((await typesIn(run)).slice(-3)).toEqual(["agent.cancelled", "workflow.step.failed", "workflow.cancelled"]);
  });

  it("signals an unsafe call, and stays cancelling until that has settled", async () => {
    const refund = heldTool("refund");
    const { troupe, requests } = await open(project(AGENT), {
      plugins: [refund.definition],
      model: inTurn(refunds(1)),
    });
    const run = await troupe.start({ agent: "payer", task: "Pay" });
    const call = await refund.call();

    await run.cancel();
    await settle();
    expect([call.signal.aborted, (await run.summary()).status]).toEqual([true, "cancelling"]);

    call.finish("paid after all");
    expect((await run.result()).status).toBe("cancelled");
    expect((await seen(run, "agent.tool.completed")).data.output).toBe("paid after all");
    expect(requests).toHaveLength(1);
  });

  it("waits for a person when the unsafe call's host has died", async () => {
    const dir = project(AGENT);
    const refund = heldTool("refund");
    const first = await open(dir, { plugins: [refund.definition], model: inTurn(refunds(1)) });
    await first.troupe.start({ id: "r", agent: "payer", task: "Pay" });
    await refund.call();
    await first.crash();

    const run = await (await open(dir)).troupe.find("r");
    await run.cancel();
    expect(await run.result()).toMatchObject({ status: "cancelling", waiting: [{ kind: "unknown" }] });

    await expect(run.resolve(undefined, { as: "retry" })).rejects.toThrow(/stopping/);
    await run.resolve(undefined, { as: "failed" });
    expect((await run.result()).status).toBe("cancelled");
  });

  it("keeps a child from ever starting if it comes first", async () => {
    const dir = project();
    const passive = await open(dir, { drives: "none" });
    await (await passive.troupe.start({ id: "r", goal: "Do it" })).cancel();

    const { troupe, requests } = await open(dir);
    const run = await troupe.resume("r");

    expect((await run.result()).status).toBe("cancelled");
    expect(requests).toEqual([]);
  });

  it("is refused for a run that has ended", async () => {
    const { run } = await waitingOn(inTurn("Nothing to pay."));
    const before = await history(run);

    await expect(run.cancel()).rejects.toThrow("That run has already ended: it is completed.");
    expect(await history(run)).toEqual(before);
  });
});

it("does not let an approval that is sent again land on the next request", async () => {
  const dir = project({
    ...AGENT,
    "workflows/w.yaml": { steps: { a: { agent: "payer", task: "A" }, b: { agent: "payer", task: "B", needs: "a" } } },
  });
  const paid = vi.fn();
  const { troupe } = await open(dir, {
    plugins: [tool("refund", { approval: true, run: paid })],
    model: inTurn(refunds(1), "Paid."),
  });
  const run = await troupe.start({ id: "r", workflow: "w" });
  const command = { type: "run.approve", id: "c1", to: "r" };

  await run.result();
  const receipt = await troupe.send(command);
  await run.result();

  expect(await troupe.send(command)).toEqual(receipt);
  expect((await run.result()).status).toBe("waiting");
  expect(paid).toHaveBeenCalledOnce();
});

it.each([
  [new DOMException("Aborted", "AbortError"), { status: "cancelling", waiting: [{ kind: "unknown" }] }],
  [new Problem("cancelled", "Nothing was sent."), { status: "cancelled" }],
])("takes an unsafe call that throws on a cancel as unknown, unless it knows better (%#)", async (error, summary) => {
  const refund = heldTool("refund");
  const { troupe } = await open(project(AGENT), { plugins: [refund.definition], model: inTurn(refunds(1)) });
  const run = await troupe.start({ agent: "payer", task: "Pay" });
  const call = await refund.call();

  await run.cancel();
  call.fail(error);

  expect(await run.result()).toMatchObject(summary);
});

it("cancels a running shell command without leaving a question", async () => {
  const dir = project({
    "workflows/w.yaml": { steps: { a: { tool: "shell", with: { command: "tail -f troupe.yaml" } } } },
  });
  const run = await (await open(dir)).troupe.start({ workflow: "w", allow: ["tail *"] });

  await seen(run, "approval.waived");
  await run.cancel();

  expect(await run.result()).toMatchObject({ status: "cancelled", waiting: [] });
});

it("refuses one run's request id for another run", async () => {
  const { troupe, clock, waiting } = await waitingOn();
  await clock.advance(1);

  const other = await troupe.start({ agent: "payer", task: "Pay" });
  await other.result();

  await expect(other.approve(waiting[0].id)).rejects.toThrow(/has no request/);
});
