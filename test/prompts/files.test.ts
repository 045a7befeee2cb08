import { describe, expect, it } from "vitest";
import { load, template } from "./support.ts";

const PARENT = template(
  "variables:\n  tone: { default: warm }",
  "Start.\n{% block style %}\nBe {{ tone }}.\n{% endblock %}\n{% block end %}End.{% endblock %}\n",
);

describe("a prompt's text", () => {
  it("is left alone without front matter", async () => {
    const text = "Explain {{ user.name }} and {% include 'x' %}.\n\n---\n\n{% unclosed\n";
    expect((await load({ "prompts/p.md": text })).text()).toBe(text);
  });

  it("is left alone in inline instructions", async () => {
    expect((await load({ "agents/a.yaml": { instructions: "{{ agent }}" } })).text()).toBe("{{ agent }}");
  });

  it("takes typed values and defaults", async () => {
    const head = `variables:
  shop: string
  most: integer
  strict: boolean
  tags: list
  owner: object
  tone: { enum: [warm, dry], default: warm }
  note: { required: false }`;
    const body = `{{ shop }} {{ most | plus: 1 }} {% unless strict %}lax{% endunless %} {{ tags }} {{ owner.name }} \
{{ tone }}{{ note }}{% if note %}!{% endif %} {% raw %}{{ kept }}{% endraw %}`;
    const variables = { shop: "A&B", most: "3", strict: "no", tags: ["x"], owner: { name: "Al" } };

    const { text } = await load({ "prompts/p.md": template(head, body), "agents/a.yaml": { prompt: "p", variables } });
    expect(text()).toBe('A&B 4 lax ["x"] Al warm {{ kept }}');
  });

  it("never evaluates a value, also on its way through a parent's block", async () => {
    const tone = "{{ agent }} {% endblock %}{% include '.env' %}";
    const { text } = await load({
      "prompts/parent.md": PARENT,
      "prompts/p.md": template("extends: parent", "{% block style %}{{ block.super }}{% endblock %}"),
      "agents/a.yaml": { prompt: "p", variables: { tone } },
    });

    expect(text()).toBe(`Start.\nBe ${tone}.\nEnd.`);
  });

  it.each([
    [{ TROUPE_ENV: "production" }, "a: careful"],
    [{ TROUPE_ENV: "ci" }, "a: ci"],
    [{}, "a: none"],
  ])("depends on the environment %j", async (env, expected) => {
    const body = `{{ agent }}: {% if environment == "production" %}careful{% else %}{{ environment | default: "none" }}{% endif %}`;
    expect((await load({ "prompts/p.md": template("", body) }, env)).text()).toBe(expected);
  });

  it("replaces, adds to and follows what it inherits, over several generations", async () => {
    const { text } = await load({
      "prompts/parent.md": PARENT,
      "prompts/middle.md": template(
        "extends: parent\nvariables:\n  tone: { default: dry }",
        "{% block style %}{{ block.super }} {% block length %}Be long.{% endblock %}{% endblock %}\nMiddle.",
      ),
      "prompts/p.md": template(
        "extends: middle",
        "{% block length %}Be brief.{% endblock %}\n{% block end %}Bye.{% endblock %}\nLast.",
      ),
    });

    expect(text()).toBe("Start.\nBe dry. Be brief.\nBye.\n\nMiddle.\n\nLast.");
  });
});

