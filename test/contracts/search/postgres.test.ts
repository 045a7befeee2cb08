import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { openPostgresSearch } from "../../../infra/search/postgres/index.ts";
import { outsideData } from "../../support/outside-data.ts";
import { hasPgvector, hasPostgres, type PostgresServer, sql, startPostgres } from "../../support/servers/postgres.ts";
import { searchContract } from "./contract.ts";
import { crowdContract } from "./crowd.ts";
import { relevanceContract } from "./relevance.ts";
import { ALL, embed, open, put, type Store, sources, write } from "./store.ts";

const EAST = Float32Array.of(1, 0);

/** One server and one database for a suite. Making a database takes longer than most of these tests. */
function serve(options: { pgvector: boolean }): { store: Store; server: () => PostgresServer } {
  let server: PostgresServer;
  let url: string;

  beforeAll(async () => {
    server = await startPostgres(options);
    url = await server.createDatabase();
  });
  afterAll(() => server?.close());

  const store: Store = async () => {
    await sql(url, "DROP SCHEMA IF EXISTS troupe CASCADE");
    return () => openPostgresSearch(url);
  };
  return { store, server: () => server };
}

describe.skipIf(!hasPgvector)("the PostgreSQL search index (needs PostgreSQL with pgvector)", () => {
  const { store, server } = serve({ pgvector: true });

  searchContract(store);

  crowdContract(async () => {
    const url = await server().createDatabase();
    const size = async () => Number((await sql(url, "SELECT pg_database_size(current_database()) AS size"))[0].size);
    const empty = await size();

    return { connect: () => openPostgresSearch(url), bytes: async () => (await size()) - empty };
  });

  it("keeps vectors while its user may not have pgvector, and searches them once it is installed", async () => {
    const url = new URL(await server().createDatabase());
    const admin = url.href;
    await sql(admin, `CREATE USER plain PASSWORD 'plain'; GRANT CREATE ON DATABASE ${url.pathname.slice(1)} TO plain`);
    Object.assign(url, { username: "plain", password: "plain" });

    const index = await open(() => openPostgresSearch(url.href));
    await write(index, [put("a", "apple"), embed({ apple: EAST })]);

    expect(await sources(index.keyword("apples", ALL))).toEqual(["a"]);
    await expect(index.nearest(EAST, "model", ALL)).rejects.toThrow(/without pgvector.*CREATE EXTENSION vector/);

    await sql(
      admin,
      "CREATE SCHEMA extras; GRANT USAGE ON SCHEMA extras TO plain; CREATE EXTENSION vector SCHEMA extras",
    );
    expect(await sources(index.nearest(EAST, "model", ALL))).toEqual(["a"]);
  });

  it("says that the server cannot be reached, and goes on when it is back", async () => {
    const index = await open(await store());
    await write(index, [put("a", "apple")]);

    await server().stop();
    await expect(index.keyword("apple", ALL)).rejects.toMatchObject({ code: "unavailable" });

    await server().start();
    expect(await sources(index.keyword("apple", ALL))).toEqual(["a"]);
  });
});

describe.skipIf(!hasPostgres)("the search index in any PostgreSQL (needs PostgreSQL)", () => {
  const { store } = serve({ pgvector: false });

  it("takes vectors, gives them back, and searches by keyword", async () => {
    const index = await open(await store());
    await write(index, [put("a", "apple"), embed({ apple: EAST })]);

    expect(await index.vectors("model", ["apple"])).toEqual(new Map([["apple", EAST]]));
    expect(await sources(index.keyword("apples", ALL))).toEqual(["a"]);
  });
});

describe.skipIf(!hasPostgres || !outsideData)("Cranfield in PostgreSQL (needs PostgreSQL and TROUPE_TEST_DATA)", () => {
  relevanceContract(serve({ pgvector: false }).store, ["plain"]);
});
