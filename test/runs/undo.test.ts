import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { write } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { say, stage } from "../workflow/stage.ts";

function booking(undo = vi.fn()) {
  const keys: string[] = [];
  const definition = tool("book", { run: ({ what }, { key }) => keys.push(key) && `ticket for ${what}`, undo });
  return { undo, keys, definition };
}
const book = (what: string, needs: string[] = []) => ({ tool: "book", with: { what }, needs });

it("takes back the calls of the whole tree, newest first, once, and lists what it cannot", async () => {
  const { undo, keys, definition } = booking();
  const steps = {
    a: book("{{ input.first }}"),
    b: { agent: "clerk", task: "Book", needs: "a" },
    mail: { tool: "mail", needs: "b" },
    look: say(1),
    end: { tool: "broken", needs: "mail" },
  };
  const { run, finish } = await stage(
    { steps },
    {
      input: { first: "flight" },
      tools: [definition, tool("mail")],
      files: { "agents/clerk.yaml": { instructions: "Book.", tools: "book" } },
      model: inTurn({ calls: [["book", { what: "hotel" }]] }, "Done."),
    },
  );
  await finish();

  const [undoing] = await Promise.all([run.undo(), run.undo()]);
  expect(await undoing.result()).toMatchObject({
    id: "r-undo",
    status: "completed",
    output: {
      undone: [{ input: { what: "hotel" } }, { input: { what: "flight" } }],
      left: [{ tool: "mail", reason: "The tool mail has no way to undo a call." }],
    },
  });

  await (await run.undo()).result();
  expect(undo.mock.calls.map(([input, output, { undoes, run }]) => [input.what, output, undoes, run])).toEqual([
    ["hotel", "ticket for hotel", keys[1], "r"],
    ["flight", "ticket for flight", keys[0], "r"],
  ]);
});

it("restores files, refuses one that has changed since, and takes that up when it is asked again", async () => {
  const put = (path: string, content: string, needs: string[] = []) => ({
    tool: "write_file",
    with: { path, content },
    needs,
  });
  const steps = { a: put("old.txt", "1"), b: put("old.txt", "2", ["a"]), c: put("new/file.txt", "3", ["b"]) };
  const { run, dir } = await stage({ steps }, { files: { "old.txt": "0" } });
  await run.result();

  write(dir, { "new/file.txt": "mine" });
  expect(await (await run.undo()).result()).toMatchObject({
    status: "failed",
    output: { left: [{ input: { path: "new/file.txt" } }] },
  });
  expect(["old.txt", "new/file.txt"].map((path) => readFileSync(join(dir, path), "utf8"))).toEqual(["0", "mine"]);

  write(dir, { "new/file.txt": "3" });
  expect(await (await run.undo()).result()).toMatchObject({
    id: "r-undo-2",
    status: "completed",
    output: { undone: [{}] },
  });
  expect(existsSync(join(dir, "new"))).toBe(false);
});

it("does not repeat a compensation that was under way in a crash", async () => {
  const { undo, definition } = booking(vi.fn(() => new Promise(() => {})));
  const {
    run,
    finish,
    crash,
    join: reopen,
    clock,
  } = await stage({ steps: { a: book("flight") } }, { tools: [definition] });
  await finish();

  await run.undo();
  await vi.waitFor(() => expect(undo).toHaveBeenCalled());
  await crash();

  const resumed = await (await (await reopen()).troupe.find("r")).undo();
  expect((await clock.until(resumed.result())).waiting).toMatchObject([{ kind: "unknown", tool: "book" }]);

  await resumed.resolve(undefined, { as: "done" });
  expect([(await resumed.result()).status, undo.mock.calls.length]).toEqual(["completed", 1]);
});

it("is refused for a run that has not ended, and for part of one", async () => {
  const steps = { a: { agent: "parrot", task: "Go" }, b: { approval: "Go on?", needs: "a" } };
  const { run, troupe, finish } = await stage({ steps });
  await finish();

  await expect(run.undo()).rejects.toThrow(/has not ended/);
  await expect((await troupe.find("r/a")).undo()).rejects.toThrow(/part of run "r"/);
});
