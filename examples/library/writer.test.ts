import assert from "node:assert/strict";
import { test } from "node:test";
import { createTestTroupe, inTurn, scriptedModel } from "troupe/testing";

test("the writer is told which order it is", async (context) => {
  const model = scriptedModel(inTurn("Thanks!"));
  const troupe = await createTestTroupe({ dir: ".", model });
  context.after(() => troupe.close());

  const run = await troupe.start({ workflow: "thanks", input: { order: "9", to: [] } });

  assert.equal((await run.result()).status, "waiting");
  assert.match(JSON.stringify(model.requests), /order 9/);
});
