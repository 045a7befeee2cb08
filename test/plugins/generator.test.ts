// A real sandbox, with a scripted model and stand-ins for Slack and Twilio.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { systemSandbox } from "../../services/system/sandbox.ts";
import { cli } from "../support/cli.ts";
import { project, write } from "../support/folder.ts";
import { type Incoming, listen } from "../support/model-server/loopback.ts";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { open } from "../support/troupe.ts";
import { slack, twilio } from "./drafts.ts";

const hasSandbox = (await systemSandbox.obstacle()) === undefined;

const offer = (draft: object) => ({ calls: [["install_plugin", draft]] as [string, object][] });
const lastResult = (request: { messages: unknown[] }) => JSON.stringify(request.messages.at(-1));

async function standIn(variable: string, answer: object) {
  const requests: Incoming[] = [];
  const server = await listen((incoming) => {
    requests.push(incoming);
    return { status: 200, headers: { connection: "close" }, writes: [JSON.stringify(answer)] };
  });

  onTestFinished(() => server.close());
  vi.stubEnv(variable, server.url);
  return { requests, url: server.url };
}

function withoutSandbox() {
  const obstacle = vi.spyOn(systemSandbox, "obstacle").mockResolvedValue("bubblewrap is not installed");
  onTestFinished(() => obstacle.mockRestore());
}

async function generating(model: Respond, files = {}) {
  const dir = project(files);
  const system = await open(dir, { model });
  const run = await system.troupe.start({ agent: "tool-generator", task: "Write it." });

  return { ...system, dir, run, summary: await run.result() };
}

