import { describe, expect, it, onTestFinished } from "vitest";
import { openHost } from "../../services/system/host.ts";
import { DOCS } from "../knowledge/stage.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { listen } from "../support/model-server/loopback.ts";
import { hasNats } from "../support/servers/nats.ts";
import { collect } from "../support/troupe.ts";
import { cluster } from "./in-process.ts";

describe.skipIf(!hasNats)("knowledge in a cluster (needs nats-server)", () => {
  it("is ingested and searched by a program that has only NATS", async () => {
    const { join, client } = await cluster();
    await join({ actors: ["knowledge"] });
    const synced = await client.heard("troupe.evt.faq.knowledge.synced");

    const documents = [{ source: "returns.md", text: "Goods are returned within 30 days." }];
    expect(await client.send("knowledge.ingest", { to: "faq", data: { documents } })).toMatchObject({
      status: "committed",
    });
    await eventually(() => expect(synced).toHaveLength(1));

    expect(await client.send("knowledge.search", { to: "faq", data: { query: "return" } })).toMatchObject({
      answer: [{ source: "returns.md", citation: "returns.md:1" }],
    });
    expect(await client.send("knowledge.search", { to: "fak", data: { query: "return" } })).toMatchObject({
      status: "refused",
      error: expect.stringContaining('Did you mean "faq"?'),
    });
  });

  it("gets files from the host of the tools and pages from the crawler's, and waits for each", async () => {
    const page = "<html><body><main><p>Parcels are insured.</p></main></body></html>";
    const site = await listen(() => ({ status: 200, headers: { "content-type": "text/html" }, writes: [page] }));
    onTestFinished(site.close);

    const { join, env } = await cluster();
    const hostElsewhere = async (share: string, files = {}) => {
      const host = await openHost({ dir: project(files), env, actors: [share] });
      onTestFinished(() => host.drain(0));
    };

    await join({ actors: ["knowledge"] });
    const base = (await join()).knowledge("kb");

    let lacks: string[] = [];
    const adding = base.add(["docs", site.url], { onProgress: (progress) => ({ lacks } = progress) });

    await eventually(() => expect(lacks).toEqual(["tools"]));
    await hostElsewhere("tools", DOCS);
    await eventually(() => expect(lacks).toEqual(["crawler"]));
    await hostElsewhere("crawler");

    expect(await adding).toMatchObject({ indexed: 3, errors: [] });
    const found = await collect(base.search("parcels"));
    expect(found.map(({ source }) => source).sort()).toEqual(["docs/shipping.txt", `${site.url}/`]);
  });

  it("does not read a path outside the workspace", async () => {
    const { join } = await cluster();
    await join({ actors: ["knowledge", "tools"] });

    const report = await (await join()).knowledge("kb").add(project(DOCS));
    expect(report).toMatchObject({ indexed: 0, errors: [expect.stringContaining("outside")] });
  });

  it("holds up no run while it has no host", async () => {
    const { join } = await cluster({ "agents/a.yaml": { instructions: "Help.", memory: true } });
    await join({ actors: ["agent", "provider:script"] });
    const troupe = await join();

    expect(await (await troupe.start({ agent: "a", task: "Hello." })).result()).toMatchObject({
      status: "completed",
      warnings: expect.arrayContaining([expect.stringContaining("No host runs knowledge")]),
    });
    await expect(troupe.memory().recall("hello")).rejects.toThrow("troupe host --actors knowledge");
  });
});
