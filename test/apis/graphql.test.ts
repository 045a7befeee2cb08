import { buildSchema, graphql } from "graphql";
import { describe, expect, it } from "vitest";
import { schemaFlaw } from "../../actors/schemas/validator.ts";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { api, serve } from "./support.ts";

const SDL = `
  enum Size { SMALL LARGE }
  input Draft { size: Size!, parts: [Draft!] }
  type Query { order(id: ID!, full: Boolean): String, broken: String }
  type Mutation { place(draft: Draft!): String }
`;

const operations = {
  find: "query ($id: ID!, $full: Boolean! = false) { order(id: $id, full: $full) }",
  place: { document: "mutation Place($draft: Draft!) { place(draft: $draft) }", description: "Place an order" },
};

async function shop(settings: unknown) {
  const schema = buildSchema(SDL);
  const rootValue = {
    order: ({ id }: { id: string }) => `order ${id}`,
    place: ({ draft }: { draft: { size: string } }) => draft.size,
    broken: () => Promise.reject(new Error("out of stock")),
  };

  const server = await serve(({ body }) => {
    const { query: source, variables: variableValues, operationName } = JSON.parse(body);
    return graphql({ schema, rootValue, source, variableValues, operationName });
  });
  return { ...server, ...(await api({ url: server.url, graphql: settings }, { "shop.graphql": SDL })) };
}

describe("GraphQL", () => {
  it("runs named operations, and only a mutation is a write with a key", async () => {
    const { call, members, received } = await shop({ operations });

    expect(await call("find", { id: '9") { x }' })).toEqual({ order: 'order 9") { x }' });
    expect(await call("place", { draft: { size: "LARGE" } })).toEqual({ place: "LARGE" });
    expect(Object.values(members).map(({ readOnly }) => readOnly)).toEqual([true, false]);
    expect(received.map(({ headers }) => headers["idempotency-key"])).toEqual([undefined, "key-1"]);
  });

  it("makes the input's schema from the variables, and from the service's types if it is given them", async () => {
    const { find, place } = (await shop({ operations, schema: "shop.graphql" })).members;

    expect(find?.input).toMatchObject({ required: ["id"], properties: { full: { type: "boolean" } } });
    expect(schemaFlaw(place?.input ?? {}, { draft: { size: "SMALL", parts: [{ size: "LARGE" }] } })).toBeUndefined();
    expect(schemaFlaw(place?.input ?? {}, { draft: { size: "SMALL", parts: [{ size: "HUGE" }] } })).toMatch(
      /draft.parts/,
    );
  });

  it("runs a free query, and sends nothing that is or hides a mutation", async () => {
    const { call, failure, members, received } = await shop(true);
    const mutation = "mutation M { place(draft: { size: SMALL }) }";

    for (const query of [
      mutation,
      `# query\n,${mutation}`,
      `query Q { broken } ${mutation}`,
      "subscription { x }",
      "{",
      "{a".repeat(4000),
    ]) {
      await failure("query", { query });
    }

    expect([Object.keys(members), received]).toEqual([["query"], []]);
    expect(await call("query", { query: '{ mutation: order(id: "mutation") }' })).toEqual({
      mutation: "order mutation",
    });
  });

  it("offers free mutations as a tool of their own, where writes are allowed", async () => {
    const { call, members } = await shop({ query: true, writes: true });

    expect(await call("mutate", { query: "mutation { place(draft: { size: SMALL }) }" })).toEqual({ place: "SMALL" });
    expect([members.query?.readOnly, members.mutate?.readOnly]).toEqual([true, false]);
  });

  it("fails on errors, though the status is 200", async () => {
    const { failure } = await shop(true);
    expect((await failure("query", { query: "{ order(id: 1) broken }" })).message).toMatch(
      /out of stock \(at broken\)/,
    );
  });

  it("has no answer to a mutation if the reply is not GraphQL", async () => {
    const { url } = await serve((_, response) => response.end("<html>"));
    const { failure } = await api({ url, graphql: { operations } });

    expect(await failure("place", { draft: {} })).toBeInstanceOf(NoAnswer);
  });

  it("names an operation that does not parse", async () => {
    await expect(shop({ operations: { bad: "query {\n order(" } })).rejects.toThrow(/"bad", line 2: Syntax Error/);
  });
});
