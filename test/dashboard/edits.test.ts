import { describe, expect, it } from "vitest";
import { addStep, link, removeStep, renameStep, setField } from "../../services/dashboard/editor/edits.ts";
import { outlineOf } from "../../services/dashboard/editor/outline.ts";

const TEXT = `# Pays an order back.
concurrency: 8    # no more

steps:
    # First, look it up.
    order: {tool: find_order, with: {id: '{{ input.order }}'}}

    pay:
        tool: refund      # asks first
        needs: [order]
        with: { cents: "{{ steps.order.output.cents }}" }
    1: { sleep: 10m, needs: pay }
output: "{{ steps.order.output }}"
`;

describe("an edit changes only its own lines", () => {
  it.each([
    ["a new step", addStep("mail", { tool: "mail" }), "output:", "    mail:\n        tool: mail\noutput:"],
    ["a field", setField("pay", ["tool"], "pay"), "tool: refund      # asks", "tool: pay # asks"],
    ["a link", link("order", "1", true), "needs: pay }", "needs: [ pay, order ] }"],
    ["a link that goes", link("order", "pay", false), "        needs: [order]\n", ""],
    ["the last argument", setField("pay", ["with", "cents"], undefined), /^ +with: \{ cents.*\n/m, ""],
    ["a step that goes", removeStep("1"), /^ +1: .*\n/m, ""],
    [
      "text that looks like YAML",
      setField(undefined, ["description"], "a: {{ b }} # c"),
      /$/,
      'description: "a: {{ b }} # c"\n',
    ],
  ])("for %s", (_, edit, before, after) => {
    expect(edit(TEXT)).toBe(TEXT.replace(before, after));
  });
});

it("a new name is followed by the needs and the templates, and by nothing else", () => {
  const renamed = renameStep("order", "found")(TEXT);

  expect(outlineOf(renamed).steps.map(({ id, needs }) => [id, needs])).toEqual([
    ["found", []],
    ["pay", ["found"]],
    ["1", ["pay"]],
  ]);
  expect(renamed.match(/steps\.\w+|input\.\w+|find_order|#.*/g)).toEqual(
    TEXT.replaceAll("steps.order", "steps.found").match(/steps\.\w+|input\.\w+|find_order|#.*/g),
  );
});

it.each([
  ["task: Follow steps.a, then {{ steps.a.output }}", "task: Follow steps.a, then {{ steps.z.output }}"],
  [`task: "{% if steps['a'].output %}{{ input.steps.a }}"`, `task: "{% if steps['z'].output %}{{ input.steps.a }}"`],
  ["if: steps.a.output and steps.ab.output", "if: steps.z.output and steps.ab.output"],
])("a new name is followed only where it is read: %s", (before, after) => {
  const text = (id, field) => `steps:\n  ${id}: { sleep: 1s }\n  b:\n    ${field}\n`;

  expect(renameStep("a", "z")(text("a", before))).toBe(text("z", after));
});

it("wrapped text and blank lines elsewhere stay as they were written", () => {
  const text = `description: >
  Pays an order
  back.


steps:
  a:
    agent: support
    task: Answer them
      kindly
    needs: [
      b,
    ]
  b:
    sleep: 1s
`;

  expect(setField("b", ["sleep"], "2s")(text)).toBe(text.replace("1s", "2s"));
});

it("a step that goes takes the links to it along", () => {
  expect(outlineOf(removeStep("pay")(TEXT)).steps).toMatchObject([{ id: "order" }, { id: "1", needs: [] }]);
});

it.each(["", "# To do.\n", "steps:\n", "steps: {}\n"])("the first step can be added to %j", (text) => {
  const added = addStep("a", { sleep: "1s" })(text);

  expect(added).toContain("steps:\n  a:\n    sleep: 1s\n");
  expect(added.includes("# To do.")).toBe(text.includes("#"));
});

it("a step that is an alias is drawn, and is not edited behind its twin's back", () => {
  const text = "steps:\n  a: &same { sleep: 1s }\n  b: *same\n";

  expect(outlineOf(text).steps).toMatchObject([{ kind: "sleep" }, { kind: "sleep", lines: [3, 3] }]);
  expect(() => setField("b", ["sleep"], "2s")(text)).toThrow("Change it in the YAML");
  expect(["a: [", "a: *b", "- a"].map(outlineOf)).toEqual([undefined, undefined, undefined]);
});
