import { expect, it } from "vitest";
import type { Views } from "../../infra/views/port.ts";
import { CORE } from "../../services/projections/core.ts";
import { draftOf } from "../../services/projections/drafts.ts";
import { inTurn } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { deleteBlobs, entomb, viewsHold } from "./erasing.ts";
import { onBoth, stage } from "./stage.ts";

const SECRET = "planted-4f9a";
const dump = async (views: Views) =>
  JSON.stringify(await Promise.all(CORE.tables.map((table) => views.select(table, { orderBy: "id" }))));

onBoth("an erased tree", (stage) => {
  it.each([
    ["stored", true],
    ["in the same batch", false],
  ])("leaves every table when its rows are %s, as after a rebuild", async (_, isStored) => {
    const { open } = await stage({ "agents/helper.yaml": { instructions: "Help.", tools: ["pay"] } });
    const model = inTurn({ calls: [["pay"]] }, "Done.");
    const { run, log, projector, views } = await open({ model, plugins: [tool("pay", { approval: true })] });
    await run("kept");
    await run("doomed", SECRET);
    expect(await dump(views)).toContain(SECRET);

    if (!isStored) await views.reset(CORE);
    await entomb(log, "doomed");
    await projector.catchUp();

    const kept = await dump(views);
    expect(kept).not.toMatch(new RegExp(`${SECRET}|doomed`));
    expect(kept).toContain("kept");

    await projector.rebuild();
    expect(await dump(views)).toBe(kept);
  });

  it("takes with it the tables of plugins that are not loaded, and of rebuilds that were killed", async () => {
    const { views, analytics } = await (await stage()).open();
    await views.prepare({ name: "theirs", tables: [{ name: "t", columns: {}, indexes: [] }], gatherings: [] }, "log");
    await views.prepare(draftOf(CORE), "log");

    await analytics.scour();
    expect((await views.stored()).map(({ name }) => name)).toEqual(["core"]);
  });
});

it("leaves no byte of an erased tree in views.db, after updates and a rebuild", async () => {
  const { dir, open } = stage();
  const { run, log, projector } = await open();
  const ids = Array.from({ length: 60 }, (_, n) => `r${(n * 37) % 60}`);

  for (const [n, id] of ids.entries()) {
    await run(id, `${n % 2 ? SECRET : "harmless"} `.repeat(1 + ((n * n) % 300)));
    if (n === 30) await projector.rebuild();
  }
  expect(viewsHold(dir, SECRET)).toBe(true);

  for (const id of ids.filter((_, n) => n % 2)) await entomb(log, id);
  await projector.catchUp();
  expect([viewsHold(dir, SECRET), viewsHold(dir, "harmless")]).toEqual([false, true]);
});

it("passes over the lost blobs of an erased tree, and of no other", async () => {
  const { dir, open } = stage();
  const { run, log, projector, troupe } = await open();
  for (const id of ["doomed", "kept"]) await run(id, "long ".repeat(1000));

  await entomb(log, "doomed");
  deleteBlobs(dir, "doomed");
  await projector.rebuild();
  expect(await troupe.runs()).toMatchObject([{ id: "kept" }]);

  deleteBlobs(dir, "kept");
  await expect(projector.rebuild()).rejects.toThrow(/has lost/);
  expect(await troupe.runs()).toMatchObject([{ id: "kept" }]);
});
