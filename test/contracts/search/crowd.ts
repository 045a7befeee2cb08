import { expect, it } from "vitest";
import { ALL, type Connect, embed, open, put, sources, times, write } from "./store.ts";

const COLLECTIONS = 10_000;
const EAST = Float32Array.of(1, 0);

/** A table or a block of vectors for each collection would take at least a page, which is 8 kB in both engines. */
export function crowdContract(make: () => Promise<{ connect: Connect; bytes: () => Promise<number> }>) {
  it("keeps 10,000 small collections apart, in under 2 kB each", async () => {
    const { connect, bytes } = await make();
    const index = await open(connect);

    const text = "likes green tea";
    const changes = times(COLLECTIONS, (id) => [
      put(`note ${id}`, text, { collection: `subject ${id}` }),
      embed({ [text]: EAST }, "model", `subject ${id}`),
    ]);
    while (changes.length > 0) await write(index, changes.splice(0, 1000).flat());

    const scope = { ...ALL, collection: "subject 77" };
    expect(await sources(index.keyword("tea", scope))).toEqual(["note 77"]);
    expect(await sources(index.nearest(EAST, "model", scope))).toEqual(["note 77"]);

    await index.close();
    expect((await bytes()) / COLLECTIONS).toBeLessThan(2000);
  });
}
