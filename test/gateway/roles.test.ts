import { describe, expect, it } from "vitest";
import { BUILT_IN_COMMANDS } from "../../services/dispatch/catalogue.ts";
import { ROUTES } from "../../services/gateway/routes/all.ts";
import { collect } from "../support/troupe.ts";
import { ADMIN, eventsIn, serve } from "./stage.ts";

const WHO = ["nobody", "stranger", "revoked", "scoped", "viewer", "operator", "approver", "admin"];
const [U, F] = [401, 403];

// biome-ignore format: a table
const ROUTE_TABLE = [
  ["POST",   "/api/commands",               "/api/commands",           [U,   U,   U,   F,   F,   200, F,   200]],
  ["GET",    "/api/runs",                   "/api/runs",               [U,   U,   U,   200, 200, 200, 200, 200]],
  ["GET",    "/api/runs/{id}",              "/api/runs/r",             [U,   U,   U,   404, 200, 200, 200, 200]],
  ["GET",    "/api/inbox",                  "/api/inbox",              [U,   U,   U,   200, 200, 200, 200, 200]],
  ["GET",    "/api/events",                 "/api/events?until=now",   [U,   U,   U,   200, 200, 200, 200, 200]],
  ["GET",    "/api/runs/{id}/still" ,       "/api/runs/r/still?at=1",  [U,   U,   U,   404, 200, 200, 200, 200]],
  ["GET",    "/api/runs/{id}/outline",      "/api/runs/r/outline",     [U,   U,   U,   404, 200, 200, 200, 200]],
  ["GET",    "/api/runs/{id}/logs",         "/api/runs/r/logs",        [U,   U,   U,   404, 200, 200, 200, 200]],
  ["GET",    "/api/charts/{kind}",          "/api/charts/agent",       [U,   U,   U,   200, 200, 200, 200, 200]],
  ["GET",    "/api/catalogue",              "/api/catalogue",          [U,   U,   U,   200, 200, 200, 200, 200]],
  ["GET",    "/api/stats",                  "/api/stats",              [U,   U,   U,   F,   200, 200, 200, 200]],
  ["GET",    "/api/trends",                 "/api/trends",             [U,   U,   U,   F,   200, 200, 200, 200]],
  ["GET",    "/api/vitals",                 "/api/vitals",             [U,   U,   U,   F,   200, 200, 200, 200]],
  ["GET",    "/api/knowledge",              "/api/knowledge",          [U,   U,   U,   F,   200, 200, 200, 200]],
  ["GET",    "/api/knowledge/{name}",       "/api/knowledge/kb",       [U,   U,   U,   F,   200, 200, 200, 200]],
  ["GET",    "/api/lessons",                "/api/lessons",            [U,   U,   U,   F,   200, 200, 200, 200]],
  ["DELETE", "/api/lessons/{id}",           "/api/lessons/none",       [U,   U,   U,   F,   F,   404, F,   404]],
  ["GET",    "/api/tools",                  "/api/tools",              [U,   U,   U,   F,   F,   F,   F,   200]],
  ["GET",    "/api/workflows/{name}",       "/api/workflows/raise",    [U,   U,   U,   F,   200, 200, 200, 200]],
  ["PUT",    "/api/workflows/{name}",       "/api/workflows/new",      [U,   U,   U,   F,   F,   F,   F,   200]],
  ["POST",   "/api/workflows/{name}/check", "/api/workflows/a/check",  [U,   U,   U,   F,   F,   F,   F,   200]],
  ["GET",    "/api/me",                     "/api/me",                 [U,   U,   U,   200, 200, 200, 200, 200]],
  ["GET",    "/api/tokens",                 "/api/tokens",             [U,   U,   U,   F,   F,   F,   F,   200]],
  ["POST",   "/api/tokens",                 "/api/tokens",             [U,   U,   U,   F,   F,   F,   F,   201]],
  ["DELETE", "/api/tokens/{name}",          "/api/tokens/new",         [U,   U,   U,   F,   F,   F,   F,   204]],
  ["GET",    "/",                           "/",                       [200, 200, 200, 200, 200, 200, 200, 200]],
  ["GET",    "/assets/{name}",              "/assets/none.js",         [404, 404, 404, 404, 404, 404, 404, 404]],
  ["GET",    "/openapi.json",               "/openapi.json",           [200, 200, 200, 200, 200, 200, 200, 200]],
  ["GET",    "/healthz",                    "/healthz",                [200, 200, 200, 200, 200, 200, 200, 200]],
  ["GET",    "/readyz",                     "/readyz",                 [200, 200, 200, 200, 200, 200, 200, 200]],
  ["GET",    "/metrics",                    "/metrics",                [U,   U,   U,   F,   200, 200, 200, 200]],
] as const;

