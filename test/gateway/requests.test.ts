import { connect } from "node:net";
import { validate } from "@readme/openapi-parser";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, it, vi } from "vitest";
import { createClient } from "../../services/client/index.ts";
import { eventually } from "../support/eventually.ts";
import { collect } from "../support/troupe.ts";
import { ADMIN, serve } from "./stage.ts";

const START = { type: "agent.start", id: "c1", to: "ticket-812", data: { agent: "support", task: "Refund order 9" } };
const MEBIBYTE = 1024 * 1024;

async function raw(url: string, text: string) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(text);

  const [head, body] = Buffer.concat(await socket.toArray())
    .toString()
    .split("\r\n\r\n");
  return { status: Number(head.split(" ")[1]), body: JSON.parse(/\{.*\}/.exec(body)[0]) };
}

describe("a command", () => {
  it("gets a receipt, the same however often it is sent, and however its file was saved", async () => {
    const { call, admin } = await serve();
    const text = JSON.stringify(START, null, 2).replaceAll("\n", "\r\n");
    const first = await call("POST", "/api/commands", { body: START });

    expect(first).toMatchObject({ status: 200, body: { status: "committed", id: "c1", stream: "ticket-812" } });
    for (const body of [`\ufeff${text}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
      expect((await call("POST", "/api/commands", { body })).body).toEqual(first.body);
    }

    expect(await admin.run("ticket-812").result()).toMatchObject({ status: "completed", output: "Done." });
    expect(await admin.runs()).toHaveLength(1);
  });

  it.each(["a/b", "a%2Fb?#", "a:b", "größe 😀", "a~b.c"])(
    "can name a run %j, which the routes then find",
    async (id) => {
      const run = await (await serve()).admin.start({ id, agent: "support", task: "Hi" });

      expect(await run.result()).toMatchObject({ id, status: "completed" });
      expect((await collect(run.events())).at(0)).toMatchObject({ correlationId: id });
    },
  );
});

it("answers what is malformed, too large or not there with the usual status and a reason", async () => {
  const { call, admin } = await serve();
  await (await admin.start({ id: "done", agent: "support", task: "Hi" })).result();

  const post = (body, headers = {}) => ["POST", "/api/commands", { body, headers }];
  const table = [
    [post(""), 400, "not JSON"],
    [post("{'type': 1}"), 400, "not JSON"],
    [post(Buffer.from([0x22, 0xff, 0x22])), 400, "UTF-8"],
    [post("[]"), 400, "expected object"],
    [post("null"), 400, "expected object"],
    [post({ ...START, dta: {} }), 400, 'Did you mean "data"'],
    [post({ ...START, to: ".." }), 400, "more than dots"],
    [post({ ...START, from: "ann" }), 400, 'unknown key "from"'],
    [post({ ...START, type: "agent.strat" }), 400, 'Did you mean "agent.start"'],
    [post({ ...START, data: { agent: "suport", task: "Hi" } }), 400, 'Did you mean "support"'],
    [
      post(`{"type":"counter.add","to":"c","data":${"[".repeat(100_000)}${"]".repeat(100_000)}}`),
      400,
      "limit of 200 levels",
    ],
    [post({ ...START, to: "done" }), 409, "another input"],
    [post({ type: "run.cancel", to: "dome" }), 404, 'Did you mean "done"'],
    [post("{}", { "content-length": String(17 * MEBIBYTE) }), 413, "16 MiB"],
    [post(Buffer.alloc(16 * MEBIBYTE + 1, " "), { "transfer-encoding": "chunked" }), 413, "16 MiB"],
    [post("{}", { "content-encoding": "gzip" }), 415, "compressed"],
    [["GET", "/api/commands"], 405, "only POST"],
    [["GET", "/api/run"], 404, 'Did you mean "/api/runs"'],
    [["GET", "/api/runs/%E0%A4%A"], 404, "no run"],
    [["GET", "/api/runs/%00"], 404, "no run"],
    [["GET", "/api/runs?limit=lots"], 400, '"limit"'],
    [["GET", "/api/runs?limit=1001"], 400, "1000"],
    [["GET", "/api/runs?limit=1&limit=2"], 400, "more than once"],
    [["GET", "/api/runs?staus=failed"], 400, 'Did you mean "status"'],
    [["GET", "/api/runs?since=lately"], 400, "24h"],
    [["GET", "/api/runs/done?timeout=61"], 400, "60"],
    [["GET", "/api/events?run=none"], 404, "no run"],
    [["GET", "/api/events?types=*.*"], 400, "at most one *"],
    [["GET", "/api/events?after=12"], 400, "no position"],
    [["GET", "/api/events?after=999999999999"], 400, "no position"],
    [["GET", "/api/events", { headers: { "last-event-id": "what" } }], 400, "Resume after"],
    [["GET", "/api/knowledge/none"], 404, "no knowledge base"],
    [["GET", "/api/me", { headers: { authorization: `Basic ${ADMIN}` } }], 401, "Bearer"],
    [["GET", "/api/me", { headers: { cookie: "a".repeat(17_000) } }], 431, "16 KiB"],
  ];

  for (const [request, status, words] of table) {
    const answer = await call(...request);
    expect([answer.status, answer.body.error], JSON.stringify(request).slice(0, 200)).toEqual([
      status,
      typeof words === "string" ? expect.stringContaining(words) : expect.stringMatching(words),
    ]);
  }
});

it("answers in JSON what is not HTTP, or has no Host", async () => {
  const { url } = await serve();

  expect(await raw(url, "HELLO\r\n\r\n")).toMatchObject({ status: 400, body: { errorCode: "invalid" } });
  expect(await raw(url, "GET / HTTP/1.1\r\nconnection: close\r\n\r\n")).toMatchObject({
    status: 400,
    body: { errorCode: "invalid" },
  });
});

it.each([
  [{ host: "localhost:1234" }, 200],
  [{ host: "[::1]:1234" }, 200],
  [{ host: "Troupe.example.com" }, 200],
  [{ host: "localhost:1234", origin: "http://localhost:1234" }, 200],
  [{ origin: "https://troupe.example.com" }, 200],
  [{ host: "evil.example.com", origin: "http://evil.example.com" }, 403],
  [{ host: "localhost.evil.example.com" }, 403],
  [{ host: "localhost:1234", origin: "http://localhost:3000" }, 403],
  [{ origin: "https://troupe.example.com:8443" }, 403],
  [{ origin: "null" }, 403],
])("answers %j with %i, and never lets another page read it", async (headers, status) => {
  const { call } = await serve({ allowHost: ["troupe.example.com"] });
  const answers = [await call("GET", "/api/runs", { headers }), await call("OPTIONS", "/api/commands", { headers })];

  expect(answers[0].status).toBe(status);
  expect(answers.flatMap(({ headers }) => Object.keys(headers)).filter((name) => name.startsWith("access-"))).toEqual(
    [],
  );
});

it("holds each token to the rate, and guessers to theirs", async () => {
  const { call, token, clock } = await serve({ rate: 1 });
  const ann = await token("ann", "viewer");

  async function statuses(count: number, token: string) {
    const all = [];
    for (let sent = 0; sent < count; sent++) all.push((await call("GET", "/api/me", { token })).status);
    return all;
  }

  expect(await statuses(11, "guess")).toEqual([...Array(10).fill(401), 429]);
  expect(await statuses(11, ann)).toEqual([...Array(10).fill(200), 429]);
  expect(await call("GET", "/api/me", { token: ann })).toMatchObject({
    headers: { "retry-after": "1" },
    body: { errorCode: "busy" },
  });
  expect(await statuses(1, ADMIN)).toEqual([200]);
  expect(await call("GET", "/readyz", { token: null })).toMatchObject({ status: 200 });

  await clock.jump(2000);
  expect(await statuses(3, ann)).toEqual([200, 200, 429]);
});

it("says at once that the log is away, names no server, and still gives metrics", async () => {
  const { call, token, clock, host } = await serve();
  const ann = await token("ann", "viewer");
  const held = [];
  const reads = vi
    .spyOn(host.services.log, "read")
    .mockImplementation(() => new Promise((resolve) => held.push(resolve)));

  const first = call("GET", "/api/runs", { token: "guess" });
  await eventually(() => expect(reads).toHaveBeenCalled());
  await clock.jump(2000);

  expect(await first).toMatchObject({ status: 503, body: { error: "The gateway cannot reach its log." } });
  expect(await call("GET", "/api/runs", { token: ann })).toMatchObject({ status: 503 });
  expect(await call("GET", "/metrics", { token: ann })).toMatchObject({ status: 200 });
  expect(await call("GET", "/metrics", { token: "guess" })).toMatchObject({ status: 401 });

  reads.mockRestore();
  for (const resolve of held) resolve([]);
  expect(await call("GET", "/api/runs", { token: ann })).toMatchObject({ status: 200 });
});

it("the client gives up on a gateway that takes a request and never answers", async () => {
  const deadlines = [];
  const client = createClient({
    url: "http://127.0.0.1:1",
    token: ADMIN,
    after: (_, task) => deadlines.push(task) && (() => {}),
    fetch: (_, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject)),
  });

  const starting = client.start({ id: "r", goal: "Wait" });
  deadlines[0]();
  await expect(starting).rejects.toThrow(/not answered for a minute.*its id is "r"/);
});

it("waits for a run, but no longer than it is asked to", async () => {
  const { call, admin, clock } = await serve();
  await admin.start({ id: "r", workflow: "raise" });

  expect((await call("GET", "/api/runs/r?until=rest")).body).toMatchObject({ status: "waiting" });

  const [brief, patient] = ["1", "60"].map((seconds) => call("GET", `/api/runs/r?until=end&timeout=${seconds}`));
  let answer: object | undefined;
  void brief.then(({ body }) => (answer = body));
  await eventually(() => clock.jump(250).then(() => expect(answer).toMatchObject({ status: "waiting" })));

  await admin.run("r").approve();
  expect((await patient).body).toMatchObject({ status: "completed" });
});

it("has an OpenAPI document that is valid, and that its commands and answers fit", async () => {
  const { call, admin } = await serve();
  const { body: document } = await call("GET", "/openapi.json");
  await (await admin.start({ id: "r", workflow: "refund" })).result();

  expect(await validate(structuredClone(document))).toMatchObject({ valid: true, warnings: [] });
  expect(document.components.schemas).toHaveProperty(["counter.add"]);
  expect((await call("GET", "/openapi.json", { token: null })).body.components.schemas).not.toHaveProperty([
    "counter.add",
  ]);

  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  const fits = (schema: object, value: unknown) => ajv.validate({ ...schema, components: document.components }, value);
  const { requestBody, responses } = document.paths["/api/commands"].post;
  const schemaIn = ({ content }) => content["application/json"].schema;

  expect([START, { ...START, data: {} }].map((command) => fits(schemaIn(requestBody), command))).toEqual([true, false]);
  expect(fits(schemaIn(responses[200]), await admin.send(START))).toBe(true);

  for (const path of ["/api/runs", "/api/runs/{id}", "/api/catalogue", "/api/stats", "/api/me", "/readyz"]) {
    const { body } = await call("GET", path.replace("{id}", "r"));
    expect(
      [body, "text"].map((value) => fits(schemaIn(document.paths[path].get.responses[200]), value)),
      path,
    ).toEqual([true, false]);
  }
});