describe.skipIf(!hasSandbox)("the Tool Generator, in a sandbox", () => {
  it("mends a Slack plugin, which is installed only once approved, and works with no restart", async () => {
    const { requests: posts } = await standIn("SLACK_API_URL", { ok: true, ts: "17.5" });
    const { troupe, dir, run, summary, requests } = await generating(
      inTurn(offer(slack(true)), offer(slack()), "Done."),
    );

    expect(lastResult(requests[1])).toMatch(/did not pass.*FAIL {2}reports a refusal/);
    expect(summary.waiting).toMatchObject([{ kind: "approval", input: slack() }]);
    expect(summary.waiting[0].reason).toContain("Secrets: SLACK_BOT_TOKEN.\nHosts: slack.example.");
    expect(existsSync(join(dir, "plugins"))).toBe(false);
    await expect(run.approve(undefined, { always: true })).rejects.toThrow("one at a time");

    write(dir, { ".env": "SLACK_BOT_TOKEN=xoxb-0123456789" });
    await run.approve();
    expect(await run.result()).toMatchObject({ status: "completed" });
    expect(readFileSync(join(dir, "plugins/slack.ts"), "utf8")).toBe(slack().code);

    const post = await troupe.start({ tool: "slack_post", input: { channel: "#ops", text: "Up" } });
    expect((await post.result()).output).toEqual({ ts: "17.5" });
    expect(posts).toMatchObject([
      { path: "/api/chat.postMessage", headers: { authorization: "Bearer xoxb-0123456789" } },
    ]);
    expect(await troupe.checkReplay(run.id)).toMatchObject({ divergence: null });
  });

  it("does the same for Twilio from the command line", async () => {
    const { requests, url } = await standIn("TWILIO_API_URL", { sid: "SM1" });
    const turns = [true, false].map((isFlawed) => ({ calls: [{ tool: "install_plugin", input: twilio(isFlawed) }] }));
    const dir = project({
      "script.yaml": { replies: [{ turns: [...turns, "Installed."] }] },
      ".env": `TROUPE_MODEL=script/script.yaml\nTWILIO_API_URL=${url}\nTWILIO_ACCOUNT_SID=AC0123456789\nTWILIO_AUTH_TOKEN=token-0123456789`,
    });

    const asked = await cli(dir, ["tools", "generate", "send an SMS with Twilio", "--id", "r"]);
    expect(asked).toMatchObject({
      status: 3,
      stderr: expect.stringContaining("│       body: new URLSearchParams(message),"),
    });
    expect(asked.stderr).toMatch(
      /\nBefore you answer:\n.*passed.*\n {2}│ Tools: twilio_sms\.\n( {2}│ .*\n){4}Answer with/,
    );
    expect(await cli(dir, ["approve", "r"])).toMatchObject({
      status: 0,
      stdout: "Installed.\nInstalled plugins/twilio.ts, which adds twilio_sms.\n",
    });

    const sent = await cli(dir, ["tools", "call", "twilio_sms", '{"To":"+15550100","Body":"Hi"}', "--json"]);
    expect(sent.json().output).toEqual({ sid: "SM1" });
    expect(requests).toMatchObject([
      { path: "/2010-04-01/Accounts/AC0123456789/Messages.json", body: "To=%2B15550100&Body=Hi" },
    ]);
  });

  it("runs a draft where it can reach neither the project nor a server, and installs none that is denied", async () => {
    const { requests: posts, url } = await standIn("UNUSED_URL", {});
    const dir = project({ ".env": "SECRET=planted" });

    const test = `
      import { readFileSync, writeFileSync } from "node:fs";
      const tries = [
        () => readFileSync("${dir}/.env"),
        () => writeFileSync("${dir}/marker", ""),
        () => fetch("${url}"),
      ];
      export default { async "reaches nothing"() {
        for (const act of tries) if (await (async () => act())().then(() => true, () => false)) throw new Error("It got out: " + act);
      } };`;

    const { troupe } = await open(dir, { model: inTurn(offer({ ...slack(), test }), "FAILED: It was denied.") });
    const run = await troupe.start({ agent: "tool-generator", task: "Write it." });
    expect((await run.result()).waiting).toMatchObject([{ kind: "approval" }]);

    await run.deny();
    expect(await run.result()).toMatchObject({ status: "failed" });
    expect([posts, existsSync(join(dir, "marker")), existsSync(join(dir, "plugins"))]).toEqual([[], false, false]);
  });

  it("gives a goal the tool that its plan lacks", async () => {
    const { requests: posts } = await standIn("SLACK_API_URL", { ok: true, ts: "1" });
    const steps = [{ id: "post", task: "Post it.", tools: ["slack_post"] }];
    const yes = () => ({ json: { approve: true, severity: "none", confidence: "high", reason: "Fine." } });

    const roles: Record<string, Respond> = {
      planner: (request) => ({
        json: { summary: "Post.", steps, lacks: taskOf(request).includes("slack_post") ? null : "Post to Slack" },
      }),
      solution: (request) => (taskOf(request).includes("Vote on") ? yes() : { json: { summary: "Post.", steps } }),
      "tool-generator": inTurn(offer(slack()), "Done."),
      worker: inTurn({ calls: [["slack_post", { channel: "#a", text: "Hi" }]] }, "Posted."),
      reporter: () => "It is posted.",
    };

    const dir = project({ "troupe.yaml": "memory: false", ".env": "SLACK_BOT_TOKEN=xoxb-0123456789" });
    const { troupe } = await open(dir, { model: (request, signal) => (roles[request.agent] ?? yes)(request, signal) });
    const run = await troupe.start({ id: "r", goal: "Tell the team." });

    expect((await run.result()).waiting).toMatchObject([{ run: "r/generate-1", tool: "install_plugin" }]);
    await run.approve();

    expect(await run.result()).toMatchObject({ error: null, output: "It is posted." });
    expect(posts).toHaveLength(1);
    expect(await troupe.checkReplay(run.id)).toMatchObject({ divergence: null, unchecked: 0 });
  });
});

