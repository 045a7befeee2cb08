import { existsSync, readdirSync } from "node:fs";
import { parse } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { example } from "../e2e/example.ts";
import { cli } from "../support/cli.ts";
import { startGateway } from "../support/cluster.ts";
import { hasBrowser } from "./browser.ts";
import { visitor } from "./stage.ts";

const RUNS = [
  { name: "refund", start: "workflow?name=refund", form: { Input: '{"order": "9"}' }, asks: true, says: "on its way" },
  { name: "research", start: "workflow?name=research", form: { question: "Leave SQLite?" }, says: "Stay on SQLite" },
  { name: "pipeline", start: "workflow?name=sales", form: { regions: "north\nsouth\neast\nwest" }, says: "1800" },
  { name: "fix-tests", start: "agent?name=fixer", form: { Task: "Make the tests pass" }, says: "averages the middle" },
  { name: "tickets", start: "agent?name=support", form: { Task: "Order 9 broke" }, asks: true, says: "in full" },
  {
    name: "library",
    start: "workflow?name=thanks",
    form: { order: "9", to: "a@example.com" },
    asks: true,
    says: "Thank you",
  },
];

function workflowsOf(dir: string) {
  return existsSync(`${dir}/workflows`) ? readdirSync(`${dir}/workflows`).map((file) => parse(file).name) : [];
}

describe.skipIf(!hasBrowser)("the examples, in the dashboard of troupe serve (needs Chromium)", () => {
  const visit = visitor();

  it.each(RUNS)(
    "$name has its workflow files drawn, and runs to its end",
    async ({ name, start, form, asks, says }) => {
      const dir = example(name);
      if (name === "tickets") await cli(dir, ["kb", "add", "handbook", "handbook"]);

      const { url, token } = await startGateway(dir, [], {}, onTestFinished);
      const page = await visit(url, { token });

      for (const workflow of workflowsOf(dir)) {
        await page.follow("Workflows");
        await page.follow(`Open ${workflow}`);
        await page.sees("No problems");
        await expect.poll(() => page.locator(".canvas .react-flow__node").count()).toBeGreaterThan(1);
      }

      await page.open(`new/${start}`);
      for (const [label, text] of Object.entries(form)) await page.getByLabel(new RegExp(`^${label}`)).fill(text);
      await page.press("Start");
      if (asks) await page.press("Approve");

      await page.status("completed");
      await page.sees(says);
    },
  );
});
