import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { CLI, cli } from "../support/cli.ts";
import { project } from "../support/folder.ts";
import { startModelServer } from "../support/model-server/index.ts";

const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** The built command in a terminal of its own. */
function terminal(dir: string, command: string, env: Record<string, string> = {}) {
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-u", "-S", join(dir, "tmux"), "-f", "/dev/null", ...args], {
      cwd: dir,
      encoding: "utf8",
      env: { PATH: process.env.PATH, ...env },
    });

  tmux(
    "new-session",
    "-d",
    "-x",
    "100",
    "-y",
    "50",
    `trap : INT; "${process.execPath}" "${CLI}" ${command}; echo "exit $?"; cat`,
  );
  onTestFinished(() => void tmux("kill-server"));

  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    shows: (text: string | RegExp) => vi.waitFor(() => expect(screen()).toMatch(text), 30_000),
    type: (...keys: string[]) => tmux("send-keys", ...keys),
  };
}

const shell = (command: string, ...needs: string[]) => ({ tool: "shell", with: { command }, needs });

describe.skipIf(!hasTmux)("on a terminal (needs tmux)", () => {
  it('asks for approval, and takes "always" for the same command but not for another', async () => {
    const steps = { a: shell("echo x >> out"), b: shell("echo x >> out", "a"), c: shell("rm out", "b") };
    const dir = project({ "workflows/w.yaml": { steps } });
    const { shows, type } = terminal(dir, "run --workflow w --id r");

    await shows(/echo x >> out.*\[y\]es once, \[a\]lways in this run, \[n\]o/s);
    type("a", "Enter");
    await shows(/rm out.*\[y\]es once/s);
    type("n keep it", "Enter");

    await shows(/✓ a.*✓ b.*✗ c +shell · A person denied this call: keep it.*exit 1/s);
    expect(readFileSync(join(dir, "out"), "utf8")).toBe("x\nx\n");
  });

  it("does not take what was typed before the question as its answer", async () => {
    const steps = { a: shell("cat gate"), b: shell("touch unseen", "a") };
    const dir = project({ "workflows/w.yaml": { steps } });
    execFileSync("mkfifo", [join(dir, "gate")]);
    const { shows, type } = terminal(dir, 'run --workflow w --allow "cat gate"');

    await shows(/ a +shell/);
    type("y", "Enter", "y");
    await writeFile(join(dir, "gate"), "");

    await shows(/touch unseen.*\[y\]es/s);
    type("Enter", "a b c", "Enter", "n", "Enter");
    await shows(/Type one of.*Type one of.*exit 1/s);
    expect(existsSync(join(dir, "unseen"))).toBe(false);
  });

  it("goes on when the question is answered elsewhere, and exits 3 when it is left for later", async () => {
    const dir = project({ "workflows/w.yaml": { steps: { a: shell("echo one"), b: shell("echo two", "a") } } });
    const { shows, type } = terminal(dir, "run --workflow w --id r");

    await shows(/echo one.*\[y\]es/s);
    await cli(dir, ["approve", "r"]);
    await shows(/answered elsewhere.*echo two.*\[y\]es/s);
    type("l", "Enter");

    await shows(/troupe approve r q.*exit 3/s);
  });

  it("shows a reply while it is being written, and stops on Ctrl-C", async () => {
    const server = await startModelServer({
      respond: () => ({ text: "The first words and the rest", cutAfter: 3, cutBy: "silence" }),
    });
    onTestFinished(() => server.close());
    const { shows, type } = terminal(
      project({ "agents/a.yaml": "instructions: Hi" }),
      "run --agent a Go --id r",
      server.env("openai"),
    );

    await shows(/│ The/);
    type("C-c");

    await shows(/Run r is interrupted.*troupe resume r.*exit 130/s);
  });
});
