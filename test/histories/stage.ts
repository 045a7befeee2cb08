import type { Troupe } from "../../services/system/index.ts";
import { FILES as SHARED, stage as sharedStage } from "../history/stage.ts";
import { counter } from "../support/actors.ts";
import { collect, history } from "../support/troupe.ts";

export const FILES = {
  ...SHARED,
  "troupe.yaml": { models: { "script/test": { price: { input: 1, output: 2 } } } },
  "workflows/gated.yaml": {
    steps: {
      first: { tool: "pay", with: { cents: 1 } },
      check: { approval: "Go on?", needs: ["first"] },
      second: { tool: "pay", needs: ["check"], with: { cents: 2 } },
    },
  },
};

export const stage = (dir: string) => sharedStage({}, {}, dir, [counter]);

/** What a user can read of a folder. Later code may add to it, and must take nothing away. */
export async function portraitOf(troupe: Troupe) {
  const portrait = {
    runs: await troupe.runs(),
    events: (await history(troupe))
      .filter(({ type }) => type !== "actor.erased")
      .map(({ type, stream, at }) => ({ type, stream, at })),
    counter: await troupe.state("counter", "c"),
    passages: (await collect(troupe.knowledge("handbook").search("lost parcel"))).map(({ text }) => text),
    memories: (await troupe.memory({ subject: "ann" }).list()).map(({ text }) => text),
  };
  return JSON.parse(JSON.stringify(portrait));
}
