import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { project } from "../support/folder.ts";
import { taskOf } from "../support/scripted-model.ts";
import { heldTool, history, open, tool } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";

const echo = tool("echo", { readOnly: true, run: ({ value }) => value });

async function begin(workflow: object, plugins = [echo], input: unknown = {}) {
  const dir = project({ "workflows/w.yaml": workflow, "agents/parrot.yaml": { instructions: "Repeat." } });
  const { troupe } = await open(dir, { plugins, model: taskOf });
  return troupe.start({ workflow: "w", input });
}

it("starts each step as soon as its own needs are met", async () => {
  const held = heldTool("held");
  const step = (name: string, ...needs: string[]) => ({ tool: "held", with: { name }, needs });
  const run = await begin(
    {
      steps: {
        slow: step("slow"),
        quick: step("quick"),
        next: step("next", "quick"),
        join: step("join", "slow", "next"),
      },
    },
    [held.definition],
  );
  const call = (name: string) => held.calls.find(({ input }) => input.name === name);

  await held.call(1);
  call("quick")?.finish(1);
  (await held.call(2)).finish(2);
  await settle();
  expect(held.calls.map(({ input }) => input.name).sort()).toEqual(["next", "quick", "slow"]);

  call("slow")?.finish(3);
  (await held.call(3)).finish(4);
  expect((await run.result()).output).toEqual({ slow: 3, quick: 1, next: 2, join: 4 });
});

it("runs no more steps at once than its concurrency, in the order that they are written", async () => {
  const held = heldTool("held");
  const steps = Object.fromEntries([..."abcde"].map((name) => [name, { tool: "held", with: { name } }]));
  const run = await begin({ concurrency: 2, steps }, [held.definition]);

  for (let done = 0; done < 5; done++) {
    await settle();
    expect(held.calls).toHaveLength(Math.min(done + 2, 5));
    held.calls[done].finish(null);
  }

  await run.result();
  expect((await history(run)).flatMap(({ type, data }) => (type === "workflow.step.started" ? data.step : []))).toEqual(
    [..."abcde"],
  );
});

it("starts nothing after a step fails, lets running steps finish, and withdraws approvals", async () => {
  const held = heldTool("held");
  const steps = {
    bad: { tool: "held", with: { bad: true } },
    good: { tool: "held" },
    later: { tool: "held", needs: ["good"] },
    asks: { tool: "asks" },
  };
  const run = await begin({ steps }, [held.definition, tool("asks", { approval: true })]);
  await held.call(1);

  held.calls.find(({ input }) => input.bad)?.fail(new Error("No stock"));
  await settle();
  expect(await run.summary()).toMatchObject({ status: "running", waiting: [] });

  held.calls.find(({ input }) => !input.bad)?.finish("kept");
  expect(await run.result()).toMatchObject({ status: "failed", error: 'Step "bad" failed: No stock', output: null });
  expect(held.calls).toHaveLength(2);
});

it("runs more steps at once than fit in one commit", async () => {
  const steps = Object.fromEntries(
    Array.from({ length: 4500 }, (_, value) => [`s${value}`, { tool: "echo", with: { value } }]),
  );
  const { output } = await (await begin({ concurrency: 4500, steps })).result();

  expect(Object.values(output as object)).toEqual(Array.from({ length: 4500 }, (_, value) => value));
});

describe("a template", () => {
  const input = {
    order: { id: 9, lines: [1, 2] },
    none: null,
    name: "Zoë",
    trap: "{{ input.name }} {% include '.env' %}",
  };
  const rendered = async (value: unknown) =>
    (
      await begin({ steps: { a: { tool: "echo", with: { value } } }, output: "{{ steps.a.output }}" }, [echo], input)
    ).result();

  it.each([
    ["{{ input.order }}", input.order],
    ["{{ input.order.id }}", 9],
    ["{{ input.order.lines[1] }}", 2],
    ["{{ input.order.lines.size | plus: 1 }}", 3],
    ["{{ input.none }}", null],
    ["{{ input.absent | default: 'x' }}", "x"],
    ["Order {{ input.order }}", 'Order {"id":9,"lines":[1,2]}'],
    ["{{ input.name }}{{ input.order.id }}", "Zoë9"],
    ["{% for n in input.order.lines %}{{ n }};{% endfor %}", "1;2;"],
    [{ list: ["{{ input.order.id }}", 1] }, { list: [9, 1] }],
    ["{{ input.trap }}", input.trap],
    ["Said: {{ input.trap }}", `Said: ${input.trap}`],
  ])("%j gives %j", async (template, output) => {
    expect(await rendered(template)).toMatchObject({ status: "completed", output });
  });

  it.each([
    ["{{ input.ordr }}", /Step "a" failed: it could not start: undefined variable: input\.ordr\.$/],
    ["{{ input.constructor }}", /undefined variable/],
    ["{% for n in (1..999999999) %}x{% endfor %}", /limit/],
  ])("%s fails its step", async (template, error) => {
    expect((await rendered(template)).error).toMatch(error);
  });

  it("gives an agent its task from any ancestor's output", async () => {
    const steps = {
      "first-step": { tool: "echo", with: { value: { id: 9 } } },
      middle: { tool: "echo", needs: "first-step" },
      last: { agent: "parrot", needs: ["middle"], task: "About {{ steps.first-step.output }}" },
    };

    expect((await (await begin({ steps, output: { said: "{{ steps.last.output }}" } })).result()).output).toEqual({
      said: 'About {"id":9}',
    });
  });
});

it("refuses to write back a text from which a secret was removed", async () => {
  const steps = {
    read: { tool: "read_file", with: { path: "config" } },
    write: { tool: "write_file", needs: "read", with: { path: "config", content: "{{ steps.read.output }}" } },
  };
  const dir = project({ "workflows/w.yaml": { steps }, config: "token: abc123def456" });
  const { troupe } = await open(dir, { env: { API_TOKEN: "abc123def456" } });

  expect((await (await troupe.start({ workflow: "w" })).result()).error).toMatch(
    /not run: its arguments hold \[hidden secret\]/,
  );
  expect(readFileSync(join(dir, "config"), "utf8")).toBe("token: abc123def456");
});
