// The examples in examples/nats, as processes beside a real host.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventsOf } from "../support/cli.ts";
import { hasNats } from "../support/servers/nats.ts";
import { printed, REFUND, startCluster } from "./cluster.ts";

const START = JSON.stringify(REFUND);

function example(name: string, env: Record<string, string>, ...args: string[]) {
  const child = spawn(process.execPath, [`examples/nats/${name}.mjs`, ...args], { env });
  onTestFinished(() => void child.kill("SIGKILL"));

  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { child, ended: ended.then(([stdout, stderr, [status]]) => ({ stdout, stderr, status })) };
}

function linesOf(output: string): unknown[] {
  return output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** The log's own account, without the numbers that the command line adds. */
async function logged(dir: string, run: string): Promise<unknown[]> {
  return (await eventsOf(dir, run)).map(({ n: _, ...event }) => event);
}

it.each(["publisher", "subscriber"])("the %s example imports only the NATS client", (name) => {
  expect(readFileSync(`examples/nats/${name}.mjs`, "utf8").match(/from ".*"/g)).toEqual(['from "nats"']);
});

describe.skipIf(!hasNats)("the NATS examples, against a real nats-server", () => {
  it("the publisher sends one id through no responders, a timeout and `queued`, until it has a receipt", async () => {
    const { dir, env, nats, host } = await startCluster();
    const { child, ended } = example("publisher", env, "workflow.start", "r", START);
    await printed(child, "No host is listening.", "stderr");

    const timedOut = printed(child, "No answer came.", "stderr");
    const [ignored] = await Promise.all([
      nats.subscribe("troupe.cmd.>", { max: 1 })[Symbol.asyncIterator]().next(),
      timedOut,
    ]);
    await Promise.all([printed(child, "queued: No host runs workflow.", "stderr"), host("--actors", "agent")]);
    await host();

    const { stdout, status } = await ended;
    const { id } = ignored.value.json();
    expect([status, JSON.parse(stdout)]).toMatchObject([0, { status: "committed", id, stream: "r" }]);
    expect((await eventsOf(dir, "r")).filter(({ type }) => type === "workflow.started")).toHaveLength(1);
  });

  it("the publisher shows a refusal, and exits with 1", async () => {
    const { env, host } = await startCluster();
    await host();

    expect(await example("publisher", env, "workflow.start", "r", '{"workflow": "refnd"}').ended).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining('refused (invalid): There is no workflow "refnd". Did you mean "refund"?'),
    });
  });

  it("the subscriber prints a run whose id needs encoding, whether it starts before the hosts or after the end", async () => {
    const run = "ticket 9.*/é:>%";
    const { dir, env, host } = await startCluster();
    const early = example("subscriber", env, run);
    await printed(early.child, "Trying again", "stderr");

    const asked = printed(early.child, '"approval.requested"');
    await host();
    await example("publisher", env, "workflow.start", "another", START).ended;
    await example("publisher", env, "workflow.start", run, START).ended;
    await asked;
    await example("publisher", env, "run.approve", run).ended;

    for (const { stdout, status } of [await early.ended, await example("subscriber", env, run).ended]) {
      expect([status, linesOf(stdout)]).toEqual([0, await logged(dir, run)]);
    }
  });

  it.each(["stop", "wipe"] as const)("the subscriber prints each event once across a %s of NATS", async (fault) => {
    const { dir, env, server, nats, host } = await startCluster();
    await host();
    await nats.jetstream().publish("troupe.evt.r.noise", "A stranger's message, which is not JSON.");
    await example("publisher", env, "workflow.start", "r", START).ended;

    const { child, ended } = example("subscriber", env, "r");
    await printed(child, '"approval.requested"');
    await server[fault]();
    await server.start();
    await example("publisher", env, "run.approve", "r").ended;

    const { stdout, status } = await ended;
    expect([status, linesOf(stdout)]).toEqual([0, await logged(dir, "r")]);
    expect(linesOf(stdout).at(-1)).toMatchObject({ type: "workflow.completed", stream: "r" });
    expect(linesOf(readFileSync(join(dir, "refunds.jsonl"), "utf8"))).toHaveLength(1);
  });
});
