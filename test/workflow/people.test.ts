import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { inTurn, taskOf } from "../support/scripted-model.ts";
import { history, tool } from "../support/troupe.ts";
import { say, stage } from "./stage.ts";

const ROLES = { "troupe.yaml": { roles: { finance: ["controller"], board: ["chair"] } } };
const gate = (more = {}) => ({
  steps: {
    ok: { approval: "Send {{ input.n }}?", with: { text: "Hello" }, ...more },
    send: say("{{ steps.ok.output.text }}", { needs: "ok" }),
  },
  output: "{{ steps.send.output }}",
});

describe("an approval step", () => {
  it("shows its question, and gives what was approved, with any edit", async () => {
    const { run, finish } = await stage(gate(), { input: { n: 2 } });
    expect((await finish()).waiting).toMatchObject([
      { kind: "approval", tool: null, reason: "Send 2?", input: { text: "Hello" } },
    ]);

    await expect(run.approve(undefined, { edit: { txet: "Hi" } })).rejects.toThrow(/no field "txet"/);
    await expect(run.approve(undefined, { always: true })).rejects.toThrow(/one at a time/);
    await run.approve(undefined, { edit: { text: "Hi" } });
    expect((await finish()).output).toBe("Hi");
  });

  it("that is denied fails with the reason, and nothing after it runs", async () => {
    const { run, finish, dataOf } = await stage(gate(), { input: { n: 2 } });
    await run.deny(undefined, { reason: "Too blunt" });

    expect((await finish()).error).toBe('Step "ok" failed: A person denied it: Too blunt');
    expect(await dataOf("workflow.step.started")).toEqual([{ step: "ok" }]);
  });

  it("is answered only by its role, which no payload can claim", async () => {
    const { run, troupe, finish, join, dataOf } = await stage(gate({ role: "finance" }), {
      input: { n: 2 },
      files: ROLES,
    });
    const forged = { by: { name: "controller", roles: ["finance"] } };

    await expect(run.approve()).rejects.toThrow(/needs the role "finance".*"library"/);
    await expect(run.deny()).rejects.toThrow(/needs the role/);
    await expect(troupe.send({ type: "run.approve", to: "r", data: forged })).rejects.toThrow(/unknown key "by"/);

    await (await (await join({ sender: "controller" })).troupe.find("r")).approve();
    expect(await dataOf("approval.granted")).toMatchObject([{ by: "controller" }]);
    expect((await finish()).status).toBe("completed");
  });

  it("expires, and cannot be approved late even if no process was there to notice", async () => {
    const { finish, crash, join, clock } = await stage(gate({ timeout: "1h" }), { input: { n: 2 } });
    expect((await finish()).waiting).toMatchObject([{ expiresAt: "2030-01-01T01:00:00.000Z" }]);

    await crash();
    await clock.advance(3_600_000, 0);
    const { troupe } = await join();

    await expect((await troupe.find("r")).approve()).rejects.toThrow(/has expired/);
    expect((await clock.until((await troupe.resume("r")).result())).errorCode).toBe("expired");
  });
});

describe("an edit to a tool's call", () => {
  const refund = (run: (input: object) => unknown) =>
    tool("refund", {
      input: z.object({ order: z.string(), cents: z.int() }),
      approval: ({ cents }) => ({ role: Number(cents) > 1000 ? "board" : "finance" }),
      run,
    });
  const call = { order: "9", cents: 900 };
  const files = { ...ROLES, "agents/payer.yaml": { instructions: "Pay.", tools: "refund" } };

  it("must fit the tool's schema, is what runs, and is told to the model", async () => {
    const paid = vi.fn(() => "paid");
    const options = {
      files,
      tools: [refund(paid)],
      sender: "controller",
      model: inTurn({ calls: [["refund", call]] }, "Done."),
    };
    const { run, finish, requests } = await stage({ steps: { a: { agent: "payer", task: "Pay" } } }, options);
    await finish();

    await expect(run.approve(undefined, { edit: { cents: "5" } })).rejects.toThrow(/"cents": expected/);
    await run.approve(undefined, { edit: { cents: 500 } });
    await finish();

    expect(paid.mock.calls.map(([input]) => input)).toEqual([{ order: "9", cents: 500 }]);
    expect(requests[1].messages.at(-1).results[0].output).toEqual({
      arguments_changed_by_a_person: { cents: 500 },
      result: "paid",
    });
  });

  it("that needs another role is put to that role", async () => {
    const paid = vi.fn(() => "paid");
    const options = { files, tools: [refund(paid)], sender: "controller" };
    const { run, finish, join } = await stage({ steps: { a: { tool: "refund", with: call } } }, options);
    await finish();

    await run.approve(undefined, { edit: { cents: 90_000 } });
    expect((await finish()).waiting).toMatchObject([{ role: "board", input: { cents: 90_000 } }]);
    expect(paid).not.toHaveBeenCalled();

    const asChair = await (await join({ sender: "chair" })).troupe.find("r");
    await asChair.approve();
    expect((await asChair.result()).status).toBe("completed");
  });
});