const BODIES = {
  "/api/workflows/new": { text: "steps: { a: { sleep: 1s } }" },
  "/api/workflows/a/check": { text: "" },
  "/api/commands": { type: "counter.add", to: "c", data: { by: 1 } },
  "/api/tokens": { name: "new", grants: [{ role: "viewer" }] },
};

const [EVERYONE, OPERATORS, APPROVERS, ADMINS] = [
  "viewer operator approver admin",
  "operator admin",
  "approver admin",
  "admin",
];

const COMMAND_TABLE = [
  ["orchestrator.start", {}, OPERATORS],
  ["agent.start", {}, OPERATORS],
  ["workflow.start", {}, OPERATORS],
  ["conversation.start", {}, OPERATORS],
  ["provider.generate", {}, OPERATORS],
  ["tool.call", {}, ADMINS],
  ["run.cancel", {}, OPERATORS],
  ["run.fund", {}, OPERATORS],
  ["run.approve", {}, APPROVERS],
  ["run.deny", {}, APPROVERS],
  ["run.resolve", {}, APPROVERS],
  ["run.say", {}, "operator approver admin"],
  ["run.undo", {}, OPERATORS],
  ["run.fork", {}, OPERATORS],
  ["run.release", {}, ADMINS],
  ["knowledge.ingest", {}, OPERATORS],
  ["knowledge.sync", {}, OPERATORS],
  ["knowledge.remove", {}, OPERATORS],
  ["knowledge.search", {}, EVERYONE],
  ["counter.add", {}, OPERATORS],

  // Fields that do the work of another role.
  ["agent.start", { allow: ["rm *"] }, ADMINS],
  ["agent.start", { model: "a/b, script/.env" }, ADMINS],
  ["run.fork", { calls: "run" }, ADMINS],
  ["run.fork", { model: ["script/a"] }, ADMINS],
  ["workflow.start", { workflow: "tool:shell" }, ADMINS],
  ["knowledge.ingest", { sources: ["/etc"] }, ADMINS],
] as const;

async function withTokens() {
  const stage = await serve();
  const tokens = { nobody: null, stranger: "trp_guess", scoped: await stage.token("scoped", "operator:support") };

  for (const role of ["viewer", "operator", "approver", "admin"]) tokens[role] = await stage.token(`a-${role}`, role);
  tokens.revoked = await stage.token("revoked", "admin");
  await stage.admin.revokeToken("revoked");

  return { ...stage, tokens };
}

