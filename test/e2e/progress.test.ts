import { expect, it } from "vitest";
import { project } from "../support/folder.ts";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { open, tool } from "../support/troupe.ts";
import { treeOf } from "./tree.ts";

it("names a sub-agent by its task", async () => {
  const dir = project({
    "agents/lead.yaml": { instructions: "Lead.", agents: ["helper"] },
    "agents/helper.yaml": { instructions: "Help." },
  });
  const lead = inTurn({ calls: [["helper", { task: "Count the files" }]] }, "Done.");
  const { troupe } = await open(dir, {
    model: (asked, signal) => (asked.agent === "lead" ? lead(asked, signal) : "5"),
  });
  const run = await troupe.start({ id: "r", agent: "lead", task: "Go." });
  await run.result();

  expect(await treeOf(run)).toBe("✓ r  lead\n  ✓ helper: Count the files");
});

it("explains an item's failure once, and leaves no step running in a workflow that has failed", async () => {
  const steps = { each: { tool: "pay", for_each: ["a"], with: {} }, after: { tool: "pay", needs: ["each"] } };
  const pay = tool("pay", { run: () => Promise.reject(new Error("No money.")) });
  const { troupe } = await open(project({ "workflows/w.yaml": { steps } }), { plugins: [pay] });
  const run = await troupe.start({ id: "r", workflow: "w" });
  await run.result();

  expect(await treeOf(run)).toBe("✗ r  w\n  ✗ each  1 item\n    ✗ each[0] a  pay · No money.\n  · after");
});

it("shows a conversation turn by turn, also across a Coder that fails", async () => {
  const coder = inTurn({ calls: [["look"]] }, "One.", { calls: [["look"]] }, { stop: "refused" });
  const model: Respond = (asked, signal) => {
    if (asked.agent === "router") return { json: { next: "coder", reason: "More." } };
    if (asked.agent !== "coder") return "A scope.";
    return taskOf(asked).startsWith("Third") ? "Three." : coder(asked, signal);
  };
  const { troupe } = await open(project(), { model, plugins: [tool("look")] });
  const run = await troupe.startFlow({ id: "c", message: "First" });

  for (const message of ["Second", "Third"]) {
    await run.result();
    await run.say(message);
  }
  await run.result();

  expect((await treeOf(run)).replace(/(✗ coder).*/, "$1")).toBe(`▸ c  First
  ✓ reasoner
  ✓ coder  One.
    ✓ look
  ✓ you  Second
  ✓ router-1
  ✗ coder
    ✓ look
  ✓ you  Third
  ✓ router-2
  ✓ coder~2  Three.
  ? you`);
});
