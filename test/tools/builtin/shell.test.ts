import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { isAlive } from "../../support/processes.ts";
import { workspace } from "./workspace.ts";

const PATIENTLY = { timeout: 30_000 };

async function pidWrittenIn({ read }: ReturnType<typeof workspace>): Promise<number> {
  await expect.poll(() => read("pid"), PATIENTLY).toMatch(/\n/);
  return Number(read("pid"));
}

test("a command runs in the folder with no input, and both its streams come back in order", async () => {
  const { call, dir } = workspace();
  expect(await call("shell", { command: "cat; pwd; echo 2 >&2; echo 3" })).toBe(`${dir}\n2\n3\n`);
});

test("a failure carries the status and the output", async () => {
  const { call, dir } = workspace();

  await expect(call("shell", { command: "echo oops; exit 3" })).rejects.toThrow("status 3. Its output:\noops");
  await expect(call("shell", { command: "echo 'open" })).rejects.toThrow(/status 2.*\n.*sh/);
  await expect(call("shell", { command: "kill -9 $$" })).rejects.toThrow("ended by SIGKILL");

  rmSync(dir, { recursive: true });
  await expect(call("shell", { command: "true" })).rejects.toThrow("is gone");
});

test("provider keys and Troupe's settings do not reach a command", async () => {
  const env = { OPENAI_API_KEY: "hidden", ANTHROPIC_AUTH_TOKEN: "hidden", TROUPE_STORE: "hidden", MINE: "kept" };
  const output = await workspace({}, env).call("shell", { command: "env" });

  expect(output).toContain("MINE=kept");
  expect(output).not.toContain("hidden");
});

test("of 100 MB of output, the start and the end are kept", async () => {
  const output = await workspace().call("shell", { command: "echo first; yes | head -c 100000000; echo last" });

  expect(output).toMatch(/^first\n[y\n]+\[Cut 99970011 characters here.*\][y\n]+last\n$/);
});

test("a cut never halves a character", async () => {
  const { call } = workspace({ a: `a${"😀".repeat(50_000)}a` });
  expect(await call("shell", { command: "cat a" })).not.toMatch(/[\p{Cs}\ufffd]/u);
});

test("a timeout stops the command, and must have a unit and be within the limit", async () => {
  const { call } = workspace();

  await expect(call("shell", { command: "sleep 600", timeout: "50ms" })).rejects.toThrow("timed out after 50ms");
  await expect(call("shell", { command: "true", timeout: "1h" })).rejects.toThrow("at most 50m");
  await expect(call("shell", { command: "true", timeout: 30 })).rejects.toThrow("with its unit");
});

test("a cancelled call returns only once a child that ignores SIGTERM has gone", async () => {
  const project = workspace({ pid: "" });
  const cancel = new AbortController();
  const command = `echo begun; sh -c 'trap "" TERM; echo $$ > pid; exec sleep 600' & wait`;

  const call = project.call("shell", { command }, { signal: cancel.signal });
  const pid = await pidWrittenIn(project);
  expect(isAlive(pid)).toBe(true);
  cancel.abort();

  await expect(call).rejects.toThrow(/cancelled.*\nbegun/);
  expect(isAlive(pid)).toBe(false);
});

test("a call that is cancelled already starts nothing", async () => {
  const { call, everything } = workspace();

  await expect(call("shell", { command: "touch a" }, { signal: AbortSignal.abort() })).rejects.toThrow();
  expect(everything()).toEqual([]);
});

test("a background child neither holds up the call nor outlives it", async () => {
  const pid = Number(await workspace().call("shell", { command: "sleep 600 & echo $!" }));

  expect(pid).toBeGreaterThan(1);
  expect(isAlive(pid)).toBe(false);
});

test("a child that leaves the group with the pipe does not hold up the call", async () => {
  const { call } = workspace({
    "daemon.cjs": `const child = require("node:child_process").spawn("sleep", ["600"], { detached: true, stdio: "inherit" });
      child.unref();
      process.stdout.write(String(child.pid));`,
  });

  const pid = await call("shell", { command: `"${process.execPath}" daemon.cjs` });
  expect(pid).toMatch(/^\d+$/);
  process.kill(Number(pid));
});

test("a command dies with its host, even one killed outright", async () => {
  const project = workspace({ pid: "" });
  const script = `
    import { createJiti } from "jiti";
    const { builtinTools } = await createJiti(import.meta.url).import("./services/tools/builtin/index.ts");
    const shell = builtinTools({ dir: process.argv[1], env: process.env, settings: { mode: "off" } }).find(({ name }) => name === "shell");
    const context = { dir: process.argv[1], signal: new AbortController().signal };
    const call = shell.run({ command: "sleep 600 & echo $! > pid; wait" }, context);
    console.log("started");
    await call;`;
  const host = spawn(process.execPath, ["--input-type=module", "-e", script, project.dir]);
  onTestFinished(() => void host.kill("SIGKILL"));

  await new Promise((resolve) => host.stdout.once("data", resolve));
  const pid = await pidWrittenIn(project);
  host.kill("SIGKILL");

  await expect.poll(() => isAlive(pid), PATIENTLY).toBe(false);
});
