import { request as httpRequest } from "node:http";
import { createParser } from "eventsource-parser";
import { onTestFinished } from "vitest";
import { createClient } from "../../services/client/index.ts";
import { type GatewayOptions, openGateway } from "../../services/system/gateway.ts";
import { counter } from "../support/actors.ts";
import { project } from "../support/folder.ts";
import { type Respond, scriptedModel } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

export const ADMIN = "the-admin-token-0123456789";

export const FILES = {
  "agents/support.yaml": { description: "Answers customers", instructions: "Help." },
  "agents/payroll.yaml": { instructions: "Pay." },
  "workflows/refund.yaml": { steps: { check: { approval: "Refund?" }, pay: { tool: "pay", needs: ["check"] } } },
  "workflows/raise.yaml": { steps: { check: { approval: "Raise?" } } },
};

type Options = Partial<Omit<GatewayOptions, "model">> & { model?: Respond };

/** A gateway on a real log and a real port, with a scripted model and a clock that stands still. */
export async function serve({ model = () => "Done.", dir = project(FILES), adapters, ...options }: Options = {}) {
  const clock = new VirtualClock();
  const gateway = await openGateway({
    dir,
    port: 0,
    env: { TROUPE_MODEL: "openai/test", OPENAI_BASE_URL: "http://127.0.0.1:1", TROUPE_TOKEN: ADMIN },
    plugins: [counter, tool("pay", { undo: () => {} })],
    adapters: { clock, connect: scriptedModel(model).connect, ...adapters },
    ...options,
  });

  let closing: Promise<void> | undefined;

  // A connection that a client has opened and not used is cut only by the clock.
  function close() {
    const hurry = setInterval(() => void clock.jump(5000), 250);
    closing ??= gateway.close(0);
    return closing.finally(() => clearInterval(hurry));
  }
  onTestFinished(close);

  return { ...gateway, ...doorsOf(gateway.url), dir, clock, close };
}

export function doorsOf(url: string) {
  const clientFor = (token: string) => createClient({ url, token, after: hurried });
  const admin = clientFor(ADMIN);

  return {
    admin,
    clientFor,
    call: (method: string, path: string, options?: Call) => call(url, method, path, options),
    subscribe: (query: string, options?: Call) => subscribe(`${url}/api/events?${query}`, options),

    /** Each role is `ROLE` or `ROLE:AGENT,AGENT`. */
    async token(name: string, ...roles: string[]) {
      const grants = roles
        .map((word) => word.split(":"))
        .map(([role, agents]) => ({ role, agents: agents?.split(",") }));
      return (await admin.createToken({ name, grants })).token;
    },
  };
}

/** The client's pauses take a turn, and its deadline for silence never comes. */
function hurried(milliseconds: number, task: () => void) {
  const turn = milliseconds < 10_000 ? setImmediate(task) : undefined;
  return () => clearImmediate(turn);
}

interface Call {
  token?: string | null;
  headers?: Record<string, string>;
  body?: string | Buffer | object;
}

/** Not `fetch`, which will not send another Host. */
function call(url: string, method: string, path: string, { token = ADMIN, headers, body }: Call = {}) {
  const options = {
    method,
    path,
    agent: false,
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
  };
  const bytes = typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;

  return new Promise<{ status: number; headers: Record<string, unknown>; body: never }>((resolve, reject) => {
    httpRequest(url, options, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const isJson = text && response.headers["content-type"]?.startsWith("application/json");
      resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text });
    })
      .on("error", reject)
      .end(bytes);
  });
}

/** A feed as it is on the wire. It reads only when it is asked for a frame. */
async function subscribe(url: string, { token = ADMIN, headers }: Call = {}) {
  const hangUp = new AbortController();
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${token}`, ...headers },
    signal: hangUp.signal,
  });
  if (response.status !== 200) throw new Error(`${response.status}: ${await response.text()}`);

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const frames = [];
  const parser = createParser({
    onEvent: ({ id, event = "event", data }) => frames.push({ id, event, ...JSON.parse(data), frameId: id }),
  });
  onTestFinished(() => hangUp.abort());

  async function next() {
    while (frames.length === 0) {
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      if (done) return undefined;
      parser.feed(value);
    }
    return frames.shift();
  }

  /** Up to and with the first frame of this name or type, or else to the end. */
  async function until(name?: string) {
    const taken = [];
    for (let frame = await next(); frame; frame = await next()) {
      taken.push(frame);
      if (name && [frame.event, frame.type].includes(name)) break;
    }
    return taken;
  }

  return { next, until, leave: () => hangUp.abort() };
}

export const eventsIn = (frames) => frames.filter(({ event }) => event === "event");
export const textIn = (frames) => frames.flatMap(({ event, text }) => (event === "delta" ? text : [])).join("");

/** A model whose reply the test writes, a piece at a time. */
export async function dictation() {
  const calls = [];
  const { capabilities } = await scriptedModel(() => "").connect();

  const generate = (_request, { onDelta, signal }) =>
    new Promise((resolve) => {
      let text = "";
      const fail = () => resolve({ ok: false, error: { code: "connection", message: "It broke off." } });
      signal.addEventListener("abort", fail);

      calls.push({
        say(piece: string) {
          text += piece;
          onDelta({ type: "text", text: piece });
        },
        fail,
        finish: (...more) =>
          resolve({
            ok: true,
            reply: { parts: [{ type: "text", text }, ...more], stop: "complete", usage: { input: 1, output: 1 } },
          }),
      });
    });

  return { calls, connect: async () => ({ capabilities, generate }) };
}
