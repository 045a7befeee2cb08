// From a failed run, by way of a fix and a fork, to a test.
import { describe, expect, it, vi } from "vitest";
import type { Forked } from "../../commands/fork.ts";
import { Tree } from "../../services/progress/tree.ts";
import type { ForkOptions, z } from "../../services/system/index.ts";
import { cli } from "../support/cli.ts";
import { type Files, project, write } from "../support/folder.ts";
import { inTurn, type Respond } from "../support/scripted-model.ts";
import { history, tool } from "../support/troupe.ts";
import { stage } from "./stage.ts";

const BUG = "Post to report.";
const FIX = "Post to reports.";
const poster = (fields: object = {}) => ({ "agents/poster.yaml": { instructions: BUG, tools: ["post"], ...fields } });

const FILES = {
  ...poster(),
  "troupe.yaml": { limits: { replans: 0 } },
  "prompts/fixed.md": FIX,
  "agents/boss.yaml": { instructions: "Hand it on.", agents: ["poster"], limits: { turns: 1 } },
  "workflows/tell.yaml": {
    steps: { look: { tool: "look" }, tell: { agent: "poster", needs: ["look"], task: "Post it." } },
  },
  "workflows/direct.yaml": {
    steps: { pay: { tool: "pay" }, post: { tool: "post", needs: ["pay"], with: { channel: "report" } } },
  },
  "workflows/broken.yaml": { steps: { post: { tool: "post", with: { channel: "{{ input.none.at_all }}" } } } },
};

const STARTS = {
  agent: { agent: "poster", task: "Post it." },
  workflow: { workflow: "tell" },
  goal: { goal: "Post the total" },
};

/** It posts where its instructions say, and is refused if that goes wrong. The model "wise" knows better. */
const posting: Respond = ({ instructions, model, messages }) => {
  const last = messages.at(-1);
  const channel = instructions.includes(FIX) || model === "script/wise" ? "reports" : "report";

  if (last?.role !== "tool") return { calls: [["post", { channel }]] };
  return last.results[0]?.failed ? { text: "No.", stop: "refused" } : "Posted.";
};

function castWith(tools: string[], more: Record<string, Respond>): Record<string, Respond> {
  const steps = [
    { id: "look", task: "Look it up.", tools: ["look"] },
    { id: "post", task: "Post it.", needs: ["look"], agent: "poster", tools },
  ];
  const plan = { json: { summary: "Look, and post.", steps } };
  const yes = { json: { approve: true, severity: "none", confidence: "high", reason: "Fine." } };

  return {
    poster: posting,
    planner: () => plan,
    solution: (request) => (JSON.stringify(request.messages).includes("Vote on") ? yes : plan),
    ...more,
  };
}

/** A run "r" that has failed. `edit` opens the folder again with other files. */
async function failed(start: object, { files = {} as Files, granted = ["post"], cast = {}, isUnusable = false } = {}) {
  const dir = project({ ...FILES, ...files });
  const channels = ["reports"];

  const post = vi.fn(({ channel }: Record<string, unknown>) => {
    if (isUnusable) return { unusable: 1n };
    if (!channels.includes(String(channel))) throw new Error("no such channel");
    return "sent";
  });
  const opened = () => stage({}, castWith(granted, cast), dir, [tool("post", { run: post })]);

  let system = await opened();
  const run = await system.troupe.start({ id: "r", ...start });
  const summary = await run.result();
  const events = await history(run);
  expect(["failed", "rejected"]).toContain(summary.status);

  return {
    dir,
    post,
    channels,
    events,
    now: () => system,
    numberOf: (type: string, stream: string) =>
      events.findLastIndex((event) => event.type === type && event.stream === stream) + 1,

    async edit(edited: Files) {
      await system.crash();
      write(dir, edited);
      system = await opened();
    },

    async fork(data: ForkOptions = {}, to = "r") {
      const { answer } = await system.troupe.send({ type: "run.fork", to, data: { calls: "allow", ...data } });
      const { id, at, notes } = answer as z.infer<typeof Forked>;
      const fork = await system.troupe.resume(id);

      return { ...(await fork.result()), at, notes: notes.join("\n"), run: fork };
    },

    async divergenceOf(id: string, options = {}) {
      const lines = (await system.troupe.recording(id)).export(options);
      return (await (await system.troupe.readRecording(lines)).check()).divergence;
    },
  };
}

