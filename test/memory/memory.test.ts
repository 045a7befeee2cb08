import { describe, expect, it } from "vitest";
import type { Memory } from "../../events/memory.ts";
import { project } from "../support/folder.ts";
import { inTurn, type Respond, taskOf, turnOf } from "../support/scripted-model.ts";
import { history, open, seen } from "../support/troupe.ts";

const texts = (memories: Memory[]) => memories.map(({ text }) => text);

describe("recall", () => {
  it("gives the newest hundred whatever the query, and older entries by relevance, each once", async () => {
    const { troupe, clock } = await open(project());
    const memory = troupe.memory();

    await memory.add("The boiler is in the cellar.");
    await memory.add("The cat is called Mo.");
    for (let n = 1; n <= 100; n++) {
      await clock.advance(1, 0);
      await memory.add(n === 100 ? "The boiler was serviced." : `Entry ${n}`);
    }

    const all = texts(await memory.recall("boilers", { limit: 1000 }));
    expect(all).toHaveLength(101);
    expect(all.slice(0, 2).sort()).toEqual(["The boiler is in the cellar.", "The boiler was serviced."]);
    expect(all).not.toContain("The cat is called Mo.");
    expect(texts(await memory.recall("cat", { limit: 2 }))).toEqual([
      "The cat is called Mo.",
      "The boiler was serviced.",
    ]);
  });

  it.for([{}, { embedding: "script/one" }])("never crosses subjects, with the settings %j", async (settings) => {
    const { troupe } = await open(project({ "troupe.yaml": settings }));
    const subjects = ["ann", "Ann", "null", "ann b", undefined];

    for (const subject of subjects) await troupe.memory({ subject }).add(`Tea for ${subject}`);
    for (const subject of subjects)
      expect(texts(await troupe.memory({ subject }).recall("tea"))).toEqual([`Tea for ${subject}`]);
  });

  it("gives an agent its own entries and the shared ones", async () => {
    const { troupe } = await open(project());
    for (const agent of ["a", "b", undefined]) await troupe.memory({ agent }).add(`Tea of ${agent}`);

    expect(texts(await troupe.memory({ agent: "a" }).recall("tea")).sort()).toEqual(["Tea of a", "Tea of undefined"]);
  });

  it("gives metadata back, and filters by it", async () => {
    const memory = (await open(project())).troupe.memory();
    await memory.add("First order", { metadata: { order: 1, tags: ["x"] } });
    await memory.add("Second order", { metadata: { order: 2 } });

    expect(await memory.recall("order", { metadata: { order: 1 } })).toMatchObject([
      { metadata: { order: 1, tags: ["x"] } },
    ]);
  });
});

it("what is removed or cleared stays gone after a rebuild, and takes nobody else's with it", async () => {
  const { troupe } = await open(project());
  const [ann, bob] = [troupe.memory({ subject: "ann" }), troupe.memory({ subject: "bob" })];
  const [id] = [await ann.add("One"), await ann.add("Two"), await bob.add("Three")];

  expect(await bob.remove(id)).toEqual([]);
  expect(await ann.remove(id)).toEqual([id]);
  expect(await ann.clear()).toBe(1);
  await troupe.rebuild();

  expect([await ann.list(), texts(await bob.list())]).toEqual([[], ["Three"]]);
});

describe("an agent with memory", () => {
  const files = { "agents/a.yaml": { instructions: "Help.", memory: true } };

  it("is reminded of its earlier answers for the same subject alone, and its history says of what", async () => {
    const { troupe, requests } = await open(project(files), { model: (request) => `Answer to: ${taskOf(request)}` });

    async function ask(task: string, subject: string) {
      const run = await troupe.start({ agent: "a", task, subject });
      await run.result();
      return (await seen(run, "agent.recalled")).data.memories;
    }

    await ask("Refund my kettle", "ann");

    expect(await ask("Where is the kettle?", "bob")).toEqual([]);
    expect(await ask("Kettles again", "ann")).toMatchObject([{ kind: "result", text: "Answer to: Refund my kettle" }]);
    expect(JSON.stringify(requests.at(-1)?.messages)).toContain("<memories>");
  });

  it("keeps a note under its run's subject, which an undo takes back", async () => {
    const model = inTurn({ calls: [["memory_add", { text: "Ann takes tea." }]] }, "Noted.");
    const { troupe } = await open(project(files), { model });
    const notes = () => troupe.memory({ subject: "ann" }).list({ kind: "note" });

    const run = await troupe.start({ id: "r", agent: "a", task: "Note it.", subject: "ann" });
    await run.result();
    expect(await notes()).toMatchObject([{ text: "Ann takes tea.", agent: "a", run: "r" }]);

    await (await run.undo()).result();
    expect(await notes()).toEqual([]);
  });

  it("cannot ask for another subject's", async () => {
    const model: Respond = (request) =>
      turnOf(request)
        ? "Done."
        : {
            calls: [
              ["memory_recall", { query: "pin", subject: "bob" }],
              ["memory_recall", { query: "pin" }],
            ],
          };
    const { troupe } = await open(project(files), { model });
    await troupe.memory({ subject: "bob" }).add("The pin is 4711.");

    const run = await troupe.start({ agent: "a", task: "Find the pin.", subject: "ann" });
    await run.result();

    expect(JSON.stringify(await history(run))).not.toContain("4711");
  });
});

describe("repeats of one text", () => {
  const helper = { "agents/a.yaml": { instructions: "Help.", memory: true } };

  async function recalledFor(task: string, notes: string[], files = {}) {
    const { troupe } = await open(project({ ...helper, ...files }));
    for (const note of notes) await troupe.memory().add(note);

    const { data } = await seen(await troupe.start({ agent: "a", task }), "agent.recalled");
    return texts(data.memories as Memory[]);
  }

  it("do not crowd out other entries", async () => {
    const notes = ["An invoice is due in a month, or so they say.", ...Array(20).fill("Invoice in cents.")];
    expect(await recalledFor("invoice", notes)).toHaveLength(2);
  });

  it("go together", async () => {
    const memory = (await open(project())).troupe.memory();
    const [id] = [
      await memory.add("The code is 4711."),
      await memory.add("The code is 4711."),
      await memory.add("Other."),
    ];

    await memory.remove(id);
    expect(texts(await memory.list())).toEqual(["Other."]);
  });

  it("are not recalled merely for having the nearest vector", async () => {
    const files = { "troupe.yaml": { embedding: "script/one" } };
    expect(await recalledFor("Paint a fence", ["Total the invoices in cents."], files)).toEqual([]);
  });
});

it("filters by a number that is given as text", async () => {
  const memory = (await open(project())).troupe.memory();
  await memory.add("An order.", { metadata: { order: 7 } });

  expect(await memory.clear({ metadata: { order: "7" } })).toBe(1);
});
