import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Problem } from "../../commands/problem.ts";
import { Reply } from "../../commands/reply.ts";
import { Assembly, frame, type Head, split, unframe } from "../../infra/cluster/nats/frames.ts";
import { nameIn, textOf as textOfToken, token, tokensOf } from "../../infra/cluster/nats/subjects.ts";
import type { Arrival, Cluster } from "../../infra/cluster/port.ts";
import type { Courier } from "../../services/cluster/courier.ts";
import { openDoor } from "../../services/cluster/door.ts";
import { BUILT_IN_COMMANDS, readCommand } from "../../services/dispatch/catalogue.ts";
import { counter } from "../support/actors.ts";
import { project } from "../support/folder.ts";
import { altered, anywhere, cases, expectDeliberate, json, mistyped, orProblem, textOf } from "../support/property.ts";
import { open, tool } from "../support/troupe.ts";

const OPTIONS = { model: ["script/test"], allow: ["ls *"], maxCost: 1, priority: "low", subject: "ann" };

const COMMANDS = [
  { type: "agent.start", id: "c", to: "r", data: { agent: "clerk", task: "Go", ...OPTIONS } },
  { type: "workflow.start", to: "r", data: { workflow: "ask", input: { order: 9 }, ...OPTIONS } },
  { type: "tool.call", to: "r", data: { tool: "pay", input: { cents: 1 } } },
  { type: "provider.generate", to: "r", data: { prompt: "Hi", output: { type: "object", required: ["a"] } } },
  { type: "run.approve", to: "r", data: { request: "q", always: true, edit: { order: 1 } } },
  { type: "run.resolve", to: "r", data: { as: "done", output: 1 } },
  { type: "run.say", to: "r", data: { text: "Hi" } },
  { type: "run.fork", to: "r", data: { at: 1 } },
  { type: "knowledge.ingest", to: "r", data: { documents: [{ source: "a.md", text: "Hi" }], labels: { a: "b" } } },
  { type: "counter.add", to: "r", data: { by: 1 } },
];

const command = fc.constantFrom(...COMMANDS);
const text = fc.oneof(fc.string({ unit: "binary" }), textOf([..."a.*> %:/\n", "%2E", "%25"]));

/** What the door answers to a message, when all that lies behind it is the reading of the command. */
function knock(type: string, body: Uint8Array, signature?: Arrival["signature"]) {
  const offer = async (given: unknown) => ({
    status: "queued",
    id: "",
    reason: JSON.stringify(readCommand(given, String)),
  });

  return new Promise<Reply>((answer, reject) => {
    const admit: Cluster["admit"] = (listener) => void listener({ type, body, signature, answer }).catch(reject);
    openDoor({ admit } as Cluster, { offer, refuse() {} } as unknown as Courier);
  });
}

describe("a command on the bus", () => {
  it.each(COMMANDS)("is well formed before it is spoiled: $type", ({ type, data }) => {
    const schema = BUILT_IN_COMMANDS.get(type) ?? counter.commands[type];
    expect(schema.safeParse(data).error).toBeUndefined();
  });

  it("arrives as it was sent, and is refused if it is cut", async () => {
    const property = fc.asyncProperty(json, anywhere, async (data, cut) => {
      const sent = JSON.stringify({ type: "counter.add", to: "r", data });
      const body = Buffer.from(sent);

      expect(await knock("counter.add", body)).toMatchObject({ status: "queued", reason: sent });
      expect(await knock("counter.add", body.subarray(0, cut % body.length))).toMatchObject({ errorCode: "invalid" });
    });
    await fc.assert(property, cases(60));
  });

  it("is answered whatever its subject and its bytes, and refused only for a reason", async () => {
    const body = fc.oneof(
      fc.uint8Array(),
      altered(command).map((value) => Buffer.from(JSON.stringify(value))),
      mistyped(
        command.map((value) => JSON.stringify(value)),
        [...'{}[]",:\\'],
      ).map((typed) => Buffer.from(typed)),
    );
    const type = fc.oneof(
      command.map(({ type }) => type),
      text,
    );
    const roles = fc.array(fc.constantFrom("admin", "viewer", "operator", "constructor", ""));
    const signature = fc.option(fc.record({ name: fc.option(text, { nil: undefined }), roles }), {
      nil: undefined,
      freq: 2,
    });

    const property = fc.asyncProperty(type, body, signature, async (...message) => {
      const reply = Reply.parse(await knock(...message));
      if (reply.status !== "refused") return;

      expect(["invalid", "forbidden"]).toContain(reply.errorCode);
      expectDeliberate(reply.error);
    });
    await fc.assert(property, cases(200));
  });

  it("with any one value changed is refused with nothing logged, or else carried out with no quarantine", async () => {
    const files = {
      "agents/clerk.yaml": { instructions: "Help." },
      "workflows/ask.yaml": { steps: { ask: { approval: "{{ input }}?", with: { order: "{{ input.order }}" } } } },
    };
    const { troupe, log } = await open(project(files), { plugins: [counter, tool("pay")] });
    let count = 0;

    const property = fc.asyncProperty(altered(command), async (changed) => {
      const id = `r${count++}`;
      const sent = changed.to === "r" ? { ...changed, to: id } : changed;
      if (/^run\./.test(JSON.stringify(sent.type ?? null).slice(1))) {
        await (await troupe.start({ id, workflow: "ask", input: { order: 9 } })).result();
      }

      const logged = async () => (await log.read(id, 0)).length;
      const before = await logged();
      const receipt = await orProblem(() => troupe.send(sent));

      if (receipt instanceof Problem) return void expect(await logged()).toBe(before);
      if (receipt.stream !== id) return;

      const { status, error } = await (await troupe.find(id)).result();
      expect(status).not.toBe("quarantined");
      expectDeliberate(error ?? "");
    });
    await fc.assert(property, cases(30));
  });
});

describe("a call between hosts", () => {
  it("comes whole out of its frames in any order and with repeats, and never before the last", () => {
    const arrival = fc.array(anywhere, { maxLength: 30 });

    const property = fc.property(
      fc.uint8Array({ maxLength: 40 }),
      fc.integer({ min: 1, max: 9 }),
      text,
      arrival,
      (bytes, size, id, order) => {
        const parts = split(bytes, size);
        const assembly = new Assembly();
        const missing = new Set(parts.keys());

        for (const part of [...order.map((pick) => pick % parts.length), ...parts.keys()]) {
          const sent: Head = { type: "request", id, isUnsafe: true, part, parts: parts.length };
          const { head, body } = unframe(frame(sent, parts[part]));
          expect(head).toEqual(sent);

          missing.delete(part);
          const whole = assembly.add(sent, body);
          if (missing.size === 0) return void expect(whole && [...whole]).toEqual([...bytes]);
          expect(whole).toBeUndefined();
        }
      },
    );
    fc.assert(property, cases(100));
  });

  it("is not read from a frame that is cut in its head", () => {
    const property = fc.property(text, anywhere, (id, cut) => {
      const bytes = frame({ type: "taken", id });
      expect(() => unframe(bytes.subarray(0, cut % bytes.length))).toThrow(SyntaxError);
    });
    fc.assert(property, cases(100));
  });
});

it("any text stands in a subject as one token with no wildcard, which has no other spelling", () => {
  const property = fc.property(text, (given) => {
    expect(token(given)).toMatch(/^[\w%-]*$/);
    expect(textOfToken(token(given))).toBe(given);
    expect(nameIn(tokensOf(given))).toBe(given);

    const read = textOfToken(given);
    if (read !== undefined) expect(token(read)).toBe(given);
  });
  fc.assert(property, cases(150));
});