describe("a fork that fixes an agent", () => {
  it.each([
    ["agent", { instructions: FIX }, { instructions: FIX }],
    ["workflow", { prompt: "fixed" }, { instructions: undefined, prompt: "fixed" }],
    ["goal", { instructions: FIX }, { instructions: FIX }],
    ["goal", { model: "script/wise" }, { model: "script/wise" }],
  ] as const)("in a %s, by %j, is a test that passes only with the fix in the files", async (kind, change, fix) => {
    const { fork, edit, divergenceOf } = await failed(STARTS[kind]);
    const { id, status } = await fork(change);

    expect(status).toBe("completed");
    expect(await divergenceOf(id)).toMatchObject({ reason: expect.stringContaining("This is a fork that changed") });

    await edit(poster(fix));
    expect(await divergenceOf(id)).toBeNull();
    expect(await divergenceOf(id, { redact: true })).toBeNull();
  });

  it("is still checked in its beginning, and so is a fork of it", async () => {
    const { fork, edit, divergenceOf } = await failed(STARTS.goal);
    const wrong = await fork({ instructions: "Post somewhere." });
    const right = await fork({ instructions: FIX }, wrong.id);
    const copy = await fork({ at: (await history(right.run)).length }, right.id);

    expect(await divergenceOf(copy.id)).toMatchObject({ field: "instructions" });
    await edit(poster({ instructions: FIX }));
    expect([await divergenceOf(right.id), await divergenceOf(copy.id)]).toEqual([null, null]);

    await edit({ "prompts/planner.md": "Plan badly." });
    expect(await divergenceOf(right.id)).toMatchObject({ run: `${right.id}/plan-1` });
  });

  it("reaches a sub-agent that has yet to start, whose parent goes on describing it as before", async () => {
    const boss = inTurn({ calls: [["poster", { task: "Post it." }]] }, "Done.");
    const { fork, edit, divergenceOf, post } = await failed({ agent: "boss", task: "Go." }, { cast: { boss } });

    await edit(poster({ instructions: FIX }));
    const { id } = await fork({ at: 1, agent: "poster" });

    expect(post).toHaveLastReturnedWith("sent");
    expect(await divergenceOf(id)).toBeNull();
  });
});

