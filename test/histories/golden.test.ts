// What each release stored must open in every later one. `GOLDEN=NAME npx vitest run test/histories` records a release's.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliDecompressSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Logged } from "../../events/commit.ts";
import { isTombstone } from "../../infra/log/port.ts";
import { Decoder } from "../../services/kernel/codec.ts";
import type { Image } from "../../services/kernel/image.ts";
import { firstImage, fold, verified } from "../../services/kernel/replay.ts";
import { isolatedServices } from "../../services/system/isolated.ts";
import { closeServices } from "../../services/system/services.ts";
import { counter } from "../support/actors.ts";
import { project } from "../support/folder.ts";
import { record } from "./record.ts";
import { FILES, portraitOf, stage } from "./stage.ts";

const RELEASES = join(fileURLToPath(new URL(".", import.meta.url)), "releases");
const { GOLDEN } = process.env;

async function readers() {
  const services = await isolatedServices({ dir: project(), plugins: [counter] });
  onTestFinished(() => closeServices(services));
  return services;
}

if (GOLDEN) {
  it(`records ${GOLDEN}`, async () => {
    await record(join(RELEASES, GOLDEN));
    expect(readdirSync(join(RELEASES, GOLDEN))).toHaveLength(4);
  });
}

describe.each([...new Set([...readdirSync(RELEASES), GOLDEN ?? []].flat())])("what release %s stored", (release) => {
  const golden = (name: string) => brotliDecompressSync(readFileSync(join(RELEASES, release, `${name}.br`)));

  async function opened() {
    const dir = project(FILES);
    mkdirSync(join(dir, ".troupe"));
    writeFileSync(join(dir, ".troupe/log.db"), golden("log.db"));
    return stage(dir);
  }

  it("replays, for every kind of actor, to the recorded state and open work at every commit", async () => {
    const source = await readers();
    const { log } = await opened();
    const histories: Record<string, Logged[]> = JSON.parse(String(golden("histories.json")));

    const stored = (await log.readAll("")).filter((commit) => commit.kind !== "mark" && !isTombstone(commit));
    const decoder = new Decoder(log, () => undefined);
    histories.database = await Promise.all(stored.map((commit) => decoder.inflate(commit)));

    for (const [name, commits] of Object.entries(histories)) {
      const images = new Map<string, Image>();

      for (const commit of commits) {
        const image = verified(fold(source, images.get(commit.stream) ?? firstImage(source, commit), commit));
        const place = `${name}: ${commit.stream} at ${commit.version}`;

        expect([image.defect, image.state.value], place).toEqual([undefined, commit.state]);
        images.set(commit.stream, image);
      }
    }

    const kinds = new Set(Object.values(histories).flatMap((commits) => commits.map(({ kind }) => kind)));
    const isNewest = release === readdirSync(RELEASES).sort().at(-1);
    if (isNewest) expect([...kinds].sort()).toEqual([...source.actors.keys()].sort());
  });

  it("opens whole, and its unfinished run goes on", async () => {
    const { troupe, pay } = await opened();
    expect(await portraitOf(troupe)).toMatchObject(JSON.parse(String(golden("portrait.json"))));

    const run = await troupe.find("asking");
    await run.approve();

    expect(await run.result()).toMatchObject({ status: "completed" });
    expect(pay.mock.calls.map(([input]) => input)).toEqual([{ cents: 2 }]);
    await expect(troupe.start({ id: "gone", agent: "clerk", task: "Pay." })).rejects.toThrow(/forgotten/);
  });

  it("is imported from its export", async () => {
    const { troupe } = await stage(project(FILES));
    const run = await troupe.import(await troupe.readRecording(String(golden("export.jsonl")).split("\n")));

    expect(await run.summary()).toMatchObject({ status: "completed", output: "All done." });
  });
});
