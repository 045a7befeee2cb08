// Writes the goldens of today's formats. Those of a release are never written again.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { Decoder } from "../../services/kernel/codec.ts";
import { pagesOf } from "../../services/migration/copy.ts";
import { backUpFolder } from "../../services/system/backup.ts";
import { play } from "../crashes/play.ts";
import { SCENARIOS } from "../crashes/scenarios/all.ts";
import { cli } from "../support/cli.ts";
import { project, write } from "../support/folder.ts";
import { seen } from "../support/troupe.ts";
import { FILES, portraitOf, stage } from "./stage.ts";

export async function record(folder: string) {
  const save = (name: string, content: string | Buffer) =>
    writeFileSync(join(folder, name), brotliCompressSync(content));
  const { database, portrait, exported } = await lived();

  mkdirSync(folder, { recursive: true });
  save("log.db.br", database);
  save("portrait.json.br", JSON.stringify(portrait));
  save("export.jsonl.br", exported);
  save("histories.json.br", JSON.stringify(await histories()));
}

/** Every commit of each crash scenario, by its name. */
async function histories() {
  const all: Record<string, unknown[]> = {};

  for (const scenario of SCENARIOS) {
    const commits: unknown[] = [];

    await play(scenario, project(scenario.files), undefined, async ({ log }) => {
      const decoder = new Decoder(log, () => undefined);
      for await (const page of pagesOf(log)) for (const commit of page) commits.push(await decoder.inflate(commit));
    });
    all[scenario.name] = commits;
  }
  return all;
}

/** A folder that has been used for a bit of everything, and was left with runs unfinished. */
async function lived() {
  const dir = project(FILES);
  write(dir, { "notes/refunds.md": "# Refunds\n\nA lost parcel is refunded in full." });
  const { troupe, crash } = await stage(dir);

  await cli(dir, ["tokens", "create", "ann", "--role", "operator:clerk", "--role", "viewer"]);
  await cli(dir, ["tokens", "create", "bob", "--role", "admin"]);
  await cli(dir, ["tokens", "revoke", "bob"]);

  await troupe.knowledge("handbook").add(["notes"]);
  await troupe.send({ type: "counter.add", to: "c", data: { by: 7 } });

  const goal = await troupe.start({ id: "goal", goal: "Refund order 9", subject: "ann" });
  await goal.result();
  await (await goal.fork({ at: 20, id: "fork" })).result();

  await (await troupe.start({ id: "gone", agent: "clerk", task: "Pay." })).result();
  await troupe.forget("gone");

  await seen(await troupe.start({ id: "asking", workflow: "gated" }), "approval.requested");
  await (await troupe.find("asking")).result();

  const portrait = await portraitOf(troupe);
  const exported = [...(await troupe.recording("goal")).export()].join("\n");
  await backUpFolder("golden.db", { dir, env: {} });
  await crash();

  return { database: readFileSync(join(dir, "golden.db")), portrait, exported };
}
