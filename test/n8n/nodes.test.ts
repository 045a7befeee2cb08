import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { FILES, serve } from "../gateway/stage.ts";
import { folder, project } from "../support/folder.ts";
import { scriptedModel } from "../support/scripted-model.ts";
import { collect } from "../support/troupe.ts";
import { built, choices, execute, isInstalled, NEEDS, pauses, poll } from "./stand-in.ts";

const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

const MORE = {
  "workflows/twice.yaml": { steps: { first: { approval: "One?" }, second: { approval: "Two?", needs: ["first"] } } },
  "workflows/outer.yaml": { steps: { inner: { workflow: "twice" } } },
  "workflows/echo.yaml": { steps: { ask: { agent: "support", task: "Hi" } }, output: "{{ input }}" },
};

const TASK = { agent: "support", task: "Hi", waitFor: "end" };
const TOOL = { type: "n8n-nodes-troupe.troupeTool" };
const workflow = (name: string, runId?: string) => ({
  kind: "workflow",
  workflow: name,
  waitFor: "rest",
  options: { runId },
});

async function stage(options = {}) {
  const gateway = await serve({ dir: project({ ...FILES, ...MORE }), ...options });
  const { url, admin } = gateway;

  return {
    ...gateway,
    one: async (parameters: object, setting = {}) => (await execute({ url, ...setting }, parameters))[0].json,
    begin: async (name: string, id: string) => (await admin.start({ id, workflow: name })).result(),
  };
}

