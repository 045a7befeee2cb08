import { getEventListeners } from "node:events";
import fc from "fast-check";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import type { JsonObject } from "../../events/json.ts";
import { Capabilities, callsOf, type Message, type Part, textOf } from "../../events/model.ts";
import { scriptClient } from "../../infra/models/script/client.ts";
import { Script } from "../../infra/models/script/script.ts";
import {
  against,
  asker,
  assistant,
  CLIENTS,
  failureOf,
  JPEG,
  KEY,
  PNG,
  PROVIDERS,
  replyOf,
  results,
  standIn,
  stream,
  tool,
  user,
} from "../models/harness.ts";
import type { Answer, Provider } from "../support/model-server/index.ts";
import { listen } from "../support/model-server/loopback.ts";
import { cases } from "../support/property.ts";

const CALLS = [
  { tool: "weather", input: { city: "Zürich ☔" } },
  { tool: "weather", input: { city: "Oslo" } },
  { tool: "time" },
];
const TOOLS = [tool("weather"), tool("time")];
const BUSY: Answer = { thinking: "Two cities.", text: "Let me look.", calls: CALLS };

afterEach(() => {
  vi.unstubAllEnvs();
});

async function answering(provider: Provider | "script", ...turns: Answer[]) {
  if (provider !== "script") return standIn(provider, ...turns);
  return asker(scriptClient(Script.parse({ replies: [{ turns }] })), "script/test");
}

describe.each([...PROVIDERS, "script" as const])("the %s client", (provider) => {
  it("declares its capabilities", async () => {
    const { client } = await answering(provider);

    expect(Capabilities.parse(client.capabilities).streaming).toBe(true);
  });

  it("streams thinking and text in pieces that add up to the reply", async () => {
    const { ask, deltas } = await answering(provider, { thinking: "Hm, easy.", text: "Good day 🌞" });
    const reply = replyOf(await ask({ thinking: "low" }));

    expect(deltas.map(({ type, text }) => `${type}:${text}`)).toEqual([
      "thinking:Hm, ",
      "thinking:easy.",
      "text:Good ",
      "text:day ",
      "text:🌞",
    ]);
    expect(reply.parts[0]).toMatchObject({ type: "thinking", text: "Hm, easy." });
    expect(textOf(reply.parts)).toBe("Good day 🌞");
    expect(reply.stop).toBe("complete");
  });

  it("returns parallel calls in order, with an empty input for one without arguments", async () => {
    const { ask } = await answering(provider, BUSY);
    const reply = replyOf(await ask({ tools: TOOLS }));

    expect(reply.stop).toBe("complete");
    expect(callsOf(reply.parts).map(({ tool, input, malformed }) => ({ tool, input, malformed }))).toEqual(
      CALLS.map((call) => ({ input: {}, ...call })),
    );
  });

  it("goes on from its own thinking and calls", async () => {
    const { ask, model } = await answering(provider, BUSY, { text: "Rain." });
    const { parts } = replyOf(await ask({ tools: TOOLS }));
    const messages = [user("Hello"), assistant(model, ...parts), results("rain", "snow", "noon")];

    expect(textOf(replyOf(await ask({ tools: TOOLS, messages })).parts)).toBe("Rain.");
  });

  it("marks a reply that ran out of tokens as truncated, even if its calls look whole", async () => {
    const { ask } = await answering(provider, { ...BUSY, stop: "truncated" });

    expect(replyOf(await ask({ tools: TOOLS })).stop).toBe("truncated");
  });

  it("reports progress for a reply without text", async () => {
    const { ask } = await answering(provider, { calls: CALLS });
    const onProgress = vi.fn();
    await ask({ tools: TOOLS }, { onProgress });

    expect(onProgress).toHaveBeenCalled();
  });

  it("is cancelled by a signal that has already aborted", async () => {
    const { ask, deltas } = await answering(provider, { text: "Hi" });

    expect(failureOf(await ask({}, { signal: AbortSignal.abort() })).code).toBe("cancelled");
    expect(deltas).toEqual([]);
  });

  it("leaves no listener on a signal that outlives the request", async () => {
    const { ask } = await answering(provider, { text: "Hi" });
    const { signal } = new AbortController();
    await ask({}, { signal });

    expect(getEventListeners(signal, "abort")).toEqual([]);
  });
});

