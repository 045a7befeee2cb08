import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { callsOf, textOf } from "../../events/model.ts";
import type { Generation } from "../../infra/models/port.ts";
import type { Provider } from "../support/model-server/index.ts";
import { outsideData } from "../support/outside-data.ts";
import { against, failureOf, replyOf } from "./harness.ts";

interface ExpectedReply {
  text: string;
  thinking: string;
  signatures: string[];
  toolCalls: { id: string | null; name: string; arguments: object | null; brokenArguments?: string }[];
  stopReason: string;
  usage: Record<string, number | null>;
}

interface Entry {
  file: string;
  provider: Provider | "openai-compatible";
  operation: string;
  streaming: boolean;
  expected: ExpectedReply | { error: { message: string; kind: string } };
}

const CODES: Record<string, string> = { "context-overflow": "overflow", "rate-limit": "rate_limit", auth: "auth" };

const load = (file: string) => JSON.parse(readFileSync(join(outsideData ?? "", "recordings", file), "utf8"));
const entries: Entry[] = outsideData ? load("index.json") : [];

const recordings = entries
  .filter(({ operation }) => operation === "chat")
  .flatMap(({ file, provider, streaming, expected }) => {
    const { status, headers, body }: { status: number; headers: Record<string, string>; body: string } = load(file);
    const format = provider === "openai-compatible" ? "openai" : provider;

    if (streaming || "error" in expected) return [{ file, format, status, headers, body, expected }];
    if (format !== "gemini") return [];

    // A whole reply of Gemini's has the shape of a chunk, so it makes a stream of one event.
    const event = `data: ${JSON.stringify(JSON.parse(body))}\r\n\r\n`;
    return [{ file, format, status, headers: { "content-type": "text/event-stream" }, body: event, expected }];
  });

function check(generation: Generation, expected: Entry["expected"]): void {
  if ("error" in expected) {
    expect(failureOf(generation).code).toBe(CODES[expected.error.kind]);
    expect(failureOf(generation).message).toContain(expected.error.message.replace(/\s+/g, " "));
    return;
  }

  const { parts, stop, reason, usage } = replyOf(generation);
  const cut = /max_tokens|length/i.test(expected.stopReason);

  expect(textOf(parts)).toBe(expected.text);
  expect(parts.map((part) => (part.type === "thinking" ? part.text : "")).join("")).toBe(expected.thinking);
  expect(parts.flatMap((part) => part.signature ?? [])).toEqual(expected.signatures);
  expect(callsOf(parts).map(({ id, tool, input, malformed }) => [id ?? null, tool, input, malformed])).toEqual(
    expected.toolCalls.map((call) => [call.id, call.name, call.arguments ?? {}, call.brokenArguments]),
  );
  expect(reason).toBe(expected.stopReason);
  expect(stop).toBe(cut ? "truncated" : reason === "SAFETY" ? "refused" : "complete");
  expect(usage).toEqual({
    output: 0,
    ...Object.fromEntries(Object.entries(expected.usage).filter(([, count]) => count !== null)),
  });
}

describe.skipIf(!outsideData)("recorded replies (needs TROUPE_TEST_DATA, a folder with recordings/)", () => {
  it("are there", () => {
    expect(recordings.length).toBeGreaterThan(0);
  });

  describe.each(recordings)("$file", ({ format, status, headers, body, expected }) => {
    it("gives its expected result", async () => {
      check(await against(format, { status, headers, writes: [body] }), expected);
    });

    it("gives the same in small writes", async () => {
      const bytes = Buffer.from(body);
      const writes = Array.from({ length: Math.ceil(bytes.length / 13) }, (_, at) =>
        bytes.subarray(at * 13, at * 13 + 13),
      );

      check(await against(format, { status, headers, writes }), expected);
    });

    if (status !== 200) return;

    it.each(["close", "reset"] as const)("fails when cut by a %s before or within any event", async (ending) => {
      const events = body.split(/(?<=\n\r?\n)/);

      for (const [at, event] of events.entries()) {
        for (const part of ["", event.slice(0, event.length / 2)]) {
          const writes = [events.slice(0, at).join("") + part];

          expect(failureOf(await against(format, { status, headers, writes, ending })).code).toBe("connection");
        }
      }
    });
  });
});