/** Answers as it is told to, for what an embedded gateway never does. */
async function fake(respond: (request: { path: string; body: string }) => [status: number, body: unknown]) {
  const server = createServer(async (request, response) => {
    const [status, body] = respond({ path: request.url, body: Buffer.concat(await request.toArray()).toString() });
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(0, "127.0.0.1");

  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

function skipPauses() {
  vi.useFakeTimers({ toFake: ["Date"] });
  pauses.during = async (milliseconds) => void vi.setSystemTime(Date.now() + milliseconds);
}

describe.skipIf(!isInstalled)(`the n8n nodes ${NEEDS}`, () => {
  beforeAll(() => void built());

  afterEach(() => {
    vi.useRealTimers();
    pauses.during = async () => {};
  });

  describe("actions", () => {
    it("start a workflow, wait for its question, approve it, and are recorded under the token's name", async () => {
      const { one, token, admin } = await stage();
      const desk = { token: await token("desk", "operator", "approver") };

      const { id: run } = await one({ kind: "workflow", workflow: "refund" }, desk);
      const { waiting } = await one({ operation: "wait", run }, desk);
      expect(waiting).toMatchObject([{ kind: "approval", reason: "Refund?" }]);

      const approval = { operation: "approve", run, request: waiting[0].id, waitFor: "end" };
      expect(await one(approval, { ...desk, node: { id: "b" } })).toMatchObject({ status: "completed" });
      expect(await one({ operation: "get", run })).not.toHaveProperty("error");
      expect(await collect(admin.run(run).events({ types: ["approval.granted"] }))).toMatchObject([{ from: "desk" }]);
    });

    it("take a workflow's input as text or as an object, and the options of a start", async () => {
      const { url } = await stage();
      const options = { runId: "order 9?é", subject: "ann" };

      const output = await execute(
        { url },
        { ...workflow("echo"), input: '{"word": "one"}', options },
        { ...workflow("echo"), input: { word: "two" } },
      );
      expect(output).toMatchObject([
        { json: { id: options.runId, output: { word: "one" } }, pairedItem: { item: 0 } },
        { json: { output: { word: "two" } }, pairedItem: { item: 1 } },
      ]);
    });

    it("start goals and conversations", async () => {
      const { one } = await stage();

      expect(await one({ kind: "goal", goal: "Tidy up" })).toMatchObject({ kind: "orchestrator", task: "Tidy up" });
      expect(await one({ kind: "conversation", message: "Hi", partner: "support" }, { execution: "2" })).toMatchObject({
        kind: "conversation",
      });
    });

    it("reply to an agent's question", async () => {
      const { one } = await stage({
        dir: project({ "agents/support.yaml": { instructions: "Help.", tools: ["ask_user"] } }),
        model: ({ replies, messages }) =>
          replies ? JSON.stringify(messages.at(-1)) : { calls: [["ask_user", { question: "Which?" }]] },
      });

      const { id: run, waiting } = await one({ ...TASK, waitFor: "rest" });
      expect(waiting).toMatchObject([{ question: "Which?" }]);

      const { output } = await one({ operation: "reply", run, text: "The blue", waitFor: "end" }, { execution: "2" });
      expect(output).toContain("The blue");
    });

    it("deny with a reason, and cancel", async () => {
      const { url, begin } = await stage();
      await Promise.all([begin("raise", "a"), begin("raise", "b")]);

      const output = await execute(
        { url },
        { operation: "deny", run: "a", reason: "Too much", waitFor: "end" },
        { operation: "cancel", run: "b", waitFor: "end" },
      );
      expect(output.map(({ json }) => json)).toMatchObject([
        { status: "failed", error: expect.stringContaining("Too much") },
        { status: "cancelled" },
      ]);
    });

    it("search, with one item for each passage, and list what may be picked", async () => {
      const { url, admin } = await stage({ adapters: { connectEmbedder: scriptedModel(() => "").connectEmbedder } });
      const documents = ["a", "b"].map((name) => ({ source: `${name}.md`, text: `Returns of ${name} take 30 days.` }));

      await admin.send({ type: "knowledge.ingest", to: "faq", data: { documents } });
      await expect.poll(() => admin.knowledgeBases(), { timeout: 30_000 }).toMatchObject([{ isSettled: true }]);

      const search = { resource: "knowledge", base: "faq", query: "returns" };
      const output = await execute({ url }, search, { ...search, filters: { prefix: "b" } });

      expect(output.map(({ pairedItem }) => pairedItem.item)).toEqual([0, 0, 1]);
      expect(output[2].json).toMatchObject({ source: "b.md", text: documents[1].text });
      expect(await choices({ url }, "getBases")).toEqual([{ name: "faq", value: "faq" }]);
      expect(await choices({ url }, "getWorkflows")).toContainEqual({ name: "refund", value: "refund" });
      expect(await choices({ url }, "getAgents")).toContainEqual(expect.objectContaining({ value: "support" }));
    });
  });

  describe("a command that is tried again", () => {
    it("starts one run, even if an expression comes out differently", async () => {
      const { one, admin } = await stage();

      await one(TASK);
      await one({ ...TASK, task: "Hi, a second later" });
      expect(await admin.runs()).toHaveLength(1);

      for (const other of [{ execution: "2" }, { runIndex: 1 }, { node: { id: "b" } }]) await one(TASK, other);
      expect(await admin.runs()).toHaveLength(4);
    });

    it.each(["twice", "outer"])("does not approve the next request of %s", async (name) => {
      const { one, begin } = await stage();
      const approval = { operation: "approve", run: "r", waitFor: "rest" };
      await begin(name, "r");

      expect(await one(approval)).toMatchObject({ waiting: [{ reason: "Two?" }] });
      expect(await one(approval)).toMatchObject({ waiting: [{ reason: "Two?" }] });
      expect(await one(approval, { runIndex: 1 })).toMatchObject({ status: "completed" });
    });

    it("starts one run as an AI tool, whose tries n8n counts as runs of the node", async () => {
      const { one, admin } = await stage();
      const node = { ...TOOL, retryOnFail: true };

      await one(TASK, { node });
      await one(TASK, { node, runIndex: 1 });
      await one({ ...TASK, task: "Another" }, { node, runIndex: 2 });
      expect(await admin.runs()).toHaveLength(2);
    });
  });

  describe("failures", () => {
    it.each(["approve", "deny"])("an AI agent may not %s", async (operation) => {
      const { one, begin } = await stage();
      await begin("raise", "r");

      await expect(one({ operation, run: "r" }, { node: TOOL })).rejects.toThrow("may not approve or deny");
      expect(await one({ operation: "get", run: "r" })).toMatchObject({ status: "waiting" });
    });

    it("give the gateway's reason, its status and the item", async () => {
      const { url, token, begin } = await stage();
      await begin("raise", "r");

      const items = ["get", "approve"].map((operation) => ({ operation, run: "r" }));
      await expect(execute({ url, token: await token("ann", "operator") }, ...items)).rejects.toMatchObject({
        message: expect.stringContaining("approver"),
        httpCode: "403",
        context: { itemIndex: 1 },
      });
    });

    it("become items if the node is to continue", async () => {
      const { url } = await stage();
      const items = [
        workflow("refnud"),
        { ...workflow("echo"), input: "{oops" },
        { ...TASK, task: "" },
        { ...TASK, timeout: "soon" },
        { ...TASK, options: { maxCost: 2, model: "openai/unpriced" } },
        TASK,
      ];

      const output = await execute({ url, continueOnFail: true }, ...items);
      expect(output.map(({ json, pairedItem }) => [pairedItem.item, json.error ?? json.output])).toEqual([
        [0, expect.stringContaining('"refnud"')],
        [1, '"Input" must be JSON.'],
        [2, expect.stringContaining('"Task" is empty')],
        [3, expect.stringContaining('"Timeout" must be')],
        [4, expect.stringContaining("The price of openai/unpriced is unknown")],
        [5, "Done."],
      ]);
    });

    it("say so if the address is wrong, is not a gateway, or stays away", async () => {
      const { url, close } = await stage();
      const get = (url: string) => execute({ url }, { operation: "get", run: "r" });
      await close();
      skipPauses();

      await expect(get("localhost:4747")).rejects.toThrow("must be like http://");
      await expect(get(await fake(() => [200, "<html>"]))).rejects.toThrow("did not answer with JSON");
      await expect(get(await fake(() => [502, "<html>"]))).rejects.toThrow("answered 502");
      await expect(get(url)).rejects.toThrow(`${url} cannot be reached: connect ECONNREFUSED`);
    });

    it.skipIf(!hasOpenssl)(
      "a private authority is trusted only when the credential names it (needs openssl)",
      async () => {
        const keys = folder();
        const options =
          "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=t";
        execFileSync("openssl", `${options} -addext subjectAltName=IP:127.0.0.1`.split(" "), {
          cwd: keys,
          stdio: "ignore",
        });
        const { url } = await stage({ tlsCert: join(keys, "cert"), tlsKey: join(keys, "key") });

        await expect(choices({ url }, "getAgents")).rejects.toThrow(/self.signed/);
        expect(await choices({ url, authority: readFileSync(join(keys, "cert"), "utf8") }, "getAgents")).toHaveLength(
          2,
        );
      },
    );
  });

  describe("waiting", () => {
    it("outlasts a restart of the gateway", async () => {
      const { url, dir, one, begin, close } = await stage();
      await begin("raise", "r");
      await close();

      pauses.during = async () => {
        const { admin } = await serve({ dir, port: Number(new URL(url).port) });
        await admin.run("r").approve();
      };
      expect(await one({ operation: "wait", run: "r", until: "end" })).toMatchObject({ status: "completed" });
    });

    it("ends at the timeout, or when the execution is stopped", async () => {
      const url = await fake(() => [200, { status: "running", waiting: [] }]);
      const wait = { operation: "wait", run: "r", timeout: 10 };
      skipPauses();

      await expect(execute({ url }, wait)).rejects.toThrow('Run "r" is still running');
      await expect(execute({ url, signal: AbortSignal.abort() }, wait)).rejects.toThrow("was stopped");
    });

    it("sends a queued start again until it is committed, while a start that does not wait says it is queued", async () => {
      const sent = [];
      const url = await fake(({ path, body }) => {
        if (path.startsWith("/api/runs")) return [200, { status: "completed", waiting: [], error: null }];
        return sent.push(body) < 4 ? [202, { status: "queued", reason: "No host." }] : [200, { status: "committed" }];
      });

      const [queued] = await execute({ url }, { ...TASK, waitFor: "now" });
      expect(queued.json).toEqual({ id: JSON.parse(sent[0]).to, status: "queued", reason: "No host." });

      expect(await execute({ url }, TASK)).toMatchObject([{ json: { status: "completed" } }]);
      expect(sent).toEqual(Array(4).fill(sent[0]));
    });
  });

  describe("the trigger", () => {
    const runsIn = (events) => events?.map(({ correlationId }) => correlationId);

    it("gives each event since its activation once, over restarts of n8n and of the gateway", async () => {
      const first = await stage();
      const setting = { url: first.url, staticData: {} };

      await first.begin("raise", "before");
      expect(await poll(setting, {})).toBeNull();

      await first.begin("raise", "a");
      expect(await poll(setting, {})).toMatchObject([{ correlationId: "a", data: { reason: "Raise?" } }]);

      // n8n does not save what an empty poll changes.
      const saved = structuredClone(setting.staticData);
      await first.begin("echo", "other");
      expect(await poll(setting, {})).toBeNull();

      await first.begin("raise", "b");
      await first.close();
      await expect(poll(setting, {})).rejects.toThrow("cannot be reached");

      const second = await stage({ dir: first.dir });
      const restarted = { url: second.url, staticData: saved };
      await second.begin("raise", "c");

      expect(runsIn(await poll(restarted, {}))).toEqual(["b", "c"]);
      expect(await poll(restarted, {})).toBeNull();
    });

    it("follows one run from before its start to after its end, and does not take a child's ending for the run's", async () => {
      const { url, begin } = await stage();
      const [setting, filter] = [
        { url, staticData: {} },
        { event: "ended", run: "r" },
      ];

      expect([await poll(setting, filter), await poll(setting, filter)]).toEqual([null, null]);
      await begin("echo", "other");
      await begin("echo", "r");

      expect(await poll(setting, filter)).toMatchObject([{ type: "workflow.completed", stream: "r" }]);
      expect(await poll(setting, filter)).toBeNull();
    });

    it("gives an event once when polls overlap, and leaves out a fork's copies", async () => {
      const { url, begin, admin } = await stage();
      const [setting, filter] = [
        { url, staticData: {} },
        { event: "other", types: "workflow.started, approval.*" },
      ];

      await poll(setting, filter);
      await begin("raise", "r");
      await admin.run("r").fork({ at: 1 });

      const events = (await Promise.all([poll(setting, filter), poll(setting, filter)])).flatMap((each) => each ?? []);
      expect(events.filter(({ type }) => type === "workflow.started")).toMatchObject([{ stream: "r" }]);
    });

    it("gives the request that a fork waits on, and not one that was answered before it", async () => {
      const { url, begin, admin } = await stage();
      const [setting, run] = [{ url, staticData: {} }, admin.run("r")];

      await begin("twice", "r");
      await run.approve();
      await run.result();
      await poll(setting, {});

      const fork = await run.fork({ at: (await collect(run.events({ until: "now" }))).length });
      expect(await poll(setting, {})).toMatchObject([{ correlationId: fork.id, data: { reason: "Two?" } }]);
    });

    it("shows the latest event in a test, and keeps its place", async () => {
      const { url, begin } = await stage();
      const setting = { url, staticData: {}, mode: "manual" };
      for (const id of ["a", "b"]) await begin("raise", id);

      expect(runsIn(await poll(setting, {}))).toEqual(["b"]);
      expect(setting.staticData).toEqual({});
    });

    it("takes a backlog 1,000 events at a time, and never half a frame", async () => {
      const url = await fake(({ path }) => {
        const after = Number(new URLSearchParams(path.split("?")[1]).get("after"));
        const frames = Array.from({ length: 1200 }, (_, n) => `id: ${n + 1}\ndata: {"stream":"r","n":${n + 1}}\n\n`);
        return [200, `${frames.slice(after).join("")}id: 1201\ndata: {"str`];
      });
      const setting = { url, staticData: { after: "0" } };

      const batches = [await poll(setting, {}), await poll(setting, {})];
      expect(batches.map((events) => [events[0].n, events.at(-1).n])).toEqual([
        [1, 1000],
        [1001, 1200],
      ]);
      expect(setting.staticData).toEqual({ after: "1200" });
    });

    it("says what to do if its place is in another log", async () => {
      const { url } = await stage();

      await expect(poll({ url, staticData: { after: "ffff.000000" } }, {})).rejects.toMatchObject({
        message: expect.stringContaining("no position"),
        description: expect.stringContaining("under a new name"),
      });
    });
  });
});