describe("a prompt's version", () => {
  const CLEAN = template("extends: parent", "Café.\n");
  const outcome = async (files: Parameters<typeof load>[0]) => {
    const { prompts, text } = await load({ "prompts/parent.md": PARENT, ...files });
    return [prompts.get("p").version, text()];
  };

  it.each([
    ["p.MD", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["p.md", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
    ["p.md", Buffer.from(CLEAN, "latin1")],
  ])("and text are the same however it was saved (%#)", async (name, content) => {
    expect(await outcome({ [`prompts/${name}`]: content })).toEqual(await outcome({ "prompts/p.md": CLEAN }));
  });

  it("changes with its text or its parent's, while stray space round the front matter changes no text", async () => {
    const [version, text] = await outcome({ "prompts/p.md": CLEAN });
    const spaced = await outcome({ "prompts/p.md": `\n${CLEAN.replaceAll("---", "--- ")}` });
    const adopted = await outcome({ "prompts/p.md": CLEAN, "prompts/parent.md": "Other." });

    expect(new Set([version, spaced[0], adopted[0]]).size).toBe(3);
    expect(spaced[1]).toBe(text);
  });
});

describe("a mistake", () => {
  it.each([
    ["variables:\n  shop: string", "Hi\n{% if false %}\n{{ shpo }}{% endif %}", ':7: there is no variable "shpo".'],
    ["", "{{ failure_rat }}", ':3: there is no variable "failure_rat". Did you mean "failure_rate"?'],
    ["", "{{ env.ANTHROPIC_API_KEY }}", ':3: there is no variable "env".'],
    ["extend: base", "", ':2: unknown key "extend". Did you mean "extends"?'],
    ["extends: bas", "", ':2: There is no prompt "bas". Did you mean "base"?'],
    ["extends: ../.env", "", ':2: "extends" must be the name of a file in prompts/'],
    ["extends: p", "", ":2: prompts extend each other in a cycle: p → p."],
    ["extends: base", "\n{% block rule %}{% endblock %}", ':5: "base" has no block "rule". Did you mean'],
    ["extends: base", "{% if agent %}{% block role %}{% endblock %}{% endif %}", ':4: there is already a block "role"'],
    ["extends: base", "{% block role %}{% endblock %}\n{% block role %}{% endblock %}", ':5: the block "role" is here'],
    ["", "\n{% block role %}", ':4: the block "role" has no {% endblock %}.'],
    ["", "{% block %}{% endblock %}", ":3: a block needs a name"],
    ["", "Hi\n{% if agent %}", ":4: tag {% if agent %} not closed."],
    ["", "Hi\n{{ agent", ':4: output "{{ agent" not closed.'],
    ["", "{{ agent | upcas }}", ':3: undefined filter: upcas. Did you mean "upcase"?'],
    ["", "{% include '.env' %}", ':3: tag "include" not found.'],
    ["", "{{ 'now' | date: '%s' }}", ":3: undefined filter: date."],
    ["", "{{ agent | where_exp: 'x', agent }}", ":3: undefined filter: where_exp."],
    [
      "",
      "{% for n in (1..999999999) %}{% endfor %}",
      ":3: its ranges and filters make more than the limit of 50 million",
    ],
    ["", `{% for n in (1..2000) %}${"x".repeat(1000)}{% endfor %}`, ": it comes to more than a million characters."],
    ["variables:\n  o: { default: { a: 1 } }", "{{ o.b }}", ":5: undefined variable: o.b."],
    ["variables:\n  n: int", "", ':3: "variables.n'],
    ["variables:\n  n: { type: number, default: many }", "", ':3: the default of "n" must be a number.'],
    ["variables:\n  agent: string", "", ':3: "agent" is built in.'],
    ["extends: parent\nvariables:\n  tone: number", "", ':4: "tone" is inherited, and must keep its type, string.'],
  ])("in a prompt is reported once, by line, and stops only its agents (%#)", async (head, body, message) => {
    const { warnings, agents, text } = await load({
      "prompts/parent.md": PARENT,
      "prompts/p.md": template(head, body),
      "agents/b.yaml": "prompt: parent",
    });

    expect(warnings).toEqual([expect.stringContaining(`prompts/p.md${message}`)]);
    expect(text).toThrow(message);
    expect(agents.all.map(({ name }) => name)).toEqual(["b"]);
  });

  it.each([
    ["prompt: p", ':1: the prompt "p" needs "most". Give it under "variables".'],
    ["prompt: p\nvariables:\n  mosst: 1", ':3: the prompt "p" declares no variable "mosst". Did you mean "most"?'],
    ["prompt: p\nvariables:\n  most: 1.5", ':3: "most" must be a whole number.'],
    ["prompt: p\nvariables:\n  most: 1\n  tone: worm", ':4: "tone" cannot be "worm". Did you mean "warm"?'],
    ["prompt: plain\nvariables: { most: 1 }", ":2: prompts/plain.md has no front matter"],
    ["instructions: Hi\nvariables: { most: 1 }", ':2: "instructions" are plain text.'],
  ])("in an agent's values is reported by line (%#)", async (agent, message) => {
    const { warnings } = await load({
      "prompts/p.md": template("variables:\n  most: integer\n  tone: { enum: [warm, dry], required: false }", "Hi"),
      "prompts/plain.md": "At most {{ most }}",
      "agents/a.yaml": agent,
    });

    expect(warnings).toEqual([expect.stringContaining(`agents/a.yaml${message}`)]);
  });

  it.each([
    ["\n", ":1: it is empty."],
    [template("variables:\n  o: { default: {} }", "{{ o.b }}"), ":5: undefined variable: o.b."],
    ["---\nextends: base\nHi", ":1: the front matter has no end. Close it with a line of ---."],
    [template("extends: critic", ""), ":2: prompts extend each other in a cycle: base → critic → base."],
    [template("variables:\n  shop: string", ""), ':3: "shop" needs a default'],
  ])("in base is blamed on the user's file, and not on the roles (%#)", async (base, message) => {
    const { warnings } = await load({ "prompts/base.md": base, "prompts/p.md": "Hi" });
    expect(warnings).toEqual([expect.stringContaining(`prompts/base.md${message}`)]);
  });
});
