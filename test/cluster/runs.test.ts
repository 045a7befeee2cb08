import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openHost } from "../../services/system/host.ts";
import { example } from "../e2e/example.ts";
import { eventually } from "../support/eventually.ts";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { hasNats } from "../support/servers/nats.ts";
import { history, seen, tool } from "../support/troupe.ts";
import { cluster } from "./in-process.ts";
import { clustered } from "./modes.ts";

/** A conversation's agents, with a Coder that replies in these turns. */
function talking(...turns: Parameters<typeof inTurn>): Respond {
  return (request, signal) => {
    if (request.agent === "coder") return inTurn(...turns)(request, signal);
    if (request.agent !== "router") return `The ${request.agent}'s words.`;
    return { json: { next: taskOf(request).includes("Bye") ? "summary" : "coder", reason: "So it reads." } };
  };
}

describe.skipIf(!hasNats)("conversations, undo, schedules and pipelines in a cluster (needs nats-server)", () => {
  it("holds a conversation across a restart, and then undoes what it wrote", async () => {
    const respond = talking("What shall I write?", { calls: [["write_file", { path: "a", content: "Hi" }]] }, "Done.");
    const { troupe, dir, restart } = await clustered({}, { respond });
    const run = await troupe.startFlow({ id: "c", message: "Write a file." });
    expect((await run.result()).waiting).toMatchObject([{ kind: "message", question: "What shall I write?" }]);

    await restart();
    expect((await (await troupe.resumeFlow("c", "Hi")).result()).waiting).toMatchObject([{ question: "Done." }]);
    expect(readFileSync(joinPath(dir, "a"), "utf8")).toBe("Hi");

    await run.say("Bye.");
    expect(await run.result()).toMatchObject({ status: "completed", output: "The summariser's words." });

    const { output } = await (await run.undo()).result();
    expect(output).toMatchObject({ undone: [{ tool: "write_file" }], left: [] });
    expect(existsSync(joinPath(dir, "a"))).toBe(false);
  });

  it("starts each run of a schedule once, though two hosts have it", async () => {
    const ticks: string[] = [];
    const { join } = await cluster(
      { "workflows/w.yaml": { schedule: "* * * * * *", steps: { tick: { tool: "tick" } } } },
      { plugins: [tool("tick", { run: (_input, { run }) => ticks.push(run) })] },
    );
    const troupe = await join({ actors: ["tools"] });
    const hosts = await Promise.all([join({ actors: ["workflow"] }), join({ actors: ["workflow"] })]);

    await eventually(() => expect(ticks.length).toBeGreaterThanOrEqual(3));
    await Promise.all(hosts.map((host) => host.close()));

    const events = await history(troupe);
    const of = (type: string) => events.filter((event) => event.type === type);
    const [due, started] = [of("schedule.fell.due").map(({ data }) => data.run), of("workflow.started")];

    expect(of("schedule.armed")).toHaveLength(1);
    expect(due).toEqual([...new Set(due)]);
    expect(ticks).toEqual([...new Set(ticks)]);
    expect(due).toEqual(expect.arrayContaining([...ticks, ...started.map(({ stream }) => stream)]));
    expect(started.length).toBeGreaterThanOrEqual(due.length - 1);
  });

  it("holds a conversation with a client that has only NATS, and takes a resent message once", async () => {
    const { bare, requests } = await clustered({}, { respond: talking("One.", "Two.") });
    const questions = await bare.heard("troupe.evt.c.question.asked");
    const endings = await bare.heard("troupe.evt.c.conversation.completed");
    const asked = (...texts: string[]) =>
      eventually(() => expect(questions.map(({ data }) => data.question)).toEqual(texts));

    await bare.send("conversation.start", { id: "1", to: "c", data: { message: "Hello." } });
    await asked("One.");

    const second = { id: "2", to: "c", data: { text: "More." } };
    await bare.send("run.say", second);
    await asked("One.", "Two.");
    await bare.send("run.say", second);
    await bare.send("run.say", { id: "3", to: "c", data: { text: "Bye." } });

    await eventually(() => expect(endings).toMatchObject([{ data: { output: "The summariser's words." } }]));
    expect(requests.filter(({ agent }) => agent === "coder")).toHaveLength(2);
  });

  it("does not let a client that has only NATS claim a name or a role", async () => {
    const { troupe, bare, client } = await clustered({
      "troupe.yaml": { roles: { finance: ["treasurer"] } },
      "workflows/w.yaml": { steps: { ask: { approval: "Pay?", role: "finance" } } },
    });
    const run = await troupe.start({ id: "r", workflow: "w" });
    await run.result();

    const by = { name: "treasurer", roles: ["finance"] };
    const claims: [type: string, body: object, errorCode: string][] = [
      ["run.approve", { data: {} }, "refused"],
      ["run.approve", { data: { by } }, "invalid"],
      ["run.approve", { data: {}, from: "treasurer" }, "invalid"],
      ["run.say", { data: { text: "Yes.", by } }, "invalid"],
    ];
    for (const [type, body, errorCode] of claims) {
      expect(await bare.send(type, { to: "r", ...body })).toMatchObject({ errorCode });
    }

    await (await (await client("treasurer")).find("r")).approve();
    expect((await seen(run, "approval.granted")).data.by).toBe("treasurer");
  });

  it("spreads the pipeline example over two hosts of tools", async () => {
    // Each region has a bad row, so the files that are set aside show which host did what.
    const regions = Array.from({ length: 30 }, (_, n) => `r${n}`);
    const data = Object.fromEntries(regions.map((name) => [`data/${name}.csv`, "product,cents\ntea,450\ntea,free\n"]));
    const dirs = [example("pipeline", data), example("pipeline", data)];
    const { join, env } = await cluster();

    const troupe = await join({ dir: example("pipeline"), actors: ["workflow"] });
    for (const dir of dirs) {
      const host = await openHost({ dir, env, actors: ["tools"] });
      onTestFinished(() => host.drain(0));
    }

    const run = await troupe.start({ workflow: "sales", input: { regions } });
    expect(await run.result()).toMatchObject({ status: "completed", output: { tea: 30 * 450 } });

    const written = dirs.map((dir) => readdirSync(joinPath(dir, "out")));
    expect(written.flat().sort()).toEqual([...regions.map((name) => `${name}-rejected.json`), "totals.json"].sort());
    for (const files of written) expect(files.filter((name) => name !== "totals.json")).not.toEqual([]);
  });
});
