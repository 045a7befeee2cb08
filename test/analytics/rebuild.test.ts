import { expect, it, vi } from "vitest";
import type { Views } from "../../infra/views/port.ts";
import { CORE } from "../../services/projections/core.ts";
import { RUNS } from "../../services/projections/runs.ts";
import { cli } from "../support/cli.ts";
import { inTurn } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { entomb } from "./erasing.ts";
import { onBoth } from "./stage.ts";

const dump = (views: Views) => Promise.all(CORE.tables.map((table) => views.select(table, { orderBy: "id" })));
const namesIn = async (views: Views) => (await views.stored()).map(({ name }) => name);

/** Holds a rebuild when it has stored its first page. */
function hold(views: Views) {
  const write = views.write;
  let release = () => {};

  const reached = new Promise<void>((resolve) => {
    vi.spyOn(views, "write").mockImplementationOnce(async (...given) => {
      const isWritten = await write.apply(views, given);
      await new Promise<void>((goOn) => {
        release = goOn;
        resolve();
      });
      return isWritten;
    });
  });
  return { reached, release: () => release() };
}

onBoth("a rebuild", (stage) => {
  async function two() {
    const { open, dir, env } = await stage({ "agents/helper.yaml": { instructions: "Help.", tools: ["pay"] } });
    const model = inTurn({ calls: [["pay"]] }, "Done.");
    const host = await open({ model, plugins: [tool("pay", { approval: true })] });

    await host.run("first");
    return { host, builder: await open({ drives: "none" }), open, dir, env };
  }

  it("lets another host read and answer runs meanwhile, and ends with all that it wrote", async () => {
    const { host, builder } = await two();
    const { reached, release } = hold(builder.views);
    const rebuilt = builder.troupe.rebuild("core");
    await reached;

    expect(await host.views.select(RUNS, {})).toMatchObject([{ id: "first", status: "waiting" }]);
    const run = await host.troupe.find("first");
    await run.approve();
    expect(await run.result()).toMatchObject({ status: "completed" });
    await host.run("second");
    const kept = await dump(host.views);

    release();
    await rebuilt;
    expect(await dump(host.views)).toEqual(kept);
    expect(await host.run("third")).toMatchObject({ status: "waiting" });
  });

  it("by the command ends while a host in another process is never idle, and costs it no run", async () => {
    const { host, dir, env } = await two();
    const statuses = new Set<string>();
    let isOver = false;

    async function work() {
      while (!isOver) {
        const run = await host.troupe.start({ agent: "helper", task: "Go" });
        await run.result();
        await run.approve();
        statuses.add((await run.result()).status);
      }
    }

    const workers = Promise.all([work(), work(), work()]);
    const { status } = await cli(dir, ["rebuild", "core"], env);
    isOver = true;
    await workers;
    expect([status, ...statuses]).toEqual([0, "completed"]);

    const kept = await dump(host.views);
    await host.troupe.rebuild("core");
    expect(await dump(host.views)).toEqual(kept);
  });

  it("mends rows that are wrong", async () => {
    const { host, builder } = await two();
    const [sound, at] = [await dump(host.views), await host.views.checkpoint(CORE)];
    await host.views.write(CORE, at, at, [{ table: RUNS, row: { id: "stray" } }]);

    await builder.troupe.rebuild();
    expect(await dump(host.views)).toEqual(sound);
  });

  it("that never ends leaves the views working, and the next clears up after it", async () => {
    const { host, builder, open } = await two();
    const { reached } = hold(builder.views);
    void builder.troupe.rebuild("core");
    await reached;

    expect(await host.run("second")).toMatchObject({ status: "waiting" });
    expect(await namesIn(host.views)).toHaveLength(2);

    await (await open()).troupe.rebuild("core");
    expect(await namesIn(host.views)).toEqual(["core"]);
    expect(await host.troupe.runs()).toHaveLength(2);
  });

  it("does not bring back a tree that is erased meanwhile", async () => {
    const { host, builder } = await two();
    const { reached, release } = hold(builder.views);
    const rebuilt = builder.troupe.rebuild("core");
    await reached;

    await entomb(host.log, "first");
    await host.projector.catchUp();
    expect(await namesIn(host.views)).toEqual(["core"]);

    release();
    await rebuilt;
    expect(JSON.stringify(await dump(host.views))).not.toContain("first");
  });

  it("of a view that does not exist names those that do", async () => {
    const { troupe } = await (await stage()).open();
    await expect(troupe.rebuild("cor")).rejects.toThrow(/no view "cor".*"core"/);
  });
});
