import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { describe, expect, it, onTestFinished } from "vitest";
import { schemaFlaw } from "../../actors/schemas/validator.ts";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { type Files, folder } from "../support/folder.ts";
import { api } from "./support.ts";

const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

const SHOP = `
  syntax = "proto3";
  package shop.v1;
  import "types/order.proto";

  service Orders {
    // Find an order.
    rpc Find(Order) returns (Order) { option idempotency_level = NO_SIDE_EFFECTS; }
    rpc Place(Order) returns (Order);
    rpc Watch(Order) returns (stream Order) { option idempotency_level = NO_SIDE_EFFECTS; }
    rpc Upload(stream Order) returns (Order);
  }`;

const FILES = {
  "shop.proto": SHOP,
  "types/order.proto": `
    syntax = "proto3";
    package shop.v1;
    import "google/protobuf/timestamp.proto";

    message Order {
      enum Size { SMALL = 0; LARGE = 1; }
      int64 order_id = 1;
      Size size = 2;
      map<string, int32> counts = 3;
      repeated Order parts = 4;
      bytes seal = 5;
      google.protobuf.Timestamp at = 6;
      oneof payer { string card = 7; string account = 8; }
    }`,
};

type Unary = grpc.handleUnaryCall<object, object>;
type Handlers = { Place?: Unary; Watch?: grpc.handleServerStreamingCall<object, object> };
interface Options {
  settings?: object;
  files?: Files;
  trust?: grpc.ServerCredentials;
}

async function listen(handlers: Handlers, trust = grpc.ServerCredentials.createInsecure(), at = 0) {
  const seen: Record<string, unknown>[] = [];
  const echo: Unary = (call, answer) => {
    seen.push(call.metadata.getMap());
    answer(null, call.request);
  };

  const dir = folder(FILES);
  const server = new grpc.Server();
  const service = loadSync(join(dir, "shop.proto"), { keepCase: true })["shop.v1.Orders"] as grpc.ServiceDefinition;

  server.addService(service, { Find: echo, Place: echo, ...handlers });
  onTestFinished(() => server.forceShutdown());
  return { server, seen, port: await promisify(server.bindAsync.bind(server))(`127.0.0.1:${at}`, trust) };
}

async function shop(handlers: Handlers = {}, { settings = { tls: false }, files, trust }: Options = {}) {
  const listening = await listen(handlers, trust);
  const entry = { url: `127.0.0.1:${listening.port}`, auth: { bearer: "t0ken" }, metadata: { "X-Team": "a" } };

  return {
    ...listening,
    ...(await api({ ...entry, grpc: { proto: "shop.proto", ...settings } }, { ...FILES, ...files })),
  };
}

