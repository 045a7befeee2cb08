import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { connect, node, pathOf } from "./support.ts";

const EVENTS = { "content-type": "text/event-stream" };
const JSON_BODY = { "content-type": "application/json" };

type Tool = (response: ServerResponse, answer: (text: string) => void, id: number) => unknown;

function flood(response: ServerResponse) {
  Readable.from(Array(100).fill(Buffer.alloc(1024 * 1024, "x"))).pipe(response);
}

/** A stand-in with sessions, whose tools answer however they like. It cannot resume a stream. */
async function serve(given: Record<string, Tool> = {}) {
  const tools: Record<string, Tool> = { pay: (_response, answer) => answer("paid"), ...given };
  const state = { session: 0, isExpired: false, heard: [] as string[], tokens: new Set<unknown>() };

  const server = createServer(async (request, response) => {
    const { id, method = request.method, params } = JSON.parse((await text(request)) || "{}");
    const reply = (result: object) =>
      response
        .writeHead(200, { ...JSON_BODY, "mcp-session-id": state.session })
        .end(JSON.stringify({ jsonrpc: "2.0", id, result }));

    state.tokens.add(request.headers.authorization);
    if (method === "initialize") {
      Object.assign(state, { session: state.session + 1, isExpired: false });
      return reply({ ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo });
    }

    const isStale = state.isExpired || request.headers["mcp-session-id"] !== String(state.session);
    if (isStale || request.headers["last-event-id"]) return response.writeHead(404).end();

    state.heard.push(params?.name ?? method);
    if (method === "GET") return response.writeHead(200, EVENTS).write(": open\n\n");
    if (method === "tools/list") return reply({ tools: Object.keys(tools).map((name) => ({ name })) });
    if (method === "tools/call")
      return tools[params.name](response, (text) => reply({ content: [{ type: "text", text }] }), id);
    return id === undefined ? response.writeHead(202).end() : reply({});
  });

  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(async () => void (await stop()));
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/key-in-path`;
  const count = (name: string) => state.heard.filter((each) => each === name).length;
  return { url, state, count, stop };
}

test("an answer over HTTP that is too deep fails its own call and no other", async () => {
  const value = "[".repeat(100_000) + "]".repeat(100_000);
  const { url } = await serve({
    nest: (response, _answer, id) =>
      response
        .writeHead(200, JSON_BODY)
        .end(`{"jsonrpc":"2.0","id":${id},"result":{"structuredContent":{"v":${value}}}}`),
  });
  const { call } = await connect({ url });

  await expect(call("nest")).rejects.toThrow("limit of 200 levels");
  expect(await call("pay")).toBe("paid");
});

describe("a stand-in MCP server over HTTP", () => {
  test("whose session has expired gets a new one, and the write once", async () => {
    const { url, state, count } = await serve();
    const { call, toolset } = await connect({ url, headers: { Authorization: "Bearer t" } });
    await toolset.members();

    state.isExpired = true;
    expect(await call("pay")).toBe("paid");
    await toolset.close();

    expect([state.session, count("pay"), count("DELETE")]).toEqual([2, 1, 1]);
    expect([...state.tokens]).toEqual(["Bearer t"]);
  });

  test.each<[string, Tool]>([
    ["drops the connection", (response) => response.destroy()],
    ["ends its stream early", (response) => response.writeHead(200, EVENTS).end(": wait\n\n")],
    ["breaks its stream", (response) => response.writeHead(200, EVENTS).write("data: {", () => response.destroy())],
    ["cannot resume its stream", (response) => response.writeHead(200, EVENTS).end("id: 1\nretry: 1\ndata: \n\n")],
    ["answers 502", (response) => response.writeHead(502).end("Bad gateway")],
    ["answers with half its JSON", (response) => response.writeHead(200, JSON_BODY).end('{"jsonrpc":')],
    ["only accepts", (response) => response.writeHead(202).end()],
  ])("that %s leaves the write in doubt, and is not sent it again", async (_name, write) => {
    const { url, count } = await serve({ write });
    const { call } = await connect({ url });

    await expect(call("write")).rejects.toBeInstanceOf(NoAnswer);
    expect([await call("pay"), count("write")]).toEqual(["paid", 1]);
  });

  test.each<[string, Tool, string]>([
    ["refuses the token", (response) => response.writeHead(401).end("expired"), "401: expired. Give it a valid token"],
    ["floods a body", (response) => flood(response.writeHead(200, JSON_BODY)), "limit of 16 MiB"],
    ["floods an event", (response) => flood(response.writeHead(200, EVENTS)), "limit of 16 MiB"],
  ])("that %s fails that call alone", async (_name, write, cause) => {
    const { url, state } = await serve({ write });
    const { call } = await connect({ url });
    const error = await call("write").catch((thrown) => thrown);

    expect(error.message).toContain(cause);
    expect(error).not.toBeInstanceOf(NoAnswer);
    expect([await call("pay"), state.session]).toEqual(["paid", 1]);
  });

  test("that is not running fails plainly, and its path is not shown", async () => {
    const { url, stop } = await serve();
    await stop();

    const error = await (await connect({ url })).call("pay").catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "unavailable", message: expect.stringContaining("ECONNREFUSED") });
    expect(error.message).not.toContain("key-in-path");
  });

  test("hears a cancellation that comes just before a close, and the call's connection ends", async () => {
    let closed: Promise<unknown> | undefined;
    const { url, count } = await serve({ hang: (response) => (closed = once(response, "close")) });
    const { call, toolset } = await connect({ url });
    const stop = new AbortController();

    const hanging = call("hang", {}, stop.signal);
    await eventually(() => expect(count("hang")).toBe(1));
    stop.abort();
    await expect(hanging).rejects.toBeInstanceOf(NoAnswer);
    await Promise.all([toolset.close(), closed]);

    expect(count("notifications/cancelled")).toBe(1);
  });

  test("may take longer than the SDK's own minute", async () => {
    let arrive: (answer: (text: string) => void) => void = () => {};
    const arrived = new Promise<(text: string) => void>((resolve) => {
      arrive = resolve;
    });
    const { url } = await serve({ slow: (_response, answer) => arrive(answer) });
    const { call, toolset } = await connect({ url });
    await toolset.members();

    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const slow = call("slow");
    const answer = await arrived;

    vi.advanceTimersByTime(600_000);
    answer("late");
    expect(await slow).toBe("late");
  });

  test("does not keep an idle process alive by its open stream", async () => {
    const { url, count } = await serve();
    const cwd = project({
      "troupe.yaml": { mcpServers: { till: { url } } },
      "workflows/pay.yaml": { steps: { pay: { tool: "mcp:till.pay" } } },
    });
    const script = `
      const { createTroupe } = await import(${JSON.stringify(pathOf("../../dist/index.js"))});
      console.log((await (await (await createTroupe()).start({ workflow: "pay" })).result()).status);`;

    const { command, args } = node("--input-type=module", "-e", script);
    const { stdout } = await promisify(execFile)(command, args, { cwd, env: {} });

    expect([stdout, count("GET")]).toEqual(["completed\n", 1]);
  });
});
