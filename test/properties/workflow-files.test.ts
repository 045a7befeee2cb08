import fc from "fast-check";
import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { WorkflowDefinition } from "../../events/steps.ts";
import { Project } from "../../services/project/project.ts";
import { loadSettings } from "../../services/project/settings/settings.ts";
import { splitFrontMatter } from "../../services/project/syntax/front-matter.ts";
import { WorkflowFile } from "../../services/project/workflow-file.ts";
import { workflowFrom } from "../../services/project/workflows.ts";
import { locatedYaml, parseYaml } from "../../services/project/yaml.ts";
import type { ProjectAgent } from "../../services/prompts/prompt.ts";
import { project } from "../support/folder.ts";
import { altered, anywhere, cases, json, mistyped, orProblem, textOf } from "../support/property.ts";
import { tool } from "../support/troupe.ts";

const SYNTAX = [..."{}[]:,-?#&*!|>'\"%\t \n", "{{", "<<: ", "&a ", "*a", "!!binary ", "---\n", "__proto__"];

const REFUND = {
  description: "Refunds",
  input: { order: "string", to: "string[]?", cents: { type: "integer", default: 1 } },
  schedule: { cron: "0 9 * * 1-5", timezone: "UTC", input: { order: "9" } },
  concurrency: 8,
  on_failure: "continue",
  steps: {
    order: { tool: "find", with: { id: "{{ input.order }}" }, retry: { times: 2, wait: "1s" }, timeout: "1m" },
    draft: { agent: "clerk", needs: ["order"], task: "About {{ steps.order.output }}", if: "input.cents > 0" },
    check: { approval: "Send {{ steps.order.output }}?", needs: ["draft"], with: { a: 1 } },
    pause: { sleep: "10m", needs: "check" },
    ask: { tool: "ask_user", with: { question: "Why?" } },
    vote: { debate: "Which?", members: ["clerk", { agent: "clerk", name: "other" }], options: ["a", "b"], quorum: 2 },
    mails: { tool: "find", needs: ["pause"], for_each: "{{ input.to }}", with: { id: "{{ item }}" }, optional: true },
  },
  output: "{{ steps.draft.output }}",
};

/** Reads a workflow's text as loading its file does. */
function loader() {
  const dir = project();
  const around = new Project(dir, loadSettings(dir, {}));

  around.define(tool("find", { input: z.object({ id: z.string() }) }), "the test");
  around.define(tool("ask_user"), "the test");
  around.agents.add("clerk", "the test", { name: "clerk", models: ["script/test"] } as ProjectAgent);

  return (text: string) => {
    const located = locatedYaml({ name: "w.yaml", text }, WorkflowFile);
    return workflowFrom("w", located, new Map([["w", located]]), around);
  };
}

describe("a workflow's file", () => {
  it("holds what was written, as YAML or as JSON", () => {
    const property = fc.property(json, (value) => {
      for (const text of [dump({ value }), JSON.stringify({ value })]) {
        expect(JSON.stringify(parseYaml({ name: "w.yaml", text }, z.unknown()))).toBe(JSON.stringify({ value }));
      }
    });
    fc.assert(property, cases(60));
  });

  it("is refused if it is JSON that has been cut", async () => {
    const [load, text] = [loader(), JSON.stringify(REFUND, null, 1)];

    const property = fc.asyncProperty(anywhere, async (cut) => {
      expect(await orProblem(() => load(text.slice(0, cut % text.length)))).toBeInstanceOf(Problem);
    });
    await fc.assert(property, cases(50));
  });

  it("gives steps that a run can record, or a problem with a line of the file, whatever is wrong", async () => {
    const load = loader();
    const spoiled = fc.oneof(
      altered(fc.constant(REFUND)).map((value) => dump(value)),
      mistyped(fc.constant(dump(REFUND)), SYNTAX),
    );
    expect(load(dump(REFUND)).steps).toHaveLength(7);

    const property = fc.asyncProperty(spoiled, async (text) => {
      const result = await orProblem(() => load(text));

      if (result instanceof Problem) {
        const [, line = "1"] = /^w\.yaml:(\d+)?/.exec(result.message) ?? expect.unreachable(result.message);
        expect(Number(line)).toBeLessThanOrEqual(text.split("\n").length + 1);
      } else {
        const steps = result.steps.filter((step) => !("debate" in step));
        expect(WorkflowDefinition.shape.steps.safeParse(JSON.parse(JSON.stringify(steps))).error).toBeUndefined();
      }
    });
    await fc.assert(property, cases(80));
  });

  it("may read a step if, and only if, following its needs leads there", async () => {
    const load = loader();
    const graph = fc.array(fc.tuple(fc.array(anywhere, { maxLength: 2 }), anywhere), {
      minLength: 1,
      maxLength: 70,
      size: "max",
    });

    const property = fc.asyncProperty(graph, anywhere, async (rows, odd) => {
      const needs = rows.map(([picks], step) =>
        step === 0 ? [] : picks.map((pick) => step - 1 - (pick % Math.min(step, 4))),
      );
      const before: number[][] = [];
      for (const own of needs) before.push([...new Set(own.flatMap((need) => [need, ...before[need]]))]);

      // All read a step that they may, but for one that reads any.
      const stray = odd % rows.length;
      const reads = rows.map(([, pick], step) =>
        step === stray ? pick % rows.length : before[step][pick % before[step].length],
      );
      const steps = reads.map((read, step) => [
        `s${step}`,
        {
          approval: read === undefined ? "Go?" : `{{ steps.s${read}.output }}`,
          needs: needs[step].map((need) => `s${need}`),
        },
      ]);

      const result = await orProblem(() => load(JSON.stringify({ steps: Object.fromEntries(steps.reverse()) })));
      const flaw = `w.yaml:1: step "s${stray}" reads "s${reads[stray]}", so add "s${reads[stray]}" to its needs.`;
      expect(result instanceof Problem && result.message).toBe(!before[stray].includes(reads[stray]) && flaw);
    });
    await fc.assert(property, cases(20));
  });
});

it("front matter and its body each keep their lines' numbers, and a head with no end is refused", () => {
  const lines = fc.array(
    textOf([..."a:- #\t"], 5).filter((line) => !/^---\s*$/.test(line)),
    { maxLength: 4 },
  );

  const property = fc.property(fc.nat(2), lines, lines, (blank, head, body) => {
    const opening = [...Array(blank).fill(""), "---", ...head];
    const split = (all: string[]) => splitFrontMatter({ name: "p.md", text: `${all.join("\n")}\n` });
    const parts = split([...opening, "---", ...body, "---"]);

    expect(parts?.head.text.split("\n")).toEqual([...Array(blank + 1).fill(""), ...head, ""]);
    expect(parts?.body.split("\n")).toEqual([...Array(opening.length + 1).fill(""), ...body, "---", ""]);
    expect(() => split(opening)).toThrow("p.md:1: the front matter has no end");
  });
  fc.assert(property, cases(100));
});
