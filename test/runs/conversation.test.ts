import { expect, it } from "vitest";
import type { ModelRequest } from "../../commands/model.ts";
import { project } from "../support/folder.ts";
import { type Respond, taskOf } from "../support/scripted-model.ts";
import { open } from "../support/troupe.ts";
import { settle, VirtualClock } from "../support/virtual-clock.ts";

const saidTo = ({ messages }: ModelRequest) =>
  messages.flatMap(({ role, text }) => (role === "user" ? text.split("\n\nThe Reasoner")[0].split("\n\n") : []));

function cast(others: Record<string, Respond> = {}, files = {}) {
  const usual: Record<string, Respond> = {
    reasoner: () => "Only the parser.",
    coder: (request) => `Did: ${saidTo(request).join(", ")}`,
    router: (request) => ({
      json: { reason: "Plain.", next: /Thanks"\n<\/new_message/.test(taskOf(request)) ? "summary" : "coder" },
    }),
    summariser: taskOf,
  };
  const model: Respond = (request, signal) => ({ ...usual, ...others })[request.agent](request, signal);
  const [dir, clock] = [project(files), new VirtualClock()];

  return { clock, join: () => open(dir, { model, adapters: { clock } }) };
}

const replyOf = async (run) => (await run.result()).waiting[0]?.question;

it("scopes, works, pauses, resumes days later with all that it knew, and closes with a summary", async () => {
  const { join, clock } = cast({}, { "troupe.yaml": { limits: { turns: 1, time: "1m" } } });
  const first = await join();
  const run = await first.troupe.startFlow({ id: "c", message: "Fix it" });

  expect(await run.result()).toMatchObject({
    status: "waiting",
    waiting: [{ kind: "message", question: "Did: Fix it" }],
  });
  expect(taskOf(first.requests[1])).toContain("Only the parser.");
  expect(first.requests[1].tools.map(({ name }) => name)).toContain("edit_file");

  await first.crash();
  await clock.advance(3 * 86_400_000, 0);
  const { troupe } = await join();

  expect(await replyOf(await troupe.resumeFlow("c", "Add a test"))).toBe("Did: Fix it, Add a test");

  const closing = await troupe.resumeFlow("c", "Thanks");
  expect((await closing.result()).output).toMatch(/Did: Fix it, Add a test.*Thanks/s);
  expect((await closing.agentRuns()).map(({ id, status }) => `${id} ${status}`)).toEqual(
    ["c", "c/reasoner", "c/coder", "c/router-1", "c/router-2", "c/summariser"].map((id) => `${id} completed`),
  );
  await expect(troupe.resumeFlow("c", "More")).rejects.toThrow(/already ended/);
});

it.each(["reasoner", "coder"])(
  "keeps messages that come while the %s works, and pauses only when all are answered",
  async (busy) => {
    let release = () => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    const { troupe } = await cast({
      [busy]: (request) => held.then(() => `Did: ${saidTo(request).join(", ")}`),
    }).join();
    const run = await troupe.startFlow("One");
    await settle();

    await run.say("Two");
    await run.say("Three");
    release();
    expect(await replyOf(run)).toBe("Did: One, Two, Three");
  },
);

it("outlives a Coder and a Router that fail", async () => {
  const refusing = () => ({ stop: "refused" }) as const;
  const coder: Respond = (request) => (taskOf(request).startsWith("One") ? refusing() : taskOf(request));
  const { troupe } = await cast({ coder, router: refusing }).join();
  const run = await troupe.startFlow("One");

  expect(await replyOf(run)).toMatch(/^The work stopped.*refused/);
  await run.say("Two");
  expect(await replyOf(run)).toMatch(/^Two.*conversation_so_far.*One/s);
});

it("can be cancelled while it is paused, and leaves nothing running", async () => {
  const { troupe } = await cast({ mine: () => "Hello." }, { "agents/mine.yaml": { instructions: "Chat." } }).join();
  const run = await troupe.startFlow({ message: "One", agent: "mine" });
  expect(await replyOf(run)).toBe("Hello.");

  await run.cancel();
  await run.result();
  expect((await run.agentRuns()).map(({ status }) => status)).toEqual(["cancelled", "completed", "cancelled"]);
});
