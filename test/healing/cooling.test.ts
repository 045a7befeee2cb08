import { expect, it, vi } from "vitest";
import { hanging } from "../agent/stage.ts";
import { tool } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";
import { stage } from "../workflow/stage.ts";

const FIVE = { for_each: [1, 2, 3, 4, 5], optional: true };
const never = () => new Promise(() => {});

it("cools a tool that keeps timing out, for every run and across a restart, and then lets one call probe it", async () => {
  const run = vi.fn(never);
  const files = { "workflows/next.yaml": { steps: { a: { tool: "slow", for_each: [1, 2] } } } };
  const tools = [tool("slow", { readOnly: true, timeout: "1s", run })];
  const { finish, crash, join, clock } = await stage(
    { concurrency: 1, steps: { a: { tool: "slow", ...FIVE } } },
    { files, tools },
  );
  await finish();
  await crash();

  const { troupe } = await join();
  const next = await troupe.start({ workflow: "next" });
  await settle();

  const wait = { kind: "cooldown", until: "2030-01-01T00:05:05.000Z" };
  expect(await next.summary()).toMatchObject({ status: "waiting", waiting: [wait, wait] });
  expect(run).toHaveBeenCalledTimes(5);

  run.mockResolvedValue("back");
  expect((await clock.until(next.result(), 5)).output).toEqual({ a: ["back", "back"] });
  expect((await troupe.state("breaker", "tool slow"))?.value).toBe("ready");
});

it("does not let one step's short timeout cool the tool for others", async () => {
  const tools = [tool("slow", { readOnly: true, run: ({ hangs }) => (hangs ? never() : "fine") })];
  const steps = {
    hasty: { tool: "slow", with: { hangs: true }, timeout: "1s", ...FIVE },
    b: { tool: "slow", needs: "hasty" },
  };
  const { finish, clock } = await stage({ concurrency: 1, steps }, { tools });

  expect([(await finish()).output.b, clock.elapsed]).toEqual(["fine", 5000]);
});

it("cools an agent that keeps timing out, and an optional step goes on without it", async () => {
  const steps = { a: { agent: "parrot", task: "Go", timeout: "1s", ...FIVE, for_each: [1, 2, 3, 4, 5, 6] } };
  const { finish, requests } = await stage({ concurrency: 1, steps }, { model: hanging });

  expect((await finish()).warnings.at(-1)).toMatch(/"a\[5\]".*The agent parrot keeps timing out/);
  expect(requests).toHaveLength(5);
});