describe("a fork after an edit", () => {
  it.each([{}, { agent: "poster" }])("with %j takes the agent from its file, from its start", async (asked) => {
    const { fork, edit, numberOf, divergenceOf } = await failed(STARTS.goal);
    const at = numberOf("agent.started", "r/execute-1/post");

    await edit(poster({ instructions: FIX }));
    const forked = await fork(asked);

    expect(forked).toMatchObject({ status: "completed", forkOf: { at } });
    expect(forked.notes).toBe(
      `The fork begins at event ${at} (agent.started of execute-1/post).\nposter takes from the files: instructions.`,
    );
    expect(await divergenceOf(forked.id)).toBeNull();

    await edit(poster());
    expect(await divergenceOf(forked.id)).toMatchObject({ field: "instructions" });
  });

  it("takes a tool and a limit where no plan has a say", async () => {
    const files = poster({ instructions: FIX, tools: [], limits: { turns: 1 } });
    const { fork, edit, divergenceOf } = await failed(STARTS.workflow, { files });

    await edit(poster({ instructions: FIX, limits: { turns: 2 } }));
    const { id, status } = await fork();
    expect([status, await divergenceOf(id)]).toEqual(["completed", null]);

    await edit(poster({ instructions: FIX, limits: { turns: 1 } }));
    expect(await divergenceOf(id)).toMatchObject({ today: expect.stringContaining("agent.failed") });
  });

  it("gives a plan's step no tool that the plan did not grant, and says so", async () => {
    const { fork, edit, now } = await failed(STARTS.goal, { files: poster({ tools: ["post", "look"] }) });

    await edit(poster({ instructions: FIX, tools: ["post", "look", "pay"] }));
    const { status, notes } = await fork();

    expect([status, notes]).toEqual(["completed", expect.stringContaining("poster goes without pay")]);
    expect(now().requests.findLast(({ agent }) => agent === "poster")?.tools).toMatchObject([{ name: "post" }]);
  });

  it("leaves a sub-agent within its parent's limits, and takes a tool away from a plan's step", async () => {
    const boss = inTurn({ calls: [["poster", { task: "Post it." }]] }, "Done.");
    const team = await failed({ agent: "boss", task: "Go." }, { cast: { boss } });

    await team.edit(poster({ limits: { tokens: 1e9 } }));
    await expect(team.fork({ agent: "poster" })).rejects.toThrow("cannot change the limits.tokens of poster");

    const { fork, edit, now } = await failed(STARTS.goal, {
      files: poster({ tools: ["post", "look"] }),
      granted: ["post", "look"],
    });
    await edit(poster());
    await fork();

    expect(now().requests.findLast(({ agent }) => agent === "poster")?.tools).toMatchObject([{ name: "post" }]);
  });

  it("names the edits that it was not asked to take", async () => {
    const { fork, edit } = await failed(STARTS.workflow);
    const steps = { tell: { agent: "poster", task: "Post that." } };

    await edit({ ...poster({ instructions: FIX }), "workflows/tell.yaml": { steps } });
    expect((await fork({ at: 1 })).notes).toMatch(/^The workflow has been edited.*\nposter has .*--agent poster/);
  });

  it("makes a call again whose tool threw, with approval, and none that went well", async () => {
    const { fork, channels, post, now } = await failed({ workflow: "direct" });
    channels.push("report");

    const { waiting, run, notes } = await fork({ calls: "ask" });
    expect(notes).toContain("(workflow.step.started of post)");
    expect(waiting).toMatchObject([{ kind: "approval", tool: "post" }]);

    await run.approve();
    expect((await run.result()).status).toBe("completed");
    expect((await fork({ at: 1 })).status).toBe("completed");
    expect([post.mock.calls.length, now().pay.mock.calls.length]).toEqual([3, 1]);
  });

  it("does not repeat a call that threw at first and then went well", async () => {
    const persistent: Respond = ({ messages }) => {
      const last = messages.at(-1);
      const isDone = last?.role === "tool" && !last.results[0]?.failed;
      return isDone ? { text: "No more.", stop: "refused" } : { calls: [["post", { channel: "reports" }]] };
    };
    const cast = { poster: persistent };
    const { fork, post, now } = await failed(STARTS.agent, { cast });

    post.mockClear().mockImplementationOnce(() => {
      throw new Error("busy");
    });
    const run = await now().troupe.start({ id: "s", ...STARTS.agent });
    await run.result();

    const threwAt = (await history(run)).findIndex(({ type }) => type === "agent.tool.failed") + 1;
    for (const at of [1, threwAt]) await fork({ at }, "s");

    expect(post).toHaveBeenCalledTimes(2);
  });

  it("marks a failure that may have taken effect as from the record, and says how to call again", async () => {
    const { fork, post } = await failed({ workflow: "direct" }, { isUnusable: true });
    const { run, notes } = await fork();

    const tree = new Tree();
    for (const event of await history(run)) tree.add(event);

    expect(post).toHaveBeenCalledOnce();
    expect(notes).toContain("--calls repeat makes the call again");
    expect(tree.find("r-fork/post")).toMatchObject({
      mark: "failed",
      note: expect.stringMatching(/^from the record: /),
    });
    expect(tree.root?.note).toBe("");
  });
});

