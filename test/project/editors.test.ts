import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { load } from "js-yaml";
import { expect, it } from "vitest";
import { EDITOR_SCHEMAS } from "../../services/contracts/editors.ts";

const ROOT = new URL("../../", import.meta.url);
const read = (path: string) => readFileSync(new URL(path, ROOT), "utf8");
const shipped = (kind: string) => JSON.parse(read(`dist/schemas/${kind}.json`));

const ajv = new Ajv({ validateFormats: false, allowUnionTypes: true });
for (const kind of ["troupe", "agent", "workflow"]) ajv.addSchema(shipped(kind), kind);

/** The schema's verdict and the loader's, which must agree. */
function verdicts(kind: string, text: string) {
  const value = text.replace(/^#.*/gm, "").trim() ? load(text) : null;
  return [ajv.validate(kind, value), EDITOR_SCHEMAS[`${kind}.json`].schema.safeParse(value ?? {}).success];
}

it("accept every definition among the examples", () => {
  const files = readdirSync(new URL("examples", ROOT), { recursive: true, encoding: "utf8" }).flatMap((path) => {
    const [, kind] = /(?:^|\/)(troupe|agent|workflow)(?:s\/[^/]+|\.\w+)?\.ya?ml$/.exec(path) ?? [];
    return kind ? [{ kind, path }] : [];
  });

  expect(new Set(files.map(({ kind }) => kind)).size).toBe(3);
  for (const { kind, path } of files) expect(verdicts(kind, read(`examples/${path}`)), path).toEqual([true, true]);
});

it.each([
  ["troupe", ""],
  ["troupe", 'model: [a/b, c/d]\nlimits: { cost: 5 }\nallow: ["npm test", "git diff *"]'],
  ["troupe", 'model: a/b\nlimits: { cost: $2.50, turns: "5", time: 1h30m, rounds: }\nallow:\nroles: { ops: ana }'],
  ["troupe", 'models: { a/b: { price: 0, tools: "no" }, a/c: { price: { input: 3, output: $15 } } }'],
  ["agent", "instructions: Fix\ntools: [read_file, shell]\nuntil: npm test\nlimits: { cost: 5, turns: 30, time: 8h }"],
  ["agent", 'prompt: p\ntools: shell\nuntil: { command: make, worktree: yes }\ntemperature: "0.2"\nlimits:'],
  ["agent", "instructions: Hi\noutput: { type: object, properties: { short: { type: string } } }"],
  [
    "workflow",
    `concurrency: "8"
input: { order: string, to: "string[]?", n: { type: integer, default: 1 } }
schedule: 0 9 * * 1-5
steps:
  1: { tool: find_order, with: { id: "{{ input.order }}" }, retry: 3, timeout: }
  draft: { agent: support, needs: 1, task: Answer, retry: { times: "2", wait: 5s }, optional: "true" }
  check: { approval: Send?, needs: [draft, 1], if: input.n > 3 }
  pause: { sleep: 10m, needs: , if: false }
  mails: { tool: mail, for_each: "{{ input.to }}", with: { to: "{{ item }}" } }
  vote: { debate: Why?, members: [a, { agent: b, veto: true, model: a/b }] }
output: "{{ steps.draft.output }}"`,
  ],
])("accept the forms that people write (%#)", (kind, text) => {
  expect(verdicts(kind, text)).toEqual([true, true]);
});

it.each([
  ["troupe", "modle: a/b"],
  ["troupe", "limits: { cots: 5 }"],
  ["troupe", "limits: { cost: lots }"],
  ["troupe", "cache: 90"],
  ["agent", "instruction: Hi"],
  ["agent", "until: { command: make, round: 3 }"],
  ["agent", "until: { rounds: 3 }"],
  ["workflow", "description: No steps"],
  ["workflow", "steps: { a: { tool: t, need: b } }"],
  ["workflow", "steps: { a: { tool: t, retry: { times: 1, wiat: 1s } } }"],
  ["workflow", "steps: { a: { tool: t, retry: { wait: 1s } } }"],
  ["workflow", "steps: { a: { tool: t, retry: 500 } }"],
  ["workflow", "steps: { a: { tool: t, optional: maybe } }"],
  ["workflow", "steps: { a: { tool: t, timeout: soon } }"],
  ["workflow", "steps: { a: { approval: Go?, role: } }"],
  ["workflow", "steps: { a: { sleep: 1s } }\ninput: { n: text }"],
])("reject, in a %s file, %j", (kind, text) => {
  expect(verdicts(kind, text)).toEqual([false, false]);
});

it.each(["troupe", "agent", "workflow"])("describe every key of a %s file", (kind) => {
  const undescribed: string[] = [];

  JSON.stringify(shipped(kind), (_, node) => {
    const keys = node?.additionalProperties === false ? Object.keys(node.properties) : [];
    undescribed.push(...keys.filter((key) => !node.properties[key].description));
    return node;
  });

  expect(undescribed).toEqual([]);
});
