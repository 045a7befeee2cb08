// Logs of any size, made by copying one real run under many names.

import { z } from "zod";
import { pathOf } from "../../../events/address.ts";
import { deflated } from "../../../services/kernel/codec.ts";
import { closeServices, createServices } from "../../../services/system/services.ts";
import { Troupe } from "../../../services/system/troupe.ts";
import { defineTool } from "../../../services/tools/define.ts";
import { inTurn, scriptedModel } from "../../support/scripted-model.ts";
import { newFolder, writeProject } from "../folder.mjs";

const AT_ONCE = 500;
/** Between the starts of two runs, in milliseconds. */
const APART = 60_000;

const FIRST_START = Date.UTC(2026, 0, 1);
export const startOf = (run: number): string => new Date(FIRST_START + run * APART).toISOString();

const look = defineTool({
  name: "look",
  description: "Looks",
  input: z.object({}),
  run: () => "Found it. ".repeat(20),
});

/** Each run is an agent that calls a tool and answers. The first 20 are of the subject "early". */
export async function folderOf(runs: number, env: Record<string, string>): Promise<{ dir: string; events: number }> {
  const dir = newFolder();
  writeProject(dir, {
    "troupe.yaml": "models: { script/bench: { price: 0 } }",
    "agents/helper.yaml": "{ instructions: Help., tools: [look] }",
  });

  const { connect } = scriptedModel(inTurn({ calls: [["look"]] }, "It is on its way. ".repeat(10)));
  const services = await createServices({ dir, env, model: "script/bench", plugins: [look], adapters: { connect } });
  const { log, decoder, projector } = services;

  await (
    await new Troupe(services, "bench").start({ id: "seed", agent: "helper", task: "Where is order 9?" })
  ).result();
  const stored = await log.readAll("", { root: "seed" });
  const seed = await Promise.all(stored.map(async (commit) => deflated(await decoder.inflate(commit))));

  async function copy(run: number): Promise<void> {
    for (const [index, { commit, blobs }] of seed.entries()) {
      const at = FIRST_START + run * APART + index * (1 + (run % 500));
      const origin = index === 0 ? { subject: run < 20 ? "early" : `user-${run % 1000}` } : undefined;
      await log.append({ ...commit, stream: `run-${run}${pathOf(commit.stream)}`, at, origin }, blobs);
    }
  }

  for (let from = 0; from < runs; from += AT_ONCE) {
    await Promise.all(Array.from({ length: Math.min(AT_ONCE, runs - from) }, (_, offset) => copy(from + offset)));
  }
  await projector.catchUp();
  await closeServices(services);

  return { dir, events: (runs + 1) * seed.reduce((sum, { commit }) => sum + commit.events.length, 0) };
}
