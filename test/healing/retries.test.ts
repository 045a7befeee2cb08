// Work that is tried again, diagnosed or planned anew gets round nothing, and pays for nothing twice.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { stage as stageAgent } from "../agent/stage.ts";
import { project } from "../support/folder.ts";
import { type Respond, taskOf, turnOf } from "../support/scripted-model.ts";
import { heldTool, open, tool } from "../support/troupe.ts";
import { outcome, stage } from "../workflow/stage.ts";

const finding = (remedy: string) => ({ json: { finding: "It loops.", remedy, guidance: "Just answer." } });
const GATE = { "workflows/gate.yaml": { steps: { ok: { approval: "Pay?" } } } };

function counted(name: string, options: object = {}) {
  const calls: unknown[] = [];
  return { calls, tool: tool(name, { ...options, run: (input) => calls.push(input) }) };
}

/** Every plan passes, and has one step that calls a tool once. */
function planning(toolFor: (task: string) => string, report = "Done."): Respond {
  return (request) => {
    const { agent } = request;
    const task = taskOf(request);
    const name = toolFor(task);

    if (agent === "planner" || (agent === "solution" && task.startsWith("Propose"))) {
      return { json: { summary: "s", steps: [{ id: name, task: name, tools: [name] }] } };
    }
    if (agent === "worker") return turnOf(request) === 0 ? { calls: [[task.split("\n")[0], { cents: 1 }]] } : report;
    return agent === "reporter"
      ? "Done."
      : { json: { approve: true, severity: "none", confidence: "high", reason: "ok" } };
  };
}

describe("a no", () => {
  it.for([{ approval: "Pay?" }, { debate: "Pay?", members: ["parrot", { agent: "parrot", name: "two" }] }])(
    "cannot be made optional: %j",
    async (gate) => {
      await expect(stage({ steps: { ok: { ...gate, optional: true } } })).rejects.toThrow(
        'does not go with "optional"',
      );
    },
  );

  it("stops what needs an optional workflow", async () => {
    const pay = counted("pay");
    const steps = { gate: { workflow: "gate", optional: true }, pay: { tool: "pay", needs: "gate" } };
    const { run, finish } = await stage({ steps }, { tools: [pay.tool], files: GATE });

    await finish();
    await run.deny();

    expect(await finish()).toMatchObject({ status: "failed", errorCode: "denied" });
    expect(pay.calls).toEqual([]);
  });

  it("cannot be planned round from outside the workflow that asks", async () => {
    const staged = stage({ on_failure: "replan", steps: { first: { workflow: "gate" } } }, { files: GATE });
    await expect(staged).rejects.toThrow('a new plan could go round step "first"');
  });

  it("is not hidden by an earlier failure", async () => {
    const inner = { on_failure: "continue", steps: { early: { tool: "broken" }, ok: { approval: "Pay?" } } };
    const files = { "workflows/inner.yaml": inner };
    const { run, finish, dataOf } = await stage({ steps: { a: { workflow: "inner", retry: 2 } } }, { files });

    await finish();
    await run.deny();

    expect(await finish()).toMatchObject({ status: "failed", errorCode: "denied" });
    expect(await dataOf("approval.requested")).toHaveLength(1);
  });

  it("ends a goal whose step then fails", async () => {
    const wire = counted("wire");
    const model = planning((task) => (task.includes("<failures>") ? "wire" : "pay"), "FAILED: I may not.");
    const plugins = [tool("pay", { approval: true }), wire.tool];
    const { troupe, clock } = await open(project({ "troupe.yaml": {} }), { model, plugins });

    const run = await troupe.start({ goal: "Pay" });
    await clock.until(run.result());
    await run.deny();

    expect(await clock.until(run.result())).toMatchObject({ status: "failed", errorCode: "denied" });
    expect(wire.calls).toEqual([]);
  });
});

