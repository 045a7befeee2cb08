import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openSqliteSearch } from "../../../infra/search/sqlite/index.ts";
import { folder } from "../../support/folder.ts";
import { outsideData } from "../../support/outside-data.ts";
import { searchContract } from "./contract.ts";
import { crowdContract } from "./crowd.ts";
import { relevanceContract } from "./relevance.ts";
import { ALL, embed, filled, open, put, remove, type Store, sources, times, write } from "./store.ts";

const store: Store = async () => {
  const file = join(folder(), "search.db");
  return () => openSqliteSearch(file);
};

describe("the SQLite search index", () => {
  searchContract(store);

  crowdContract(async () => {
    const file = join(folder(), "search.db");
    return { connect: () => openSqliteSearch(file), bytes: async () => statSync(file).size };
  });

  it("is made again if its file is damaged", async () => {
    const file = join(folder(), "search.db");
    writeFileSync(file, "not a database ".repeat(100));

    expect(await (await open(() => openSqliteSearch(file))).checkpoint()).toBe("");
  });

  it.each([0, 100])("leaves nothing on the disk of an entry that is removed with %i others", async (others) => {
    const dir = folder();
    const index = await open(() => openSqliteSearch(join(dir, "search.db")));
    const vector = Float32Array.of(0.28, 0.96);
    const traces = ["quokka", "wombat", "numbat", Buffer.from(vector.buffer)];
    const onDisk = () =>
      traces.filter((trace) => readdirSync(dir).some((name) => readFileSync(join(dir, name)).includes(trace)));

    await write(index, times(600, (id) => [put(`${id}`, `text ${id}`), embed({ [`text ${id}`]: [1, 0] })]).flat());
    await write(index, [
      put("a", "a quokka"),
      embed({ "a quokka": vector }),
      put("b", "wombat", { collection: "numbat" }),
    ]);
    expect(onDisk()).toEqual(traces);

    await write(index, [remove("a"), remove("b", "numbat"), ...times(others, (id) => remove(`${id}`))]);
    expect(onDisk()).toEqual([]);
  });

  it("needs sqlite-vec only to search by vector, and then says what to install", async () => {
    const loading = vi.spyOn(Sqlite.prototype, "loadExtension").mockImplementation(() => {
      throw new Error("no such file");
    });
    onTestFinished(() => loading.mockRestore());

    const index = await filled(
      store,
      times(600, (id) => put(`${id}`, `k${id}`)),
    );
    expect(loading).not.toHaveBeenCalled();

    await write(
      index,
      times(600, (id) => embed({ [`k${id}`]: [1, 0] })),
    );
    expect((await sources(index.keyword("k7", ALL)))[0]).toBe("7");
    await expect(index.nearest(Float32Array.of(1, 0), "model", ALL)).rejects.toThrow(
      /sqlite-vec did not load.*Install/,
    );
  });
});

describe.skipIf(!outsideData)("Cranfield in SQLite (needs TROUPE_TEST_DATA, a folder with data/cranfield/)", () => {
  relevanceContract(store, ["plain", "titled, split"]);
});
