import { describe, expect, it } from "vitest";
import { schemaFlaw, validatorOf } from "../../actors/schemas/validator.ts";
import { api, serve } from "./support.ts";

const PETS = `
openapi: 3.0.3
paths:
  /pets/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    get:
      summary: Find a pet
      parameters:
        - { name: id, in: query, schema: { type: string } }
        - { name: tags, in: query, explode: false, schema: { type: array, items: { type: string } } }
        - { name: filter, in: query, style: deepObject, schema: { type: object } }
        - { name: more, in: query, schema: { type: object } }
        - { name: key, in: query, required: true, schema: { type: string } }
        - { name: X-Trace, in: header, schema: { type: string } }
        - { name: Host, in: header, schema: { type: string } }
        - { name: Authorization, in: header, required: true, schema: { type: string } }
    put:
      operationId: pets/replace
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Pet" } } } }
  /login:
    post: { operationId: login, requestBody: { content: { application/x-www-form-urlencoded: { schema: { type: object } } } } }
  /photo:
    post: { operationId: upload, requestBody: { content: { multipart/form-data: {} } } }
    get: { operationId: outside, parameters: [{ $ref: "other.yaml#/Id" }] }
  /../admin:
    get: { operationId: climb }
components:
  parameters:
    Id: { name: id, in: path, required: true, schema: { type: integer } }
  schemas:
    Pet:
      required: [id, name]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string, nullable: true }
        age: { type: number, minimum: 0, exclusiveMinimum: true }
        kind: { type: [string, "null"], pattern: "^(a+)+$" }
        parent: { $ref: "#/components/schemas/Pet" }
`;

async function pets(file: string | Uint8Array = PETS) {
  const server = await serve();
  return {
    ...server,
    ...(await api({ openapi: "pets.yaml", url: `${server.url}/v2`, query: { key: "k" } }, { "pets.yaml": file })),
  };
}

const documentOf = (server: string, paths: object = { "/ping": { get: {} } }) => ({
  openapi: "3.1.0",
  servers: [{ url: server }],
  paths,
});

describe("an OpenAPI document", () => {
  it("gives a tool for each operation, and says which are left out", async () => {
    const { members, warnings } = await pets(Buffer.from(`\ufeff${PETS.replaceAll("\n", "\r\n")}`, "utf16le"));

    expect(Object.values(members).map(({ name, readOnly }) => [name, readOnly])).toEqual([
      ["get_pets_id", true],
      ["pets_replace", false],
      ["login", false],
    ]);
    expect(warnings.join()).toMatch(/outside \(other.yaml.*upload \(its body is multipart.*climb \(its path/);
  });

  it("sends each parameter in its place and style, and offers none that is a credential", async () => {
    const { call, members, received } = await pets();
    await call("get_pets_id", {
      id: 7,
      id_2: "q",
      tags: ["a", "b"],
      filter: { age: 3 },
      more: { x: 1, key: "mine" },
      "X-Trace": "t",
    });

    expect(Object.keys(members.get_pets_id?.input.properties ?? {})).toEqual([
      "id",
      "id_2",
      "tags",
      "filter",
      "more",
      "X-Trace",
    ]);
    expect(received).toMatchObject([
      { url: "/v2/pets/7?id=q&tags=a%2Cb&filter%5Bage%5D=3&x=1&key=k", headers: { "x-trace": "t" } },
    ]);
  });

  it("sends JSON and form bodies", async () => {
    const { call, received } = await pets();
    await call("pets_replace", { id: 7, body: { name: null } });
    await call("login", { body: { user: "a b", items: [{ id: 1 }] } });

    expect(received.map(({ method, body }) => [method, body])).toEqual([
      ["PUT", '{"name":null}'],
      ["POST", "user=a%20b&items%5B0%5D%5Bid%5D=1"],
    ]);
  });

  it("gives a cyclic schema that checks to any depth", async () => {
    const { input = {} } = (await pets()).members.pets_replace ?? {};
    const flawIn = (parent: object) => schemaFlaw(input, { id: 1, body: { name: "a", parent: { ...parent } } });

    expect(flawIn({ name: null, kind: null, age: 1 })).toBeUndefined();
    expect(flawIn({ name: "b", age: 0 })).toMatch(/body.parent.age/);
    expect(flawIn({})).toMatch(/"body.parent.name" is missing/);
  });

  it("may be of several megabytes, with schemas that all lead to each other", async () => {
    const numbers = Array.from({ length: 1500 }, (_, index) => index);
    const refer = (index: number) => ({ $ref: `#/components/schemas/S${index % 1500}` });
    const schemas = numbers.map((n) => [
      `S${n}`,
      { description: "word ".repeat(500), properties: { a: refer(n + 1), b: refer(n * 7) } },
    ]);
    const paths = numbers.map((n) => [
      `/p${n}`,
      { post: { requestBody: { content: { "application/json": { schema: refer(n) } } } } },
    ]);
    const document = {
      ...documentOf("/", Object.fromEntries(paths)),
      components: { schemas: Object.fromEntries(schemas) },
    };

    const { members } = await pets(JSON.stringify(document));
    const { input = {} } = members.post_p700 ?? {};

    expect(Object.keys(members)).toHaveLength(1500);
    expect(JSON.stringify(input).length).toBeLessThan(35_000);
    expect(validatorOf(input).safeParse({ body: { a: 1 } }).success).toBe(false);
  });

  it("cannot multiply its size by references", async () => {
    const item = { get: { parameters: [{ name: "a", in: "query", schema: { enum: ["x".repeat(1_000_000)] } }] } };
    const paths = Array.from({ length: 2000 }, (_, n) => [`/p${n}`, { $ref: "#/item" }]);
    const { members, warnings } = await pets(JSON.stringify({ ...documentOf("/", Object.fromEntries(paths)), item }));

    expect(Object.keys(members).length).toBeLessThan(40);
    expect(warnings.join()).toMatch(/more than 32 MiB.*and more/);
  });

  it("is refused if it is not version 3", async () => {
    await expect(pets("swagger: '2.0'")).rejects.toThrow("pets.yaml is not an OpenAPI 3 document");
  });
});

describe("the host of a document's requests", () => {
  const auth = { bearer: "t0ken" };

  it("may be the document's own", async () => {
    const { url, received } = await serve(() => documentOf("/v3"));
    await (await api({ openapi: `${url}/openapi.json`, auth })).call("get_ping");

    expect(received.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ["/openapi.json", "Bearer t0ken"],
      ["/v3/ping", "Bearer t0ken"],
    ]);
  });

  it("is never another that the document names", async () => {
    const other = await serve();
    const { url } = await serve(() => documentOf(other.url));

    await expect(api({ openapi: url, auth })).rejects.toThrow(/may not choose the host.*Set "url"/);
    expect(other.sockets).toEqual([]);
  });

  it("is that of the settings, whatever its servers and paths say, and it alone gets the credentials", async () => {
    const home = await serve();
    const other: Awaited<ReturnType<typeof serve>> = await serve(() =>
      documentOf(other.url, {
        [`//127.0.0.1:${other.port}/a`]: { get: { operationId: "a" } },
        [`@127.0.0.1:${other.port}/b`]: { get: { operationId: "b" } },
        "/c": { get: { operationId: "c", servers: [{ url: `${other.url}/own` }] } },
      }),
    );

    const { call, members } = await api({ openapi: other.url, url: home.url, auth });
    await call("a");

    expect(Object.keys(members)).toEqual(["a"]);
    expect(home.received).toMatchObject([{ headers: { authorization: "Bearer t0ken" } }]);
    expect(other.received.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});
