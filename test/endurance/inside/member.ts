// A program that uses the built library, and does what its parent asks.
import { readdirSync } from "node:fs";
import { messageOf } from "../../../events/failure.ts";
import { type Command, createTroupe } from "../../../services/system/index.ts";

const troupe = await createTroupe({ drives: process.argv[2] === "client" ? "own" : "all" }).catch((error) => {
  console.error(messageOf(error));
  process.exit(1);
});

const operations = {
  send: (command: Command) => troupe.send(command),
  summary: async (id: string) => (await troupe.find(id)).summary(),
  forget: (id: string) => troupe.forget(id),

  async search({ base, query }: { base: string; query: string }) {
    for await (const { source } of troupe.knowledge(base).search(query, { limit: 1 })) return source;
    return null;
  },

  /** Follows a run's events and text as a viewer would, and leaves after some events or when the run is at rest. */
  async follow({ id, most }: { id: string; most: number }) {
    const [run, left] = [await troupe.find(id), new AbortController()];
    const reading = (async () => {
      for await (const _delta of run.deltas({ signal: left.signal }));
    })();

    let heard = 0;
    try {
      for await (const _event of run.events()) if (++heard === most) break;
    } finally {
      left.abort();
      await reading;
    }
    return heard;
  },

  async measure(_: null) {
    globalThis.gc?.();
    const { heapUsed, external, rss } = process.memoryUsage();
    const descriptors = readdirSync("/dev/fd").length;
    return { heap: heapUsed + external, resident: rss, descriptors, handles: process.getActiveResourcesInfo().length };
  },
};

export type Operations = typeof operations;

process.on("message", ({ id, name, given }: { id: number; name: keyof Operations; given: never }) => {
  operations[name](given).then(
    (value) => process.send?.({ id, value }),
    (error) => process.send?.({ id, error: { code: error.code, message: messageOf(error) } }),
  );
});

process.once("SIGTERM", () => void troupe.close().then(() => process.exit()));
process.once("disconnect", () => process.exit(1));
console.log(JSON.stringify({ status: "ready" }));
