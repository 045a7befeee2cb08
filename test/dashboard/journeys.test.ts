import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { dictation, FILES, serve } from "../gateway/stage.ts";
import { eventually } from "../support/eventually.ts";
import { project, write } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { hasBrowser } from "./browser.ts";
import { visitor } from "./stage.ts";

const CLERK = { ...FILES, "agents/clerk.yaml": { instructions: "Refund what is owed.", tools: ["refund"] } };

describe.skipIf(!hasBrowser)("in the dashboard (needs Chromium)", () => {
  const visit = visitor();

  it("a run is started, watched, reloaded in mid-answer, approved, scrubbed back, forked and compared", async () => {
    const paid = [];
    const { calls, connect } = await dictation();
    const refund = tool("refund", { approval: true, run: (input) => paid.push(input) });
    const { url } = await serve({ dir: project(CLERK), plugins: [refund, tool("pay")], adapters: { connect } });

    const page = await visit(url);
    const turn = (index: number) => eventually(() => calls[index] ?? Promise.reject(new Error("not asked yet")));
    const draft = () => expect.poll(() => page.getByLabel("Being written").textContent(), { timeout: 30_000 });

    await page.follow("New run");
    expect(page.url()).not.toContain("token");
    await page.follow("Agent");
    await page.getByLabel("Agent").selectOption("clerk");
    await page.getByLabel("Task").fill("Refund order 9");
    await page.press("Start");

    (await turn(0)).say("Let me ");
    await draft().toBe("Let me");
    await page.reload();
    calls[0].say("refund ");
    await draft().toBe("Let me refund");
    calls[0].say("that.");
    calls[0].finish({ type: "call", tool: "refund", input: { cents: 900 } });

    await page.follow(/^Inbox/);
    await page
      .getByRole("article")
      .filter({ hasText: /Call refund\?.*cents900/ })
      .waitFor();
    await page.press("Approve");
    await page.sees("Nothing needs you");

    (await turn(1)).say("Refunded.");
    calls[1].finish();
    await page.goBack();
    await page.status("completed");

    // From the last event back to the one in which the model was first asked.
    await page.follow("Time travel");
    await page.locator(".state.lit", { hasText: "completed" }).waitFor();
    await page.getByRole("slider").focus();
    for (const key of ["Home", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);

    await page.locator(".state.lit", { hasText: "thinking" }).waitFor();
    expect(await page.locator("section", { hasText: "The exact prompt" }).textContent()).toMatch(
      /Refund what is owed.*Refund order 9/s,
    );
    expect(page.url()).toMatch(/travel\?at=3$/);

    await page.press("Fork from here");
    await page.getByLabel("Other instructions").fill("Refund nothing.");
    await page.press("Start the fork");
    (await turn(2)).say("Declined.");
    calls[2].finish();

    await page.sees("Declined.");
    await page.status("completed");
    await page.follow("Compare");
    await page.locator(".diff", { hasText: /- Let me refund that\..*\+ Declined\./s }).waitFor();
    expect(paid).toEqual([{ cents: 900 }]);
  });

  it("a workflow of two steps is drawn, checked, saved and run", async () => {
    const { url, dir } = await serve({ model: ({ messages }) => `Heard: ${messages[0].text}` });
    const page = await visit(url);
    const canvas = page.locator(".canvas");

    await page.follow("Workflows");
    await page.getByLabel("Name of a new workflow").fill("thanks");
    await page.press("New workflow");

    await page.getByLabel("Add pay", { exact: true }).dragTo(canvas, { targetPosition: { x: 200, y: 100 } });
    await page.getByLabel("Add support").dragTo(canvas, { targetPosition: { x: 200, y: 300 } });
    await page.getByLabel("Task").fill("Thank them for {{ steps.pay.output }}");
    await page
      .getByLabel("Problems")
      .filter({ hasText: /"pay".*needs/ })
      .waitFor();

    await page.locator('.source[data-nodeid="pay"]').dragTo(page.locator('.target[data-nodeid="support"]'));
    await page.sees("No problems");
    await page.press("Save");
    await page.follow("Run");
    await page.press("Start");

    await page.status("completed");
    await page.sees("Heard: Thank them for pay");
    expect(readFileSync(join(dir, "workflows/thanks.yaml"), "utf8")).toMatchInlineSnapshot(`
      "steps:
        pay:
          tool: pay
        support:
          agent: support
          task: Thank them for {{ steps.pay.output }}
          needs: [ pay ]
      "
    `);
  });

  it("a chat goes on, a file is uploaded and found, and each kind of request is answered", async () => {
    const model = ({ agent, replies }) =>
      ({ router: { json: { next: "coder", reason: "More." } }, coder: `Answer ${replies + 1}` })[agent] ??
      inTurn({ calls: [["ask_user", { question: "Which?" }]] }, "Done.")({ replies: agent === "asker" ? replies : 1 });
    const files = {
      "agents/asker.yaml": { instructions: "Ask.", tools: ["ask_user"] },
      "workflows/ship.yaml": { steps: { a: { tool: "ship" } } },
    };
    const ship = tool("ship", { timeout: "1s", run: () => new Promise(() => {}) });
    const { url, admin, clock } = await serve({ dir: project(files), model, plugins: [ship] });
    const page = await visit(url);

    await page.open("new/chat");
    await page.getByLabel("Message").fill("Hello");
    await page.keyboard.press("Enter");
    await page.sees("Answer 1");
    await page.getByLabel("Your message").fill("And then?");
    await page.keyboard.press("Enter");
    await page.sees("Answer 2");

    await page.open("knowledge/handbook");
    await page.getByLabel("Add files").setInputFiles({
      name: "refunds.md",
      mimeType: "text/markdown",
      buffer: Buffer.from("Lost parcels are refunded."),
    });
    await page.sees("indexed");
    await page.getByLabel("Search handbook").fill("parcel");
    await page.keyboard.press("Enter");
    await page.sees("Lost parcels are refunded.");

    const runs = [await admin.start({ agent: "asker", task: "Ask" }), await admin.start({ workflow: "ship" })];
    await eventually(async () => expect(await clock.jump(2000).then(() => admin.inbox())).toHaveLength(2));

    await page.follow(/^Inbox/);
    await page.getByLabel("Your answer").fill("The first");
    await page.press("Send");
    await page.getByLabel("Its result, if it did").fill('{"parcel": 7}');
    await page.press("It did");
    await page.sees("Nothing needs you");

    expect(await Promise.all(runs.map((run) => run.result()))).toMatchObject([
      { status: "completed" },
      { output: { a: { parcel: 7 } } },
    ]);
  });

  it("the page says when the gateway has gone, and catches up when it is back", async () => {
    const { url, dir, admin, close } = await serve();
    await admin.start({ id: "r", workflow: "raise" });

    const page = await visit(url);
    await page.open("runs/r");
    await page.sees("Raise?");
    await close();
    await page.sees("The gateway cannot be reached");

    const elsewhere = await serve({ dir });
    await elsewhere.admin.run("r").approve();
    await elsewhere.admin.run("r").result();
    await serve({ dir, port: Number(new URL(url).port), drives: "none" });

    await page.status("completed");
    await page.locator(".step.good").waitFor();
    await page.getByRole("alert").waitFor({ state: "detached" });
  });

  it("a viewer is offered nothing to do, a scoped token sees its own, and a revoked one is signed out", async () => {
    const { url, admin, token } = await serve();
    for (const workflow of ["raise", "refund"]) await admin.start({ id: workflow, workflow });

    const viewer = await visit(url, { token: await token("vic", "viewer") });
    await viewer.open("runs/raise");
    await viewer.sees("It takes the role approver to answer.");
    expect(await viewer.getByRole("main").getByRole("button").count()).toBe(0);
    expect(await viewer.getByRole("link", { name: "New run" }).count()).toBe(0);

    const desk = await visit(url, { token: await token("desk", "approver:refund") });
    await desk.sees("Needs approval: Refund?");
    expect(await desk.getByText(/Raise|Health/).count()).toBe(0);

    await admin.revokeToken("vic");
    await viewer.getByLabel("Token").fill(await token("ann", "approver"));
    await viewer.keyboard.press("Enter");
    await viewer.press("Approve");
    await viewer.status("completed");
  });

  it("what models and documents write stays text, and loads nothing", async () => {
    const mock = await serve();
    const hostile = [
      '<img src=x onerror="document.title=`owned`"><script>document.title="owned"</script>',
      `![pixel](${mock.url}/pixel.png) [click](javascript:document.title='owned') <iframe src="${mock.url}"></iframe>`,
      `<style>body{background:url(${mock.url}/a.png)}</style> MARKER`,
    ].join("\n\n");

    const dir = project(CLERK);
    write(dir, { "agents/support.yaml": { description: hostile, instructions: hostile } });
    const model = inTurn({ text: hostile, calls: [["refund", { [hostile]: `${hostile}\u202e` }]] });
    const { url, admin } = await serve({ dir, model, plugins: [tool("refund", { approval: true }), tool("pay")] });

    await (await admin.start({ id: "r", agent: "clerk", task: `MARKER ${hostile}` })).result();
    await admin.send({ type: "knowledge.ingest", to: "kb", data: { documents: [{ source: "a.txt", text: hostile }] } });
    await eventually(async () => expect(await admin.search("kb", "marker")).toHaveLength(1));

    const page = await visit(url);
    for (const place of [
      "runs",
      "inbox",
      "runs/r/conversation",
      "runs/r/travel",
      "knowledge/kb?query=marker",
      "new/agent?name=support",
    ]) {
      await page.open(place);
      await page.reload();
      await page.getByRole("main").getByText("<script>").first().waitFor();
      if (place.endsWith("conversation")) await page.sees("[image: pixel");

      expect(await page.locator('main :is(img, script, iframe, style, a[href^="javascript"])').count(), place).toBe(0);
      expect(await page.title()).not.toBe("owned");
    }

    await page.open("inbox");
    await page.sees("\\u202e");
  });
});