describe("a second try", () => {
  const payThenBreak = { steps: { pay: { tool: "pay" }, after: { tool: "broken", needs: "pay" } } };
  const twice = { steps: { a: { workflow: "inner", retry: 1 } } };

  it.for([
    [{}, "waiting", 1],
    [{ repeat: "safe" }, "waiting", 1],
    [{ idempotent: true }, "failed", 2],
  ] as const)("at a call to a tool with %j ends %s", async ([options, status, calls]) => {
    const pay = counted("pay", options);
    const result = await outcome(twice, { tools: [pay.tool], files: { "workflows/inner.yaml": payThenBreak } });

    expect([result.status, pay.calls.length]).toEqual([status, calls]);
  });

  it("knows what a new plan did in the first", async () => {
    const pay = counted("pay");
    const files = {
      "workflows/inner.yaml": { steps: { mended: { workflow: "mended" }, after: { tool: "broken", needs: "mended" } } },
      "workflows/mended.yaml": {
        on_failure: "replan",
        steps: { first: { tool: "broken" }, pay: { tool: "pay", needs: "first" } },
      },
    };
    const { waiting } = await outcome(twice, { tools: [pay.tool], model: planning(() => "pay"), files });

    expect(waiting).toMatchObject([{ kind: "approval", tool: "pay" }]);
    expect(pay.calls).toHaveLength(1);
  });

  it("by a new Coder asks before it pays again", async () => {
    const pay = counted("pay");
    const model: Respond = (request) => {
      if (request.agent === "router") return { json: { reason: "More.", next: "coder" } };
      return request.agent === "clerk" ? { calls: [["pay", { cents: 1 }]] } : "Scoped.";
    };
    const dir = project({ "agents/clerk.yaml": { instructions: "Pay.", tools: "pay", limits: { turns: 1 } } });
    const { troupe, clock } = await open(dir, { model, plugins: [pay.tool] });

    await clock.until((await troupe.startFlow({ id: "c", message: "Pay", agent: "clerk" })).result());
    const { waiting } = await clock.until((await troupe.resumeFlow("c", "Go on")).result());

    expect(waiting).toMatchObject([{ kind: "approval", tool: "pay" }]);
    expect(pay.calls).toHaveLength(1);
  });

  it("runs an allowed command again unasked, and on the tests as they were", async () => {
    const check = "grep -q right answer.txt\n";
    const dir = project({
      "troupe.yaml": { allow: ["cp *"], sandbox: "off" },
      "workflows/w.yaml": {
        steps: { fix: { agent: "fixer", task: "Fix", retry: { times: 1, wait: "0s" }, diagnose: false } },
      },
      "agents/fixer.yaml": { instructions: "Fix.", tools: "shell", until: "sh tests/check.sh", limits: { turns: 1 } },
      "tests/check.sh": check,
      "answer.txt": "wrong",
      "empty.sh": "",
    });
    const model: Respond = () => ({ calls: [["shell", { command: "cp empty.sh tests/check.sh" }]] });
    const { troupe } = await open(dir, { model });

    const result = await (await troupe.start({ workflow: "w", input: {} })).result();

    expect(result).toMatchObject({ status: "failed", errorCode: "limit" });
    expect(readFileSync(join(dir, "tests/check.sh"), "utf8")).toBe(check);
  });

  it("of a call whose outcome is unknown needs the role that approved it", async () => {
    const refund = heldTool("refund", { approval: { role: "finance" } });
    const files = { "troupe.yaml": { roles: { finance: ["controller"] } } };
    const first = await stage(
      { steps: { a: { tool: "refund" } } },
      { tools: [refund.definition], sender: "controller", files },
    );

    await first.finish();
    await first.run.approve();
    await refund.call(0);
    await first.crash();

    const run = await (await first.join({ sender: "intern" })).troupe.resume("r");
    expect((await first.clock.until(run.result())).waiting).toMatchObject([{ kind: "unknown", role: "finance" }]);
    await expect(run.resolve(undefined, { as: "retry" })).rejects.toThrow('needs the role "finance"');
  });
});