describe("a question", () => {
  const files = { "agents/asker.yaml": { instructions: "Ask.", tools: "ask_user" } };
  const asking = (question: string) => ["ask_user", { question }] as [string, object];

  it("from an agent waits for words, which are its result", async () => {
    const model = inTurn({ calls: [asking("Which order?"), asking("Which card?")] }, "Done.");
    const { run, finish, requests } = await stage({ steps: { a: { agent: "asker", task: "Go" } } }, { files, model });
    const [first] = (await finish()).waiting;

    expect(first).toMatchObject({ kind: "message", question: "Which order?", run: "r/a" });
    await expect(run.say("9")).rejects.toThrow(/waiting on 2 questions/);
    await expect(run.approve(first.id)).rejects.toThrow(/is a question/);

    await run.say("9", { request: first.id });
    await run.say("Visa");
    await finish();
    expect(requests[1].messages.at(-1).results.map(({ output }) => output)).toEqual(["9", "Visa"]);
  });

  it("from a step needs no model", async () => {
    const { run, finish } = await stage({ steps: { name: { tool: "ask_user", with: { question: "Name?" } } } });
    await run.say("Troupe");

    expect((await finish()).output).toEqual({ name: "Troupe" });
    await expect(run.say("Again")).rejects.toThrow(/already ended/);
  });
});

it("passes a message to the agents that are at work, and to those that start later", async () => {
  const steps = { a: { agent: "asker", task: "A" }, b: { agent: "parrot", task: "B", needs: "a" } };
  const files = { "agents/asker.yaml": { instructions: "Pay.", tools: "pay" } };
  const model = (request) => (taskOf(request) === "A" && !request.replies ? { calls: [["pay"]] } : "Done.");
  const { run, finish, requests } = await stage({ steps }, { files, model, tools: [tool("pay", { approval: true })] });

  await finish();
  await run.say("Be brief");
  await run.say("In French");
  await finish();
  await run.approve();
  await finish();

  const said = requests.map(({ messages }) => messages.flatMap(({ role, text }) => (role === "user" ? text : [])));
  expect(said).toEqual([["A"], ["A", "Be brief", "In French"], ["B", "Be brief", "In French"]]);
});

describe("the webhook", () => {
  async function listener(status: number) {
    const posts: { headers: Record<string, unknown>; body: string }[] = [];
    const server = createServer(async (request, response) => {
      posts.push({ headers: request.headers, body: await text(request) });
      response.writeHead(status).end();
    }).listen(0, "127.0.0.1");

    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return { posts, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hidden-path` };
  }

  it("is told once of a wait, signed, before the run comes to rest", async () => {
    const { url, posts } = await listener(204);
    const env = { TROUPE_WEBHOOK: url, TROUPE_WEBHOOK_SECRET: "a-long-signing-secret" };
    const { run } = await stage(gate(), { input: { n: "<!channel>" }, env });

    const [wait] = (await run.result()).waiting;
    const [{ headers, body }] = posts;

    expect(JSON.parse(body)).toEqual({
      type: "run.waiting",
      id: headers["idempotency-key"],
      run: "r",
      wait,
      text: "Run r is waiting for an approval.",
    });
    expect(headers["troupe-signature"]).toBe(
      `sha256=${createHmac("sha256", env.TROUPE_WEBHOOK_SECRET).update(body).digest("hex")}`,
    );
    expect(posts).toHaveLength(1);
  });

  it("is told once of a cap, however many agents reach it", async () => {
    const { url, posts } = await listener(200);
    const settings = { webhook: url, limits: { cost: 0 }, models: { "script/*": { price: { input: 1, output: 1 } } } };
    const steps = { a: { agent: "parrot", task: "Go", for_each: [1, 2, 3] } };

    await (await stage({ steps }, { files: { "troupe.yaml": settings } })).run.result();
    expect(posts.map(({ body }) => JSON.parse(body).wait.kind)).toEqual(["budget"]);
  });

  it("that fails is a warning, which keeps its address's secret", async () => {
    const { url } = await listener(404);
    const { run } = await stage(gate(), { input: { n: 1 }, files: { "troupe.yaml": { webhook: url } } });

    expect(await run.result()).toMatchObject({ status: "waiting", warnings: [expect.stringMatching(/status 404/)] });
    expect(JSON.stringify(await history(run))).not.toContain("hidden-path");
  });
});
