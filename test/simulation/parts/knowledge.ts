import assert from "node:assert/strict";
import type { Part } from "./part.ts";

const BASE = "handbook";
const ingest = (...documents: object[]) => ({ type: "knowledge.ingest", to: BASE, data: { documents } });

/** One document is replaced, and another removed, whether or not they have been indexed yet. */
export const knowledge: Part = {
  name: "knowledge",
  weight: 2,

  async play(client) {
    await client.send(
      ingest({ source: "a.txt", text: "Parcels leave on Mondays." }, { source: "b.txt", text: "Parcels are heavy." }),
    );
    await client.pause(1000);
    await client.send(ingest({ source: "a.txt", text: "Parcels leave on Fridays." }));
    await client.pause(1000);
    await client.send({ type: "knowledge.remove", to: BASE, data: { sources: ["b.txt"] } });
  },

  async check(client) {
    const search = { type: "knowledge.search", to: BASE, data: { query: "parcels" } };
    const { answer } = await client.insist(({ troupe }) => troupe.send(search));
    const found = (answer as { text: string }[]).map(({ text }) => text);
    assert.deepEqual(found, ["Parcels leave on Fridays."], "what a search finds");

    const documents = await client.insist(({ troupe }) => troupe.knowledge(BASE).status());
    assert.deepEqual(
      documents.map(({ source, status }) => `${source} ${status}`),
      ["a.txt indexed"],
      "what the base holds",
    );
  },
};
