import { describe, expect, it, vi } from "vitest";
import { stage as agentStage } from "../agent/stage.ts";
import { inTurn, type Respond, taskOf, turnOf } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { stage } from "../workflow/stage.ts";

const finding = (remedy: string, more = {}) => ({
  json: { finding: "It looks in vain.", remedy, guidance: "Just answer.", ...more },
});
const stuck: Respond = () => ({ calls: [["echo", { value: 1 }]] });

const files = {
  "agents/clerk.yaml": {
    instructions: "Work.",
    tools: "echo",
    model: "script/one, script/two",
    limits: { repeats: 2 },
  },
};
const CLERK = { steps: { a: { agent: "clerk", task: "Count." } } };

/** The clerk is stuck until `isCured`. */
function ward(diagnostician: Respond, isCured: (request) => boolean = () => false, workflow = CLERK) {
  const model: Respond = (request, signal) => {
    if (request.agent === "diagnostician") return diagnostician(request, signal);
    return isCured(request) ? "Cured." : stuck(request, signal);
  };
  return stage(workflow, { files, model });
}

describe("a step that is stuck", () => {
  it("is shown to the diagnostician, tried again with its guidance, and the finding is kept", async () => {
    const { finish, requests } = await ward(
      () => finding("retry"),
      (request) => taskOf(request).includes("Just answer."),
    );

    expect(await finish()).toMatchObject({
      output: { a: "Cured." },
      findings: [{ run: "r/a~diagnosis", remedy: "retry", finding: "It looks in vain." }],
    });
    const examination = requests.find(({ agent }) => agent === "diagnostician");
    expect([examination.model, examination.tools]).toEqual(["script/one", []]);
    expect(taskOf(examination)).toMatch(/is stuck.*called: echo/s);
  });

  it("can move to another model on its own list, and to no other", async () => {
    const diagnostician = inTurn(
      finding("switch_model", { model: "script/foreign" }),
      finding("switch_model", { model: "script/two" }),
    );
    const { finish, requests } = await ward(diagnostician, ({ model }) => model === "script/two");

    expect((await finish()).output).toEqual({ a: "Cured." });
    expect(requests.map(({ model }) => model)).not.toContain("script/foreign");
  });

  it("can ask the user, whose answer reaches the next try", async () => {
    const diagnostician: Respond = (request) => finding(taskOf(request).includes("Use 42") ? "retry" : "ask_user");
    const { run, finish } = await ward(diagnostician, (request) => taskOf(request).includes("Use 42"));

    expect((await finish()).waiting).toMatchObject([{ kind: "message", question: "It looks in vain.\nJust answer." }]);
    await run.say("Use 42");
    expect((await finish()).output).toEqual({ a: "Cured." });
  });

  it.each([
    ["remedies run out", () => finding("retry"), 2, /is stuck.*Diagnosis: It looks in vain/s],
    ["it is given up", () => finding("give_up"), 1, /Diagnosis: It looks in vain\.\nJust answer/],
    ["a remedy is not open to it", () => finding("replan"), 0, /is stuck.*could not be diagnosed/s],
  ])("fails when %s", async (_when, diagnostician, count, error) => {
    const summary = await (await ward(diagnostician)).finish();

    expect(summary).toMatchObject({ status: "failed", error: expect.stringMatching(error) });
    expect(summary.findings).toHaveLength(count);
  });

  it("is left alone if the step says so", async () => {
    const diagnostician = vi.fn();
    const { finish } = await ward(diagnostician, undefined, { steps: { a: { ...CLERK.steps.a, diagnose: false } } });

    expect((await finish()).errorCode).toBe("stuck");
    expect(diagnostician).not.toHaveBeenCalled();
  });
});

describe("a tool step that asks for a diagnosis", () => {
  const picky = (options: object) => {
    const run = vi.fn(({ n }) => (n === 2 ? "fine" : Promise.reject(new Error("n must be 2."))));
    return { run, tools: [tool("picky", { run, ...options })] };
  };
  const steps = { a: { tool: "picky", with: { n: 1 }, diagnose: true } };
  const model = () => finding("retry", { input: { n: 2 } });

  it("is called again with other arguments, if it only reads", async () => {
    const { finish } = await stage({ steps }, { ...picky({ readOnly: true }), model });
    expect((await finish()).output).toEqual({ a: "fine" });
  });

  it("needs a person to agree if it changes anything, and a no is the end of it", async () => {
    const { tools, run: called } = picky({});
    const { run, finish } = await stage({ steps }, { tools, model });

    expect((await finish()).waiting).toMatchObject([{ kind: "approval", input: { n: 2 } }]);
    await run.deny();
    expect([(await finish()).errorCode, called.mock.calls.length]).toEqual(["denied", 1]);
  });

  it("may use another of the workflow's tools, and never one from outside it", async () => {
    const switching = (name: string) => finding("switch_tool", { tool: name, input: { value: "spare" } });
    const workflow = { steps: { ...steps, b: { tool: "echo" } } };
    const { finish } = await stage(workflow, {
      tools: picky({}).tools,
      model: inTurn(switching("shell"), switching("echo")),
    });

    expect((await finish()).output).toMatchObject({ a: "spare" });
  });
});

it("diagnoses a sub-agent at its second failure, and gives its parent the result", async () => {
  const model: Respond = (request) => {
    if (request.agent === "diagnostician") return finding("retry");
    if (request.agent === "helper") return taskOf(request).includes("Just answer.") ? "Cured." : { stop: "refused" };
    return turnOf(request) < 2 ? { calls: [["helper", { task: "Help." }]] } : JSON.stringify(request.messages.at(-1));
  };
  const { finish } = await agentStage(model, {
    agent: { agents: "helper" },
    files: { "agents/helper.yaml": { instructions: "Help." } },
  });

  expect(await finish()).toMatchObject({ output: expect.stringContaining("Cured."), findings: [{ remedy: "retry" }] });
});
