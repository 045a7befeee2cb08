import { existsSync, readdirSync, readFileSync } from "node:fs";
import { parse } from "node:path";
import { load } from "js-yaml";
import { describe, expect, it, onTestFinished } from "vitest";
import { example } from "../e2e/example.ts";
import { cli } from "../support/cli.ts";
import { startGateway } from "../support/cluster.ts";
import { hasBrowser } from "./browser.ts";
import { visitor } from "./stage.ts";

/** What to start in each example, what to type into its form, and some of its result. */
const RUNS = {
  refund: { start: "workflow?name=refund", form: { Input: '{"order": "9"}' }, asks: true, says: "on its way" },
  research: { start: "workflow?name=research", form: { question: "Leave SQLite?" }, says: "Stay on SQLite" },
  pipeline: { start: "workflow?name=sales", form: { regions: "north\nsouth\neast\nwest" }, says: "1800" },
  starter: { start: "workflow?name=hello", form: {}, asks: true, says: "Hello from Troupe" },
  library: { start: "workflow?name=thanks", form: { order: "9", to: "a@example.com" }, asks: true, says: "Thank you" },
  tickets: { start: "agent?name=support", form: { Task: "Order 9 broke" }, asks: true, says: "in full" },
  "fix-tests": { start: "agent?name=fixer", form: { Task: "Make the tests pass" }, says: "averages the middle" },
};

function workflowsOf(name: string) {
  const dir = `examples/${name}/workflows`;

  return (existsSync(dir) ? readdirSync(dir) : []).map((file) => ({
    workflow: parse(file).name,
    steps: Object.keys(load(readFileSync(`${dir}/${file}`, "utf8")).steps),
  }));
}

const PROJECTS = readdirSync("examples").filter((name) => name in RUNS || workflowsOf(name).length > 0);

describe.skipIf(!hasBrowser)("the examples, in the dashboard of troupe serve (needs Chromium)", () => {
  const visit = visitor();

  async function open(dir: string) {
    const { url, token } = await startGateway(dir, [], {}, onTestFinished);
    return visit(url, { token });
  }

  it.each(PROJECTS)("%s has its workflow files drawn, and any run that is listed for it completes", async (name) => {
    const dir = example(name);
    if (name === "tickets") await cli(dir, ["kb", "add", "handbook", "handbook"]);
    const page = await open(dir);

    for (const { workflow, steps } of workflowsOf(name)) {
      await page.follow("Workflows");
      await page.follow(`Open ${workflow}`);
      await page.sees("No problems");
      for (const step of steps) await page.locator(`.canvas .react-flow__node[data-id="${step}"]`).waitFor();
    }

    if (!(name in RUNS)) return;
    const { start, form, asks, says } = RUNS[name];

    await page.open(`new/${start}`);
    for (const [label, text] of Object.entries(form)) await page.getByLabel(new RegExp(`^${label}`)).fill(text);
    await page.press("Start");
    if (asks) await page.press("Approve");

    await page.status("completed");
    await page.sees(says);
  });

  it("chat goes through its three messages", async () => {
    const dir = example("chat");
    const page = await open(dir);

    async function say(label: string, text: string) {
      await page.getByLabel(label).fill(text);
      await page.keyboard.press("Enter");
    }

    await page.open("new/chat");
    await say("Message", "What is on my list?");
    await page.sees("The list has bread and apples.");
    await say("Your message", "Add tea.");
    await page.sees("I added tea.");
    await say("Your message", "Thanks, bye.");

    await page.status("completed");
    expect(readFileSync(`${dir}/shopping.md`, "utf8")).toContain("- tea");
  });
});