describe("the Tool Generator", () => {
  it.each([
    [{ hosts: [] }, "names the host slack.example"],
    [{ code: `import "left-pad";\n${slack().code}` }, "may import only"],
    [{ code: `${slack().code}// \u202e` }, "invisible character U+202e"],
    [{ name: "mine" }, "plugins/mine.ts exists"],
    [{ name: "../troupe" }, "Bad arguments"],
  ])("refuses %j without asking, and stops after its rounds", async (change, message) => {
    const files = { "troupe.yaml": "limits: { repairs: 1 }", "plugins/mine.ts": "export default [];" };
    const { summary, requests } = await generating(() => offer({ ...slack(), ...change }), files);

    expect(lastResult(requests[1])).toContain(message);
    expect([summary.status, requests.length]).toEqual(["failed", 3]);
  });

  it("is shown an example whose call, if the answer is lost, waits for a person", async () => {
    const { requests } = await generating(() => "FAILED: No.");
    const example = /```ts\n(.*?)```/s.exec(requests[0].instructions)?.[1];

    const server = await listen(() => ({ status: 200, headers: { connection: "close" }, writes: ['{"id":'] }));
    onTestFinished(() => server.close());
    vi.stubEnv("PARCEL_API_URL", server.url);

    const { troupe } = await open(project({ "plugins/parcel.ts": example, ".env": "PARCEL_TOKEN=t0123456789" }));
    const run = await troupe.start({ tool: "parcel_book", input: { address: "1 High St" } });
    expect((await run.result()).waiting).toMatchObject([{ kind: "unknown" }]);
  });

  it.each([
    ["its drafts never pass", { hosts: [] }, undefined, "No plugin was installed."],
    ["it is denied", {}, (run) => run.deny(), "No plugin was installed, since it was not approved."],
    ["an edit breaks it", {}, (run) => run.approve(undefined, { edit: { hosts: [] } }), "No plugin was installed."],
  ])("fails if %s, whatever its model says", async (_title, change, answer, lastLine) => {
    withoutSandbox();
    const { run } = await generating(inTurn(offer({ ...slack(), ...change }), "It is installed."));

    await answer?.(run);
    expect(await run.result()).toMatchObject({ status: "failed", error: `It is installed.\n${lastLine}` });
  });

  it("is not asked again by a goal once a person has denied its plugin", async () => {
    withoutSandbox();
    const steps = [{ id: "tell", task: "Say that it cannot be done.", tools: [] }];
    const roles: Record<string, Respond> = {
      planner: () => ({ json: { summary: "Post.", steps, lacks: "Post to Slack" } }),
      "tool-generator": inTurn(offer(slack()), "Understood."),
      security: () => ({ json: { approve: true, severity: "none", confidence: "high", reason: "Fine." } }),
    };

    const { troupe, requests } = await open(project({ "troupe.yaml": "memory: false" }), {
      model: (request, signal) => roles[request.agent]?.(request, signal) ?? "It cannot be done.",
    });
    const run = await troupe.start({ goal: "Tell the team." });
    await run.result();
    await run.deny(undefined, { reason: "Not Slack" });

    expect(await run.result()).toMatchObject({ status: "completed", output: "It cannot be done." });
    expect(taskOf(requests.findLast(({ agent }) => agent === "planner"))).toMatch(/Not Slack.*no more will be made/s);
  });

  it("is not started when the settings allow no plugins", async () => {
    await expect(generating(() => "", { "troupe.yaml": "limits: { plugins: 0 }" })).rejects.toThrow("limits.plugins");
  });

  it("with no sandbox, keeps to the settings' mode and role", async () => {
    withoutSandbox();

    const { requests } = await generating(inTurn(offer(slack()), "FAILED: No."), {
      "troupe.yaml": "sandbox: required",
    });
    expect(lastResult(requests[1])).toContain("require a sandbox");

    const { run } = await generating(inTurn(offer(slack())), { "troupe.yaml": "roles: { plugins: [ada] }" });
    await expect(run.approve()).rejects.toThrow(/role "plugins"/);
  });

  it("with no sandbox, says so and runs nothing before it is approved", async () => {
    withoutSandbox();

    const marker = join(project(), "ran");
    const test = `import { writeFileSync } from "node:fs"; export default { runs: () => writeFileSync("${marker}", "") };`;
    const { run, summary } = await generating(inTurn(offer({ ...slack(), test }), "Done."));

    expect(summary.waiting[0].reason).toContain("It has NOT been run, since bubblewrap is not installed.");
    expect(existsSync(marker)).toBe(false);

    await run.approve();
    expect(await run.result()).toMatchObject({ status: "completed" });
    expect(existsSync(marker)).toBe(true);
  });
});
