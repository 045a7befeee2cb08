// The three guides that lead through a whole job, step by step.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { example, ledgerIn } from "../e2e/example.ts";
import { cli, eventsOf } from "../support/cli.ts";
import { startHost } from "../support/cluster.ts";
import { write } from "../support/folder.ts";
import { hasNats, startNats } from "../support/servers/nats.ts";

const hasGit = !spawnSync("git", ["--version"]).error;

async function clusterIn(dir: string) {
  const server = await startNats();
  onTestFinished(() => server.close());

  const env = { TROUPE_BUS: server.url };
  return {
    env,
    troupe: (...args: string[]) => cli(dir, args, env),
    host: (...args: string[]) => startHost(dir, args, env, onTestFinished),
  };
}

it.skipIf(!hasGit)("tests are fixed overnight, on a branch with a commit for each round (needs git)", async () => {
  const dir = example("fix-tests");
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const git = (...args: string[]) => execFileSync("git", [...identity, ...args], { cwd: dir, encoding: "utf8" });

  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Start");
  await cli(dir, ["run", "--agent", "overnight", "Make the tests pass", "--id", "night"]);

  expect((await cli(dir, ["show", "night", "--json"])).json()).toMatchObject({ status: "completed", maxCost: 5 });
  expect(git("log", "--format=%s", "HEAD..troupe/night")).toBe("Round 2: passed\nRound 1: failed\n");
  expect(git("status", "--porcelain")).toBe("");
});

describe.skipIf(!hasNats)("the guides' jobs on a bus (needs nats-server)", () => {
  it("a ticket is answered from the handbook, its refund is approved, and its customer is erased", async () => {
    const dir = example("tickets");
    const { env, troupe, host } = await clusterIn(dir);
    const publish = (...args: string[]) =>
      promisify(execFile)(process.execPath, ["examples/nats/publisher.mjs", ...args], { env });

    await host();
    await troupe("kb", "add", "handbook", "handbook");
    await publish("agent.start", "t", '{"agent": "support", "task": "Order 9 arrived broken", "subject": "c7"}');

    expect((await troupe("resume", "t")).status).toBe(3);
    expect(ledgerIn(dir)).toEqual([]);

    await publish("run.approve", "t");
    expect((await troupe("resume", "t")).status).toBe(0);
    expect(ledgerIn(dir)).toMatchObject([{ order: "9", cents: 900 }]);
    expect((await troupe("why", "t")).stdout).toMatch(/handbook\/refunds\.md:\d/);

    expect((await troupe("forget", "--subject", "c7", "--yes", "--json")).json()).toMatchObject({
      runs: ["t"],
      memories: 1,
    });
    expect((await troupe("events", "--json")).stdout).not.toContain("arrived broken");
  });

  it("a debated plan outlives its host, and a fork of its failure passes and is kept as a test", {
    timeout: 120_000,
  }, async () => {
    const dir = example("launch");
    write(dir, { "script.yaml": readFileSync(join(dir, "script.yaml"), "utf8").replace("10s", "1ms") });

    const { env, troupe, host } = await clusterIn(dir);
    const runs = ["--actors", "agent,workflow,orchestrator"];

    // With no host of tools yet, the run cannot end before the kill.
    const [first] = await Promise.all([host(...runs), host("--actors", "provider,knowledge")]);

    await troupe("run", "Announce the changes", "--id", "launch", "--detach");
    await vi.waitUntil(
      async () => (await eventsOf(dir, "launch", env)).find(({ type }) => type === "orchestrator.decided"),
      { timeout: 60_000, interval: 500 },
    );
    await first.kill();
    await Promise.all([host(...runs), host("--actors", "tools")]);

    expect((await troupe("resume", "launch", "--json")).json()).toMatchObject({
      status: "failed",
      error: expect.stringContaining("no list of changes"),
    });

    const changes = ["--model", "script/better.yaml", "--calls", "allow"];
    expect((await troupe("fork", "launch", ...changes)).status).toBe(0);

    write(dir, { "tests/launch.jsonl": (await troupe("export", "launch-fork")).stdout });
    expect(await cli(dir, ["test", "tests"])).toMatchObject({ status: 1 });

    write(dir, { "troupe.yaml": readFileSync(join(dir, "troupe.yaml"), "utf8").replace("script.yaml", "better.yaml") });
    expect(await cli(dir, ["test", "tests"])).toMatchObject({ status: 0 });

    write(dir, { "prompts/worker.md": "Be quick." });
    expect(await cli(dir, ["test", "tests"])).toMatchObject({ status: 1, stdout: expect.stringContaining("diverges") });
  });
});
