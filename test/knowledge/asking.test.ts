import { expect, it } from "vitest";
import { Problem } from "../../commands/problem.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { askKnowledge } from "../../services/search/asking.ts";

it.each([
  ["unavailable", new Error("host a went silent")],
  ["not_found", new Problem("not_found", "There is no such base.")],
])("gives the problem %s when a host of knowledge fails with: %s", async (code, error) => {
  const bus = { isServed: () => true, request: () => Promise.reject(error) } as unknown as Bus;

  await expect(askKnowledge(bus, "knowledge:search", {})).rejects.toMatchObject({
    code,
    message: expect.stringContaining(error.message),
  });
});