describe("roles", () => {
  it("decide every route", async () => {
    const { call, admin, tokens } = await withTokens();
    await admin.start({ id: "r", workflow: "refund" });
    await admin.send({ type: "knowledge.ingest", to: "kb", data: { documents: [{ source: "a.md", text: "Hello" }] } });

    expect(ROUTE_TABLE.map(([method, path]) => [method, path])).toEqual(
      ROUTES.map(({ method, path }) => [method, path]),
    );

    for (const [method, , path, expected] of ROUTE_TABLE) {
      const answers = [];
      for (const who of WHO)
        answers.push(
          await call(method, path, { token: tokens[who], body: /^P/.test(method) ? BODIES[path] : undefined }),
        );

      expect(
        answers.map(({ status }) => status),
        `${method} ${path}`,
      ).toEqual(expected);
      for (const { body } of answers.filter(({ status }) => status >= 400))
        expect(Object.keys(body)).toEqual(["error", "errorCode"]);
    }
  });

  it("decide every command", async () => {
    const { call, tokens } = await withTokens();
    expect(COMMAND_TABLE.map(([type]) => type)).toEqual(expect.arrayContaining([...BUILT_IN_COMMANDS.keys()]));

    for (const [type, data, expected] of COMMAND_TABLE) {
      const passed = [];

      for (const role of EVERYONE.split(" ")) {
        const { status } = await call("POST", "/api/commands", { token: tokens[role], body: { type, to: "x", data } });
        expect([200, 400, 403, 404, 409]).toContain(status);
        if (status !== 403) passed.push(role);
      }
      expect(passed.join(" "), `${type} ${JSON.stringify(data)}`).toBe(expected);
    }
  });

  it("add up, and each command records its sender", async () => {
    const { token, clientFor, admin } = await serve();
    const [ann, bob] = [
      clientFor(await token("ann", "operator", "approver")),
      clientFor(await token("bob", "approver")),
    ];

    const run = await ann.start({ workflow: "refund", allow: ["ls"] });
    await run.result();
    await bob.run(run.id).approve();

    const senders = Object.fromEntries((await collect(run.events())).map(({ type, from }) => [type, from]));
    expect(senders).toMatchObject({ "workflow.started": "ann", "approval.granted": "bob" });
    expect(await collect(admin.events({ types: ["token.*"], until: "now" }))).toMatchObject([
      { from: "admin" },
      { from: "admin" },
    ]);
  });
});

describe("a token that is scoped to agents", () => {
  async function scoped() {
    const stage = await serve();
    const token = await stage.token("desk", "operator:support,refund", "approver:refund", "viewer:raise");

    await (await stage.admin.start({ id: "secret", agent: "payroll", task: "Pay the boss" })).result();
    await (await stage.admin.start({ id: "seen", workflow: "raise" })).result();
    return { ...stage, token, desk: stage.clientFor(token) };
  }

  it("starts, steers, forks and undoes their runs, each within its role there", async () => {
    const { desk } = await scoped();
    const run = await desk.start({ id: "mine", workflow: "refund" });

    await run.result();
    await run.approve();
    expect(await run.result()).toMatchObject({ status: "completed" });
    expect(await (await run.undo()).result()).toMatchObject({ kind: "undo", status: "completed" });
    expect(await (await run.fork({ at: 1 })).result()).toMatchObject({ name: "refund", status: "waiting" });

    await expect(run.fork({ at: 1, prompt: "planner" })).rejects.toThrow("operator for all agents");
    await expect(desk.run("seen").approve()).rejects.toThrow('needs the role approver for "raise"');
    await expect(desk.start({ agent: "support", task: "Hi", allow: ["ls"] })).rejects.toThrow('approver for "support"');
  });

  it.each([
    ["agent.start", { agent: "payroll", task: "Pay" }],
    ["agent.start", { agent: ["support"], task: "Pay" }],
    ["workflow.start", { workflow: "raise" }],
    ["orchestrator.start", { goal: "Pay", agent: "support" }],
    ["conversation.start", { message: "Pay", agent: "support" }],
    ["provider.generate", { prompt: "Pay", agent: "support" }],
    ["knowledge.search", { query: "pay" }],
    ["counter.add", { by: 1 }],
  ])("cannot send %s with %j", async (type, data) => {
    const { desk } = await scoped();
    await expect(desk.send({ type, to: "new", data })).rejects.toMatchObject({ code: "forbidden" });
  });

  it("learns nothing of other runs", async () => {
    const { desk, admin, call, token, subscribe } = await scoped();
    const answerTo = async (id: string) => JSON.stringify((await call("GET", `/api/runs/${id}`, { token })).body);
    await admin.run("secret").undo();

    expect((await desk.runs()).map(({ id }) => id)).toEqual(["seen"]);
    expect((await desk.catalogue()).agents).toEqual([{ name: "support", description: "Answers customers" }]);
    expect(await answerTo("secret")).toBe((await answerTo("secrey")).replace("secrey", "secret"));

    await expect(desk.runs({ after: "secret" })).rejects.toMatchObject({ code: "not_found" });
    await expect(desk.run("secret").cancel()).rejects.toMatchObject({ code: "not_found" });
    await expect(desk.start({ id: "secret", agent: "support", task: "Hi" })).rejects.toThrow(
      /^The id "secret" is taken.$/,
    );
    await expect(subscribe("run=secret", { token })).rejects.toThrow("404");

    const feed = await subscribe("", { token });
    const earlier = await feed.until("ready");
    await (await admin.start({ agent: "payroll", task: "Pay again" })).result();
    await admin.start({ id: "later", agent: "support", task: "Hi" });

    const streams = [...earlier, ...(await feed.until("agent.completed"))].flatMap(
      ({ stream }) => stream?.split("/")[0] ?? [],
    );
    expect([...new Set(streams)]).toEqual(["seen", "later"]);
  });
});