describe.each(PROVIDERS)("the %s client's requests", (provider) => {
  it("carry the instructions, the conversation and the tools, and are counted", async () => {
    const { ask, server, model } = await standIn(provider, { text: "Ok", usage: { input: 120, output: 7 } });
    const call: Part = { type: "call", tool: "time", input: { zone: "UTC" } };
    const messages = [user("When?"), assistant(model, { type: "text", text: "Wait." }, call), results("noon")];
    const reply = replyOf(
      await ask({
        messages: [...messages, assistant(model, { type: "text", text: "Noon." }), user("Thanks")],
        tools: TOOLS,
      }),
    );

    expect(reply.usage).toEqual({ input: 120, output: 7 });
    expect(server.requests[0]).toMatchObject({
      model: model.split("/")[1],
      instructions: "Be brief.",
      tools: ["weather", "time"],
      messages: [
        { role: "user", text: "When?" },
        { role: "assistant", text: "Wait.", calls: [{ tool: "time", input: { zone: "UTC" } }] },
        { role: "tool", results: ["noon"] },
        { role: "assistant", text: "Noon.", calls: [] },
        { role: "user", text: "Thanks" },
      ],
    });
  });

  it("carry a user's images in order, also without text and straight after results", async () => {
    const { ask, server } = await standIn(provider);
    const messages: Message[] = [
      { role: "user", text: "", images: [PNG] },
      assistant("other/model", { type: "call", tool: "time", input: {} }),
      results("noon"),
      { role: "user", text: "This", images: [JPEG] },
      { role: "user", text: "and this", images: [PNG] },
    ];
    replyOf(await ask({ messages, tools: TOOLS }));

    expect(server.requests[0]?.messages.filter(({ role }) => role === "user")).toEqual([
      { role: "user", text: "(no text)", images: [PNG] },
      { role: "user", text: "This\n\nand this", images: [JPEG, PNG] },
    ]);
  });

  it("name awkward tools legally, and calls come back under the real names", async () => {
    const names = ["fs.read", "fs/read", "fs_read", "3d", "x".repeat(70), `${"x".repeat(70)}y`, "天気"];
    const tools = names.map((name) => tool(name));
    const answer: Answer = { text: "Ok" };
    const { ask, server } = await standIn(provider, answer);

    replyOf(await ask({ tools }));
    answer.calls = server.requests[0]?.tools.map((name) => ({ tool: name }));

    expect(callsOf(replyOf(await ask({ tools })).parts).map((call) => call.tool)).toEqual(names);
  });

  it.each(PROVIDERS.filter((other) => other !== provider))("take over from %s in mid-call", async (other) => {
    const first = await standIn(other, BUSY);
    const { parts } = replyOf(await first.ask({ tools: TOOLS }));
    const { ask, sent } = await standIn(provider);
    const messages = [user("Hello"), assistant(first.model, ...parts), results("rain", "snow", "noon")];

    replyOf(await ask({ tools: TOOLS, messages, thinking: "high" }));
    expect(JSON.stringify(sent())).not.toContain("Two cities");
  });

  it("are legal for any transcript", async () => {
    const { ask } = await standIn(provider);
    const text = fc.constantFrom("", " \n", "words", "half \ud83d");
    const signature = fc.constantFrom(undefined, "foreign");
    const part = fc.oneof(
      fc.record({ type: fc.constantFrom("text" as const, "thinking" as const), text, signature }),
      fc.record({
        type: fc.constant("call" as const),
        id: fc.constantFrom(undefined, "", "twice", "a.b:c", "call00001"),
        tool: fc.constantFrom("time", "gone.now", ""),
        input: fc.constant({}),
        signature,
      }),
    );
    const message = fc.oneof(
      text.map(user),
      fc.array(part, { maxLength: 4 }).map((parts) => assistant("other/model", ...parts)),
      fc.array(text, { maxLength: 3 }).map((outputs) => results(...outputs)),
    );
    const isLegal = async (instructions: string, messages: Message[]) => {
      replyOf(await ask({ instructions, messages, tools: TOOLS }));
    };

    await fc.assert(fc.asyncProperty(text, fc.array(message, { maxLength: 8 }), isLegal), cases(60));
  });

  it("give a tool's schema a plain object at its root", async () => {
    const { ask } = await standIn(provider);
    const order = { type: "object", properties: { id: { type: "string" } } };
    const schemas: JsonObject[] = [{}, { $ref: "#/$defs/order", $defs: { order } }, { anyOf: [order, order] }];

    replyOf(await ask({ tools: schemas.map((schema, at) => tool(`t${at}`, schema)) }));
  });

  it("hold the output schema where it can be expressed, and tools allow it", async () => {
    const { ask, server, client } = await standIn(provider);
    const code = { type: "string", pattern: "^[A-Z]+$" };
    const output = { type: "object", properties: { code, kind: { const: "city" } }, required: ["code"] };

    replyOf(await ask({ output }));
    replyOf(await ask({ output, tools: TOOLS }));
    replyOf(await ask({ output: { type: "object", properties: { next: { $ref: "#" } } } }));

    const [alone, withTools, recursive] = server.requests.map((request) => request.schema);
    expect(alone).toMatchObject({ properties: { code: { type: "string" }, kind: { enum: ["city"] } } });
    expect(withTools !== undefined).toBe(client.capabilities.structuredOutputWithTools);
    expect(recursive).toBeUndefined();
  });

  it("owe nothing to the environment, and print nothing", async () => {
    const planted = {
      "planted-key": "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GOOGLE_API_KEY GEMINI_API_KEY MISTRAL_API_KEY",
      "planted-id": "OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID GOOGLE_CLOUD_PROJECT",
      "x-planted: yes": "ANTHROPIC_CUSTOM_HEADERS OPENAI_CUSTOM_HEADERS",
      true: "GOOGLE_GENAI_USE_VERTEXAI MISTRAL_DEBUG",
      debug: "ANTHROPIC_LOG OPENAI_LOG",
    };
    for (const [value, names] of Object.entries(planted)) {
      for (const name of names.split(" ")) vi.stubEnv(name, value);
    }
    const printers = (["log", "debug", "info", "warn", "group"] as const).map((name) => vi.spyOn(console, name));
    onTestFinished(() => void vi.restoreAllMocks());

    const { ask, server } = await standIn(provider);
    replyOf(await ask());

    expect(JSON.stringify(server.requests[0]?.raw)).not.toContain("planted");
    expect(printers.flatMap((printer) => printer.mock.calls)).toEqual([]);
  });
});