describe("a fork that could change nothing", () => {
  it("is refused, with the event to use, and writes nothing", async () => {
    const { fork, edit, numberOf, now } = await failed(STARTS.goal);
    const [at, start] = ["agent.failed", "agent.started"].map((type) => numberOf(type, "r/execute-1/post"));

    await expect(fork({ at, instructions: FIX })).rejects.toThrow(`nothing would change. Fork at event ${start} `);
    await expect(fork({ at, model: "script/wise" })).rejects.toThrow(`Fork at event ${start} `);
    await expect(fork({ instructions: BUG })).rejects.toThrow("the instructions that poster had");
    await expect(fork({ agent: "poster" })).rejects.toThrow("nothing new that poster could take");

    await edit(poster({ model: "script/wise", memory: true }));
    await expect(fork({ agent: "poster" })).rejects.toThrow(/the memory of poster.*add --model script\/wise/);
    expect(await now().troupe.runs()).toHaveLength(1);
  });
});

describe("a fork with no event", () => {
  it("begins at the call that failed, at the last turn for a message, or at the start of the agent named", async () => {
    const { fork, numberOf, channels } = await failed(STARTS.goal);
    const step = "r/execute-1/post";

    expect((await fork({ message: "Try." })).at).toBe(numberOf("agent.turn.started", step));
    expect((await fork({ agent: "planner", instructions: "Plan." })).at).toBe(numberOf("agent.started", "r/plan-1"));
    expect(await fork({ result: "sent" })).toMatchObject({
      status: "completed",
      at: numberOf("agent.tool.failed", step),
    });

    channels.push("report");
    expect(await fork()).toMatchObject({ status: "completed", at: numberOf("agent.tool.requested", step) });
  });

  it("begins at the debate that rejected the plan", async () => {
    const no = () => ({ json: { approve: false, severity: "high", confidence: "high", reason: "Unsafe." } });
    const { fork, numberOf } = await failed(STARTS.goal, { cast: { security: no } });

    expect((await fork()).at).toBe(numberOf("debate.started", "r/debate-1"));
  });

  it("is refused for a run that has not failed, or whose workflow is at fault", async () => {
    const { fork, now } = await failed({ workflow: "broken" });
    await (await now().troupe.start({ id: "fine", agent: "poster", task: "Go.", model: "script/wise" })).result();

    await expect(fork()).rejects.toThrow("a fork keeps the workflow as it was");
    await expect(fork({}, "fine")).rejects.toThrow(/has not failed.*troupe events fine/);
    await expect(fork({ agent: "poster" }, "fine")).rejects.toThrow("such as event 1 (agent.started)");
  });

  it("says on the command line where it begins", async () => {
    const plugin = (body: string) => ({
      "plugins/post.js": `import { defineTool, z } from "troupe";
        export default defineTool({ name: "post", description: "Post", input: z.object({}), run() { ${body} } });`,
    });
    const dir = project({
      ...plugin('throw new Error("down");'),
      "workflows/w.yaml": { steps: { p: { tool: "post" } } },
    });
    await cli(dir, ["run", "--workflow", "w", "--id", "r"]);

    write(dir, plugin('return "sent";'));
    expect(await cli(dir, ["fork", "r", "--calls", "allow"])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("The fork begins at event 2 (workflow.step.started of p)."),
    });
  });
});

it("a plan's step that calls a tool which it was not granted is told that the plan is why", async () => {
  const { events } = await failed(STARTS.goal, { granted: [] });

  expect(events.find(({ type }) => type === "agent.tool.failed")?.data.error).toMatchObject({
    message: expect.stringMatching(/^The approved plan does not grant this step the tool "post"\./),
  });
});

it("a fork of an agent that ran out of turns goes on from its last, once the limit is raised", async () => {
  const cast = { poster: inTurn({ calls: [["look"]] }, { calls: [["post", { channel: "reports" }]] }, "Posted.") };
  const agent = (turns: number) => poster({ tools: ["look", "post"], limits: { turns } });
  const { fork, edit, numberOf, post } = await failed(STARTS.agent, { files: agent(2), cast });

  await edit(agent(9));
  expect(await fork()).toMatchObject({ status: "completed", at: numberOf("agent.turn.started", "r") });
  expect(post).toHaveBeenCalledOnce();
});

it("a fork says that it keeps its model, if the files now name another", async () => {
  const { fork, edit } = await failed(STARTS.agent);

  await edit(poster({ model: "script/wise" }));
  expect((await fork()).notes).toContain("add --model script/wise");
});
