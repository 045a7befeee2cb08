import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { Projector } from "../../services/projections/projector.ts";
import { BUILT_IN, BUILT_IN_FOLDER, ROLES } from "../../services/prompts/built-in.ts";
import { PromptRenderer } from "../../services/prompts/renderer.ts";
import { defineAgent } from "../../services/system/index.ts";
import { cli } from "../support/cli.ts";
import { type Files, folder, project, write } from "../support/folder.ts";
import { type Respond, taskOf } from "../support/scripted-model.ts";
import { open, seen } from "../support/troupe.ts";
import { load, template } from "./support.ts";

const RULE = "do not take its word.";

/** Its projector has no views, so these also show that a prompt which names no failure rate asks for none. */
async function roles(files: Files) {
  const { prompts } = await load({ "prompts/p.md": "Hi", ...files });
  const renderer = new PromptRenderer({ prompts }, Object.create(Projector.prototype));

  return Promise.all(ROLES.map(async (role) => (await renderer.role(role)).instructions));
}

it("has a file for each built-in prompt", () => {
  expect(readdirSync(BUILT_IN_FOLDER).sort()).toEqual(BUILT_IN.map((name) => `${name}.md`).sort());
});

it("brings an addition to base to every role", async () => {
  const before = await roles({});

  expect(before.every((text) => text.startsWith("You ") && text.endsWith(RULE))).toBe(true);
  expect(await roles({ "prompts/base.md": template("extends: base", "Sign as {{ agent }}.") })).toEqual(
    before.map((text, index) => `${text}\n\nSign as ${ROLES[index]}.`),
  );
});

it("leaves each role its own text under a plain base", async () => {
  expect(await roles({ "prompts/base.md": "Mind {{ this }}.\n" })).toEqual(
    (await roles({})).map((text) => text.replace(/.*$/, "Mind {{ this }}.")),
  );
});

it("gives a goal the user's roles, and records their versions", async () => {
  const { troupe } = await open(project({ "prompts/critic.md": "Be harsh." }));
  const { data } = await seen(await troupe.start({ goal: "Go" }), "orchestrator.started");

  expect(data.definition).toMatchObject({
    planner: { prompt: { name: "planner", version: expect.stringMatching(/^[\da-f]{12}$/) } },
    debate: { members: [{}, { name: "critic", agent: { instructions: "Be harsh.", prompt: { name: "critic" } } }, {}] },
  });
});

it("stops goals, and no other agent, when a role is broken", async () => {
  const { troupe } = await open(
    project({ "prompts/critic.md": template("", "{{ x }}"), "agents/a.yaml": "prompt: worker" }),
  );

  await expect(troupe.start({ goal: "Go" })).rejects.toThrow("prompts/critic.md:3:");
  expect((await (await troupe.start({ agent: "a", task: "Go" })).result()).status).toBe("completed");
});

it("renders for an agent made in code, in a workflow", async () => {
  const { troupe, requests } = await open(
    project({
      "prompts/p.md": template("variables:\n  shop: string", "{{ agent }} at {{ shop }}"),
      "workflows/w.yaml": "steps:\n  one: { agent: a, task: Go }",
    }),
    { plugins: [defineAgent({ name: "a", prompt: "p", variables: { shop: "Acme" } })] },
  );
  const run = await troupe.start({ workflow: "w" });
  await run.result();

  expect(requests[0]?.instructions).toBe("a at Acme");
  expect(JSON.stringify((await seen(run, "workflow.started")).data)).not.toContain("draft");
});

it("gives an agent the failure rate of its own last 20 runs", async () => {
  const model: Respond = (request) =>
    taskOf(request) === "fail" ? { error: { code: "bad_request", message: "No." } } : "Done.";
  const { troupe, requests } = await open(
    project({
      "prompts/parent.md": template("", "{{ failure_rate }} of {{ recent_runs }}"),
      "prompts/p.md": template("extends: parent", ""),
      "agents/a.yaml": "prompt: p",
      "agents/b.yaml": "prompt: p",
    }),
    { model },
  );

  for (const task of ["fail", ...Array(21).fill("pass")]) await (await troupe.start({ agent: "a", task })).result();
  await (await troupe.start({ agent: "b", task: "pass" })).result();

  const told = requests.map(({ instructions }) => instructions);
  expect(told.slice(0, 3)).toEqual(["0 of 0", "1 of 1", "0.5 of 2"]);
  expect(told.slice(-3)).toEqual(["0.05 of 20", "0 of 20", "0 of 0"]);
});

it("keeps a run on its text and version when the file is edited", async () => {
  const dir = project({ "prompts/p.md": template("", "Old {{ agent }}"), "agents/a.yaml": "prompt: p" });
  const hang = () => new Promise<never>(() => {});
  const first = await open(dir, { model: hang });
  const old = await seen(await first.troupe.start({ id: "r", agent: "a", task: "Go" }), "agent.started");
  await first.crash();

  write(dir, { "prompts/p.md": template("", "New {{ agent }}") });
  const { troupe, requests } = await open(dir);
  await (await troupe.start({ id: "r", agent: "a", task: "Go" })).result();
  const fresh = await seen(await troupe.start({ agent: "a", task: "Go" }), "agent.started");

  expect(requests[0]?.instructions).toBe("Old a");
  expect(fresh.data.definition).toMatchObject({ instructions: "New a", prompt: { name: "p" } });
  expect(fresh.data.definition).not.toMatchObject({ prompt: Reflect.get(Object(old.data.definition), "prompt") });
});

it("lists and prints prompts from the built command", async () => {
  const dir = project({ "prompts/critic.md": template("", "{{ x }}") });
  const listed = (await cli(dir, ["prompts", "--json"])).json();

  expect(listed).toContainEqual(expect.objectContaining({ name: "base", origin: "built-in", error: null }));
  expect(listed).toContainEqual(
    expect.objectContaining({ name: "critic", origin: "prompts/critic.md", version: null }),
  );
  expect((await cli(dir, ["prompts", "critic", "--built-in"])).stdout).toContain("You are the Critic.");
  expect(await cli(folder(), ["prompts", "critc"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "critic"?'),
  });
});