describe("gRPC", () => {
  it("offers the methods that take one message, from a file as people save it", async () => {
    const text = SHOP.replace("import", 'import "google/api/annotations.proto";\nimport').replaceAll("\n", "\r\n");
    const { members, warnings } = await shop({}, { files: { "shop.proto": Buffer.from(`\ufeff${text}`, "utf16le") } });

    expect(Object.values(members)).toMatchObject([
      { name: "Find", readOnly: true, description: "Find an order." },
      { name: "Place", readOnly: false },
      { name: "Watch", readOnly: true },
    ]);
    expect(warnings.join()).toMatch(/left out: Upload/);
  });

  it("carries each kind of field there and back, with metadata, and a key on a write", async () => {
    const { call, members, seen } = await shop();
    const order = {
      order_id: "9007199254740993",
      size: "LARGE",
      counts: { a: 1 },
      parts: [{ card: "c" }],
      seal: "AQI=",
      at: { seconds: "5" },
    };

    expect(schemaFlaw(members.Find?.input ?? {}, order)).toBeUndefined();
    expect(schemaFlaw(members.Find?.input ?? {}, { parts: [{ size: "HUGE" }] })).toMatch(/parts.0.size/);
    expect(await call("Find", order)).toMatchObject(order);

    await call("Place");
    expect(seen).toMatchObject([{ authorization: "Bearer t0ken", "x-team": "a" }, { "idempotency-key": "key-1" }]);
    expect(seen[0]).not.toHaveProperty("idempotency-key");
  });

  it("refuses what the encoder would change in silence", async () => {
    const { failure } = await shop();

    expect((await failure("Place", { parts: [{ card: "c", account: "a" }] })).message).toMatch(
      /only one of card, account/,
    );
    expect((await failure("Place", { order_id: "9223372036854775808" })).message).toMatch(/does not fit/);
  });

  it("reads a stream to its end, or to its limit", async () => {
    const Watch: Handlers["Watch"] = (call) => {
      const count = Number(Reflect.get(call.request, "order_id"));
      for (let id = 1; id <= count; id++) call.write({ order_id: id });
      if (count === 3) call.end();
    };
    const { call } = await shop({ Watch }, { settings: { tls: false, messages: 3 } });
    const messages = [{ order_id: "1" }, { order_id: "2" }, { order_id: "3" }];

    expect(await call("Watch", { order_id: 3 })).not.toHaveProperty("note");
    expect(await call("Watch", { order_id: 50 })).toMatchObject({
      messages,
      note: expect.stringContaining("3 messages"),
    });
  });

  it("leaves a quiet stream in time", async () => {
    const { call, clock } = await shop({ Watch: (): void => void clock.advance(30_000) });
    expect(await call("Watch")).toEqual({ messages: [], note: expect.stringContaining("30 seconds") });
  });

  it("fails a stream that ends in an error", async () => {
    const Watch: Handlers["Watch"] = (call) =>
      call.write({}, () => call.emit("error", { code: grpc.status.NOT_FOUND, details: "gone" }));
    expect((await (await shop({ Watch })).failure("Watch")).message).toMatch(/NOT_FOUND: gone/);
  });

  it.each([
    ["UNAVAILABLE", true],
    ["DEADLINE_EXCEEDED", true],
    ["INVALID_ARGUMENT", false],
  ] as const)("sends a write that ends with %s once, and is in doubt: %s", async (name, isInDoubt) => {
    let calls = 0;
    const { failure } = await shop({
      Place: (_, answer) => answer({ code: grpc.status[name], details: `try ${++calls}` }),
    });
    const error = await failure("Place");

    expect([error instanceof NoAnswer, error.message, calls]).toEqual([
      isInDoubt,
      `The call ended with ${name}: try 1`,
      1,
    ]);
  });

  it("has no answer if the reply is too large, or the call is stopped", async () => {
    const stop = new AbortController();
    const large = await shop({ Place: (_, answer) => answer(null, { seal: Buffer.alloc(5_000_000) }) });
    const slow = await shop({ Place: () => stop.abort() });

    expect(await large.failure("Place")).toBeInstanceOf(NoAnswer);
    expect(await slow.failure("Place", {}, stop.signal)).toBeInstanceOf(NoAnswer);
  });

  it("has no answer if the server dies, plainly fails while it is away, and then goes on", async () => {
    const { call, failure, server, port } = await shop({ Place: (): void => server.forceShutdown() });
    expect(await failure("Place")).toBeInstanceOf(NoAnswer);

    // The first may yet find the old connection.
    await failure("Find");
    expect(await failure("Place")).toMatchObject({
      code: "unavailable",
      message: expect.stringMatching(/Nothing was sent.*ECONNREFUSED/),
    });

    await listen({}, undefined, port);
    expect(await call("Place", { card: "c" })).toMatchObject({ card: "c" });
  });

  it("sends nothing in the clear unless it is told to", async () => {
    const { failure, seen } = await shop({}, { settings: {} });

    expect((await failure("Place")).message).toMatch(/Nothing was sent.*"tls: false"/s);
    expect(seen).toEqual([]);
  });

  it.skipIf(!hasOpenssl)("speaks TLS to a server that it trusts, and no other (needs openssl)", async () => {
    const dir = folder();
    const options =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert -subj /CN=shop";
    execFileSync("openssl", [...options.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], {
      cwd: dir,
      stdio: "ignore",
    });

    const pair = { private_key: readFileSync(join(dir, "key")), cert_chain: readFileSync(join(dir, "cert")) };
    const trust = grpc.ServerCredentials.createSsl(null, [pair]);
    const trusting = await shop({}, { trust, settings: { ca: "ca.pem" }, files: { "ca.pem": pair.cert_chain } });
    const wary = await shop({}, { trust, settings: {} });

    expect(await trusting.call("Find", { card: "c" })).toMatchObject({ card: "c" });
    expect((await wary.failure("Find")).message).toMatch(/self.signed/);
  });

  it("names the file of a flaw, and an import that is missing", async () => {
    const broken = (text: string) => shop({}, { files: { "types/order.proto": text } });

    await expect(broken('syntax = "proto3";\nmessage {')).rejects.toThrow(/types\/order.proto: .*line 2/);
    await expect(broken('import "money.proto";')).rejects.toThrow(/"money.proto" was not found.*"imports"/);
  });
});
