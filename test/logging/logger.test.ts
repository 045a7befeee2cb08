import { expect, test } from "vitest";
import { createLogger, type LoggerOptions } from "../../services/logging/logger.ts";
import { scrubber } from "../../services/text/secrets.ts";

async function capture(level: LoggerOptions["level"] = "info") {
  const lines: Record<string, unknown>[] = [];
  const destination = { write: (line: string) => void lines.push(JSON.parse(line)) };

  return { lines, logger: await createLogger({ level, scrub: scrubber(["known-value"]), destination }) };
}

test("a line is JSON with its level and time, which no field can replace", async () => {
  const { logger, lines } = await capture();
  logger.debug({}, "unseen");
  logger.warn({ run: "r1", time: 5 }, "100%s done");

  expect(lines).toEqual([
    {
      level: "warn",
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      pid: process.pid,
      run: "r1",
      time_: 5,
      msg: "100%s done",
    },
  ]);
});

test("a silent logger writes nothing", async () => {
  const { logger, lines } = await capture("silent");
  logger.error({}, "unseen");

  expect(lines).toEqual([]);
});

test.each([
  ["known-value", "[hidden secret]"],
  [`sk-ant-${"x1".repeat(12)}`, "[hidden secret]"],
  [`AIza${"x1".repeat(17)}`, "[hidden secret]"],
  ["Authorization: Bearer abc.def-123", "Authorization: Bearer [hidden secret]"],
  ["postgres://ann:p@ss@db:5432/app", "postgres://ann:[hidden secret]@db:5432/app"],
  ["https://example.com/?key=abc&page=2", "https://example.com/?key=[hidden secret]&page=2"],
  ['{"password":"two words"} DB_TOKEN=abc', '{"password":[hidden secret]} DB_TOKEN=[hidden secret]'],
  ["to zoë.k+x@mail.example.org.", "to [email]."],
  ["+44 20 7946 0958, (415) 555-0132, 415-555-0132", "[phone], [phone], [phone]"],
  ["4242 4242 4242 4242 or 378282246310005", "[card] or [card]"],
])("%s is redacted in messages, at depth and in errors", async (text, redacted) => {
  const { logger, lines } = await capture();
  logger.error({ a: [{ b: new Set([text]) }], err: new Error("outer", { cause: new Error(text) }) }, text);

  expect(lines[0]).toMatchObject({
    msg: redacted,
    a: [{ b: [redacted] }],
    err: { name: "Error", message: "outer", cause: { message: redacted, stack: expect.not.stringContaining(text) } },
  });
});

test("fields with telling names are masked, whatever they hold", async () => {
  const { logger, lines } = await capture();
  logger.info({ a: { "x-api-key": "k", accessToken: { v: 1 }, phone: 4155550132, "ann@example.org": 1 } }, "");

  expect(lines[0]?.a).toEqual({
    "x-api-key": "[hidden secret]",
    accessToken: "[hidden secret]",
    phone: "[phone]",
    "[email]": 1,
  });
});

test("ids, times, counts and versions stay intact", async () => {
  const fields = {
    key: "r1/tool/3",
    inputTokens: 1200,
    id: "42424242-4242-4242-4242-424242424242",
    text: "1767225600006 2026-01-01T10:20:30.123+01:00 2026-01-01 10:20:30 10.100.200.250:4222 zod@4.6.7 task-0123456789abcdef",
    stack: "at file:///app/node_modules/@scope/x/a.js:10:5 0.4242424242424242",
  };
  const { logger, lines } = await capture();
  logger.info(fields, "");

  expect(lines[0]).toMatchObject(fields);
});

test("cycles, huge values and broken getters still make a bounded line", async () => {
  const { logger, lines } = await capture();
  const loop: Record<string, unknown> = { big: 1n, bytes: Buffer.from("known-value"), text: "a@1.".repeat(500_000) };
  loop.self = loop;
  loop.many = Array(100_000).fill(0);

  logger.info({ loop }, "");
  logger.info({ broken: { toJSON: () => expect.unreachable() } }, "kept");

  expect(lines[0]).toMatchObject({ loop: { big: 1, bytes: "[11 bytes]", self: "[circular]" } });
  expect(JSON.stringify(lines[0]).length).toBeLessThan(25_000);
  expect(lines[1]).toMatchObject({ msg: "kept", unreadableFields: expect.anything() });
});