describe("tokens", () => {
  it("end their feeds and their waits when they are revoked", async () => {
    const { token, admin, subscribe, call } = await serve();
    const ann = await token("ann", "viewer");
    await admin.start({ id: "r", workflow: "raise" });

    const waiting = call("GET", "/api/runs/r?until=end", { token: ann });
    const feed = await subscribe("after=now", { token: ann });
    await feed.until("ready");
    await admin.revokeToken("ann");

    expect(eventsIn(await feed.until()).filter(({ type }) => type.startsWith("token."))).toEqual([]);
    expect(await waiting).toMatchObject({ status: 401 });
  });

  it("are in force in every gateway on the log, at once, and their events are for admins", async () => {
    const first = await serve();
    const second = await serve({ dir: first.dir, drives: "none" });
    const ann = second.clientFor(await first.token("ann", "viewer"));

    expect(await ann.me()).toEqual({ name: "ann", grants: [{ role: "viewer" }] });
    expect(await collect(ann.events({ until: "now" }))).toEqual([]);

    await first.admin.revokeToken("ann");
    const again = second.clientFor(await first.token("ann", "operator"));

    await expect(ann.me()).rejects.toMatchObject({ code: "unauthorized" });
    expect(await again.me()).toHaveProperty("grants", [{ role: "operator" }]);
  });

  it.each([
    [{ name: "ann", grants: [{ role: "viewer" }] }, 409, "already"],
    [{ name: "admin", grants: [{ role: "viewer" }] }, 400, "must not be one of"],
    [{ name: "a b", grants: [{ role: "viewer" }] }, 400, "letters"],
    [{ name: "bob", grants: [{ role: "admin", agents: ["a"] }] }, 400, "cannot be limited"],
    [{ name: "bob", grants: [{ role: "viewer", agent: ["a"] }] }, 400, 'Did you mean "agents"'],
  ])("are refused for %j", async (body, status, words) => {
    const { call, token } = await serve();
    await token("ann", "admin");

    expect(await call("POST", "/api/tokens", { body })).toMatchObject({
      status,
      body: { error: expect.stringContaining(words) },
    });
  });

  it("cannot be made by a command, or sent in an address", async () => {
    const { call } = await serve();
    const body = { type: "keyring.issue", to: "gateway", data: { name: "x", hash: "0", grants: [] } };

    expect(await call("POST", "/api/commands", { body })).toMatchObject({ status: 400 });
    expect(await call("GET", `/api/me?token=${ADMIN}`, { token: null })).toMatchObject({ status: 401 });
  });
});
