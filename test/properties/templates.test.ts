import fc from "fast-check";
import { Liquid } from "liquidjs";
import { describe, expect, it } from "vitest";
import { compile, render } from "../../actors/templates/template.ts";
import { Problem } from "../../commands/problem.ts";
import { asText, type JsonObject } from "../../events/json.ts";
import * as prompts from "../../services/prompts/liquid.ts";
import {
  anywhere,
  awkwardName,
  cases,
  expectDeliberate,
  json,
  mistyped,
  orProblem,
  textOf,
} from "../support/property.ts";

const SYNTAX = [..."{}%|:.,[]()-'\" \n1", "{{", "}}", "{%", "%}", "input", "..", "if ", "for ", "raw", "__proto__"];

const reference = new Liquid({
  strictVariables: true,
  ownPropertyOnly: true,
  lenientIf: true,
  outputEscape: (value) => asText(value ?? ""),
});

const name = fc.oneof(
  { arbitrary: fc.constantFrom("a", "b", "a-b", "first", "size"), weight: 5 },
  awkwardName.filter((text) => /^\w+$/.test(text)),
);
const path = fc.array(name, { maxLength: 2 }).map((names) => ["input", ...names].join("."));
const filter = fc.constantFrom(
  "",
  "",
  "",
  " | default: 1",
  " | json",
  " | size",
  " | join: ','",
  " | upcase",
  " | first",
);
const expression = fc.tuple(path, filter).map((parts) => parts.join(""));

const fields = <Value>(value: fc.Arbitrary<Value>) =>
  fc.record({ a: value, b: value, "a-b": value, size: value }, { requiredKeys: ["a"] });
const scope = fields(fc.oneof(json, fields(json))).map((input): JsonObject => JSON.parse(JSON.stringify({ input })));

const piece = fc.oneof(
  textOf([..."ab \n}%é"], 4),
  expression.map((text) => `{{ ${text} }}`),
  path.map((text) => `{% if ${text} %}yes{% else %}no{% endif %}`),
  path.map((text) => `{% for each in ${text} %}{{ each }},{% endfor %}`),
  fc.constant("{% raw %}{{ kept }}{% endraw %}"),
);
const template = fc.array(piece, { maxLength: 4 }).map((pieces) => `>${pieces.join("")}`);

function outcome(work: () => unknown) {
  try {
    return JSON.stringify(work() ?? null);
  } catch {
    return "it fails";
  }
}

describe("a workflow's template", () => {
  it("gives the text that Liquid gives, and fails where that does", () => {
    const property = fc.property(template, scope, (text, given) => {
      expect(outcome(() => render(text, () => given))).toBe(outcome(() => reference.parseAndRenderSync(text, given)));
    });
    fc.assert(property, cases(100));
  });

  it("that is one expression gives the value that Liquid gives", () => {
    const property = fc.property(expression, scope, (text, given) => {
      const own = outcome(() => render(`{{ ${text} }}`, () => given));
      expect(own).toBe(outcome(() => reference.evalValueSync(text, given)));
    });
    fc.assert(property, cases(200));
  });

  it("never renders what is put in", () => {
    const property = fc.property(template, json, (text, value) => {
      const rendered = render(["{{ input.text }}", "<{{ input.text }}>", "{{ input.value }}"], () => ({
        input: { text, value },
      }));
      expect(JSON.stringify(rendered)).toBe(JSON.stringify([text, `<${text}>`, value]));
    });
    fc.assert(property, cases(100));
  });

  it("is refused if it stops inside a tag", () => {
    const property = fc.property(expression, anywhere, fc.boolean(), (text, cut, isBlock) => {
      const whole = isBlock ? `{% if input %}{{ ${text} }}{% endif %}` : `{{ ${text} }}`;
      expect(() => compile(whole.slice(0, 2 + (cut % (whole.length - 2))))).toThrow(/not closed/);
    });
    fc.assert(property, cases(100));
  });

  it("gives JSON or a reason, however it is mistyped", () => {
    const written = fc.oneof(
      template,
      expression.map((text) => `{{ ${text} }}`),
    );

    const property = fc.property(fc.oneof(textOf(SYNTAX), mistyped(written, SYNTAX)), scope, (text, given) => {
      const before = JSON.stringify(given);
      let value: unknown = null;

      try {
        value = render(text, () => given);
      } catch (error) {
        expectDeliberate((error as Error).message);
      }
      expect(JSON.stringify(value)).toBeTypeOf("string");
      expect(JSON.stringify(given)).toBe(before);
    });
    fc.assert(property, cases(200));
  });
});

it("a prompt gives text, or a problem that names its file, however it is mistyped", async () => {
  const property = fc.asyncProperty(
    mistyped(template, [...SYNTAX, "{% block a %}", "{% endblock %}"]),
    scope,
    async (text, given) => {
      const result = await orProblem(() => {
        const nodes = prompts.parse(text, "p.md");
        prompts.variablesIn(nodes);
        return prompts.render([nodes], new Map(), given, "p.md");
      });

      if (result instanceof Problem) expect(result.message).toMatch(/^p\.md:/);
      else expect(result).toBeTypeOf("string");
    },
  );
  await fc.assert(property, cases(200));
});