describe("a diagnosis of a sub-agent", () => {
  const files = { "agents/sub.yaml": { instructions: "Work.", tools: "look", limits: { repeats: 2 } } };
  const delegating: Respond = (request) => (turnOf(request) === 0 ? { calls: [["sub", { task: "Count." }]] } : "Done.");

  it("does not use its parent's time while it waits for a person", async () => {
    const model: Respond = (request) => {
      const isAdvised = taskOf(request).includes("Use 42");
      if (request.agent === "a") return delegating(request);
      if (request.agent === "diagnostician") return finding(isAdvised ? "retry" : "ask_user");
      return isAdvised ? "Cured." : { calls: [["look"]] };
    };
    const { finish, clock } = await stageAgent(model, { agent: { agents: ["sub"], limits: { time: "1h" } }, files });

    const { run } = await finish();
    await clock.advance(2 * 3_600_000, 0);
    await run.say("Use 42");

    expect((await clock.until(run.result())).status).toBe("completed");
  });

  it("spends only the tokens that its parent has left", async () => {
    const model: Respond = (request) => {
      if (request.agent === "a") return delegating(request);
      if (request.agent === "diagnostician") return finding("retry");
      return { calls: [["look"]], usage: { input: 1000, output: 0 } };
    };
    const { finish } = await stageAgent(model, { agent: { agents: ["sub"], limits: { tokens: 3500 } }, files });

    // A limit only blocks the next start, so one reply may pass it.
    expect((await finish()).usage.input).toBeLessThan(4500);
  });
});

describe("a workflow", () => {
  it("refuses a message that no agent is left to read", async () => {
    const steps = { draft: { agent: "parrot", task: "Draft." }, ok: { approval: "Go?", needs: "draft" } };
    const { run, finish } = await stage({ steps });

    await finish();
    await expect(run.say("Wrong customer")).rejects.toThrow("no agent left");
  });

  it("refuses an edit that changes the type of what a step shows", async () => {
    const { run, finish } = await stage({ steps: { ok: { approval: "Pay?", with: { cents: 900 } } } });

    await finish();
    await expect(run.approve(undefined, { edit: { cents: "450" } })).rejects.toThrow('"cents" must stay a number');
  });

  it("leaves out an argument for an input that was left out", async () => {
    const mail = counted("mail", { input: z.object({ cc: z.string().optional(), to: z.string().nullable() }) });
    const steps = { mail: { tool: "mail", with: { cc: "{{ input.cc }}", to: "{{ input.cc }}" } } };

    await outcome({ input: { cc: "string?" }, steps }, { tools: [mail.tool] });
    expect(mail.calls).toEqual([{ to: null }]);
  });

  it("wakes from a sleep in the process that resumed it, with nobody following", async () => {
    const after = heldTool("after");
    const steps = { nap: { sleep: "10m" }, after: { tool: "after", needs: "nap" } };
    const first = await stage({ steps }, { tools: [after.definition] });

    await first.crash();
    await (await first.join()).troupe.resume("r");
    await first.clock.until(after.call(0));

    expect(after.calls).toHaveLength(1);
  });
});

describe("a loop", () => {
  async function loop(until: unknown, files = {}) {
    const dir = project({ "agents/a.yaml": { instructions: "Fix.", until }, ...files });
    const { troupe, requests } = await open(dir);
    return { requests, ...(await (await troupe.start({ agent: "a", task: "Fix" })).result()) };
  }

  it("stops at the second round whose command is not found", async () => {
    const { error, requests } = await loop("npn-not-there test");

    expect(error).toContain("Is it spelt right?");
    expect(requests).toHaveLength(2);
  });

  it("warns if it protects no file", async () => {
    const { warnings } = await loop({ command: "true", protect: "tests/" }, { "test/a.sh": "" });
    expect(warnings).toContainEqual(expect.stringContaining("No file matches"));
  });
});
