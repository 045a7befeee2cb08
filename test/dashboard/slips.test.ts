import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { dictation, FILES, serve } from "../gateway/stage.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { hasBrowser } from "./browser.ts";
import { visitor } from "./stage.ts";

const soon = (read) => expect.poll(read, { timeout: 30_000 });

describe.skipIf(!hasBrowser)("a slip of the hand costs nothing in the dashboard (needs Chromium)", () => {
  const visit = visitor();

  it("a request that has just moved under the pointer cannot be approved yet", async () => {
    const { url, admin } = await serve();
    for (const id of ["first", "second"]) await (await admin.start({ id, workflow: "raise" })).result();

    const page = await visit(url);
    const approve = page.getByRole("button", { name: "Approve" });
    await page.clock.install();
    await page.open("inbox");
    await soon(() => approve.nth(1).isEnabled()).toBe(true);

    await page.clock.pauseAt(Date.now() + 60_000);
    await approve.first().click();
    await soon(() => page.clock.runFor(1).then(() => approve.count())).toBe(1);
    expect(await approve.isDisabled()).toBe(true);

    await page.clock.resume();
    await soon(() => approve.isEnabled()).toBe(true);
  });

  it("a double click only asks", async () => {
    const { url, admin } = await serve();
    await (await admin.start({ id: "r", workflow: "raise" })).result();

    const page = await visit(url);
    await page.open("runs/r");
    await page.getByRole("button", { name: "Cancel run" }).dblclick();

    await page.press("Stop it for good?");
    await page.status("cancelled");
  });

  it("an approval tells text from other values, shows a lost line break, and is in sight below a long talk", async () => {
    const edit = { path: "troupe.yaml", old_text: "one\n", new_text: "one" };
    const model = inTurn({
      text: "Line.\n\n".repeat(100),
      calls: [
        ["refund", { text: "900 ", number: 900 }],
        ["edit_file", edit],
      ],
    });
    const files = { ...FILES, "agents/clerk.yaml": { instructions: "Work.", tools: ["refund", "edit_file"] } };
    const plugins = [tool("refund", { approval: true }), tool("pay")];
    const { url, admin } = await serve({ dir: project(files), model, plugins });
    await (await admin.start({ id: "r", agent: "clerk", task: "Go" })).result();

    const page = await visit(url);
    await page.open("runs/r");
    await page.sees("The line break at the end is removed.");

    expect(await page.locator(".request q").allTextContents()).toEqual(["900 ", "troupe.yaml"]);
    await soon(async () => (await page.getByRole("button", { name: "Approve" }).last().boundingBox()).y).toBeLessThan(
      860,
    );
  });

  it("Delete takes only what is chosen on the canvas, and a new name leaves the cursor where it went", async () => {
    const text = "steps:\n  a:\n    sleep: 1s\n  b:\n    sleep: 2s\n    needs: [a]\n";
    const { url, dir } = await serve({ dir: project({ "workflows/nap.yaml": text }) });
    const page = await visit(url);

    await page.open("workflows/nap");
    await page.getByLabel("Step a", { exact: true }).click();
    await page.getByLabel("Name", { exact: true }).fill("first");
    await page.keyboard.press("Tab");
    await page.keyboard.press("End");
    await page.keyboard.type(" 5s");

    await page.locator(".inspector summary").press("Backspace");
    await page.locator(".react-flow__edge").click({ force: true });
    await page.keyboard.press("Delete");
    await page.getByLabel("Step b", { exact: true }).click();
    await page.getByLabel("Time").first().fill("3s");

    await page.follow("YAML");
    const source = page.getByLabel("The workflow's YAML");
    expect(await source.inputValue()).toMatch(/^steps:\n {2}first:\n {4}sleep: 1s 5s\n {2}b:\n {4}sleep: 3s\n$/);
    expect(readFileSync(join(dir, "workflows/nap.yaml"), "utf8")).toBe(text);
  });

  it("what was typed outlasts a change of tab, and a message shows before it is read", async () => {
    const { calls, connect } = await dictation();
    const { url } = await serve({ adapters: { connect } });
    const page = await visit(url);

    await page.open("new/goal");
    await page.getByLabel("Goal").fill("Refund order 9");
    for (const tab of ["Workflow", "Agent"]) await page.follow(tab);
    await soon(() => page.getByLabel("Task").inputValue()).toBe("Refund order 9");
    await page.press("Start");

    await eventually(() => expect(calls).toHaveLength(1));
    await page.getByLabel("A message for its next turn").fill("Be brief");
    await page.keyboard.press("Enter");
    await page.sees("It will read this at its next turn.");

    calls[0].say("Done.");
    calls[0].finish();
    await page.getByText("It will read this").waitFor({ state: "detached" });
    expect(await page.getByText("Be brief").count()).toBe(1);
  });

  it("a part of a run leads to the whole, and cannot be undone alone", async () => {
    const files = { ...FILES, "workflows/outer.yaml": { steps: { help: { agent: "support", task: "Go" } } } };
    const { url, admin } = await serve({ dir: project(files) });
    await (await admin.start({ id: "r", workflow: "outer" })).result();

    const page = await visit(url);
    const undo = page.getByRole("button", { name: "Undo" });
    await page.open(`runs/${encodeURIComponent("r/help")}`);
    await page.sees("Part of r");
    expect(await undo.count()).toBe(0);

    await page.follow("Part of r");
    await undo.waitFor();
  });

  it("health shows no figures while it cannot know them", async () => {
    const { url } = await serve();
    const page = await visit(url);
    await page.open("health");
    await page.sees("Actors at work");

    await page.route("**/api/vitals", async (route) => {
      const json = { ...(await (await route.fetch()).json()), troubles: ["The log does not answer."] };
      await route.fulfill({ json });
    });
    await page.sees("The log does not answer.");
    expect(await page.getByText("Actors at work").count()).toBe(0);
    await page.unrouteAll({ behavior: "ignoreErrors" });
  });

  it("an upload replaces a document only when asked to", async () => {
    const { url, admin } = await serve();
    await admin.send({ type: "knowledge.ingest", to: "kb", data: { documents: [{ source: "a.md", text: "Apples" }] } });

    const page = await visit(url);
    await page.open("knowledge/kb");
    await page.sees("indexed");
    await page
      .getByLabel("Add files")
      .setInputFiles({ name: "a.md", mimeType: "text/markdown", buffer: Buffer.from("Pears") });

    await page.sees("It already has a.md.");
    expect(await admin.search("kb", "apples")).toHaveLength(1);

    await page.press("Replace");
    await eventually(async () => expect(await admin.search("kb", "pears")).toHaveLength(1));
  });
});