describe.each(PROVIDERS)("the %s client, when things go wrong,", (provider) => {
  it("never repairs broken arguments", async () => {
    const input = '{"path":"a","content":"half"';
    const { ask } = await standIn(provider, { calls: [{ tool: "time", input }] });
    const { parts, stop } = replyOf(await ask({ tools: TOOLS }));

    // Gemini withholds such a call.
    if (provider === "gemini") expect({ parts, stop }).toEqual({ parts: [], stop: "truncated" });
    else expect(parts).toMatchObject([{ tool: "time", input: {}, malformed: input }]);
  });

  it.each(["close", "reset"] as const)("fails on a stream cut by a %s before any one of its events", async (cutBy) => {
    const answer: Answer = { ...BUSY };
    const { ask, baseUrl, server } = await standIn(provider, answer);
    replyOf(await ask());

    const { path, headers, body } = server.requests[0]?.raw ?? expect.unreachable();
    const keys = { "x-api-key": KEY, "x-goog-api-key": KEY, authorization: headers.authorization ?? "" };
    const whole = await (await fetch(new URL(path, baseUrl), { method: "POST", headers: keys, body })).text();
    const events = whole.match(/^data:/gm)?.length ?? 0;
    expect(events).toBeGreaterThan(6);

    for (let cutAfter = 0; cutAfter < events; cutAfter++) {
      Object.assign(answer, { cutAfter, cutBy });
      expect(failureOf(await ask()).code, `after ${cutAfter} events`).toBe("connection");
    }
  });

  it.each([0, 4])("fails on an error event after %i events, though the end marker follows", async (cutAfter) => {
    const { ask } = await standIn(provider, { ...BUSY, cutAfter, cutBy: "error", message: "Out of GPUs" });

    expect(failureOf(await ask())).toEqual({
      code: "overload",
      message: "The service failed in mid-reply: Out of GPUs",
    });
  });

  it("fails on an event that is not JSON", async () => {
    expect(failureOf(await against(provider, stream("event: message_start\ndata: {oops\n\n"))).code).toBe("connection");
  });

  it.each([
    [400, "bad_request"],
    [402, "quota"],
    [403, "auth"],
    [404, "bad_request"],
    [413, "overflow"],
    [429, "rate_limit"],
    [500, "overload"],
    [503, "overload"],
    [529, "overload"],
  ])("reads status %i as %s, gives the service's reason, and does not retry", async (status, code) => {
    const { ask, server } = await standIn(provider, { status, message: "Not today." });

    expect(failureOf(await ask())).toEqual({
      code,
      message: `The service answered ${status}: Not today.`,
      isFree: true,
    });
    expect(server.requests).toHaveLength(1);
  });

  it("passes on how long the service asks it to wait", async () => {
    const { ask } = await standIn(provider, { status: 429, retryAfter: 7 });

    expect(failureOf(await ask())).toMatchObject({ code: "rate_limit", retryAfter: 7000 });
  });

  it.each(["a-wrong-key", undefined, "first-half\nsecond-half"])(
    "reports the key %j as an auth failure",
    async (key) => {
      const { baseUrl, model } = await standIn(provider);
      const failure = failureOf(await asker(CLIENTS[provider]({ key, baseUrl }), model).ask());

      expect(failure.code).toBe("auth");
      expect(failure.message).not.toMatch(/[{}]|wrong-key|half/);
    },
  );

  it("keeps a message short, and free of a key that the service repeats", async () => {
    const { ask } = await standIn(provider, { status: 400, message: `Bad ${KEY}\n${"and so on ".repeat(500)}` });
    const { message } = failureOf(await ask());

    expect(message).toContain("Bad [key] and so on");
    expect(message.length).toBeLessThan(600);
  });

  it("does not quote a proxy's error page", async () => {
    const page = { headers: { "content-type": "text/html" }, writes: ["<html><h1>Oh no</h1></html>"] };

    expect(failureOf(await against(provider, { ...page, status: 502 }))).toEqual({
      code: "overload",
      message: "The service answered 502: Bad Gateway",
      isFree: true,
    });
  });

  it("says so when the address serves a page and not a stream", async () => {
    const page = { status: 200, headers: { "content-type": "text/html" }, writes: ["<html>Welcome</html>"] };

    expect(failureOf(await against(provider, page))).toMatchObject({
      code: "bad_request",
      message: expect.stringContaining("Check the address"),
    });
  });

  it("does not follow a redirect", async () => {
    const moved = { status: 307, headers: { location: "/elsewhere" }, writes: [] };

    expect(failureOf(await against(provider, moved)).message).toBe("The service answered 307: Temporary Redirect");
  });

  it("names a server that is down, without the password in its address", async () => {
    const { server, model } = await standIn(provider);
    await server.close();
    const client = CLIENTS[provider]({ key: KEY, baseUrl: server.url.replace("//", "//ann:hunter2@") });

    expect(failureOf(await asker(client, model).ask())).toEqual({
      code: "connection",
      message: `Could not reach ${server.url}: connect ECONNREFUSED ${new URL(server.url).host}`,
      isFree: true,
    });
  });

  it("refuses an address that is not a URL", async () => {
    const client = CLIENTS[provider]({ key: KEY, baseUrl: "not a url" });

    expect(failureOf(await asker(client, `${provider}/any`).ask()).code).toBe("bad_request");
  });

  it("hangs up when cancelled in mid-reply", async () => {
    const { ask, server } = await standIn(provider, { text: "a b c d e f", cutAfter: 4, cutBy: "silence" });
    const cancel = new AbortController();
    const generation = await ask({}, { signal: cancel.signal, onDelta: () => cancel.abort() });

    expect(failureOf(generation).code).toBe("cancelled");
    await server.requests[0]?.raw.closed;
  });

  it("hangs up when cancelled before the first byte", async () => {
    const cancel = new AbortController();
    let closed: Promise<void> | undefined;
    const server = await listen((incoming) => {
      closed = incoming.closed;
      cancel.abort();
      return new Promise(() => {});
    });
    onTestFinished(server.close);

    const { ask } = asker(CLIENTS[provider]({ key: KEY, baseUrl: server.url }), `${provider}/any`);

    expect(failureOf(await ask({}, { signal: cancel.signal })).code).toBe("cancelled");
    await closed;
  });
});
