import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { CLI, cli, eventsOf } from "../support/cli.ts";
import { project } from "../support/folder.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { example, ledgerIn } from "./example.ts";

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

const ASKING = { "troupe.yaml": { sandbox: "off" } };
const shell = (command: string, ...needs: string[]) => ({ tool: "shell", with: { command }, needs });

describe.skipIf(!hasTmux)("on a terminal (needs tmux)", () => {
  it('asks for approval, and takes "always" for the same command but not for another', async () => {
    const steps = { a: shell("echo x >> out"), b: shell("echo x >> out", "a"), c: shell("rm out", "b") };
    const dir = project({ ...ASKING, "workflows/w.yaml": { steps } });
    const { shows, type } = terminal(dir, "run --workflow w --id r");

    await shows(/echo x >> out.*\[y\]es once, \[a\]lways in this run, \[e\]dit JSON, \[n\]o/s);
    type("a", "Enter");
    await shows(/rm out.*\[y\]es once/s);
    type("n keep it", "Enter");

    await shows(/✓ a.*✓ b.*✗ c +shell · A person denied it: keep it.*exit 1/s);
    expect(readFileSync(join(dir, "out"), "utf8")).toBe("x\nx\n");
  });

  it("does not take what was typed before the question as its answer", async () => {
    const steps = { a: shell("cat gate"), b: shell("touch unseen", "a") };
    const dir = project({ ...ASKING, "workflows/w.yaml": { steps } });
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
    const dir = project({
      ...ASKING,
      "workflows/w.yaml": { steps: { a: shell("echo one"), b: shell("echo two", "a") } },
    });
    const { shows, type } = terminal(dir, "run --workflow w --id r");

    await shows(/echo one.*\[y\]es/s);
    await cli(dir, ["approve", "r"]);
    await shows(/answered elsewhere.*echo two.*\[y\]es/s);
    type("l", "Enter");

    await shows(/troupe approve r q.*exit 3/s);
  });

  it("takes an edit as the answer to an approval, and asks again after one that does not fit", async () => {
    const dir = example("refund");
    const { shows, type } = terminal(dir, 'run --agent support "Order 9 arrived broken"');

    await shows(/cents: 900.*\[e\]dit JSON/s);
    type("e 450", "Enter");
    await shows(/An edit is a JSON object.*\[e\]dit/s);
    type('e {"cents": -1}', "Enter");
    await shows(/"cents": -1\}\n.*cents.*\[e\]dit/s);
    type('e {"cents": 450}', "Enter");

    await shows(/✓ refund 9 +approved with \{"cents":450\}.*exit 0/s);
    expect(ledgerIn(dir)).toMatchObject([{ order: "9", cents: 450 }]);
  });

  it("holds a conversation, with each turn's calls above its reply, and sums it up after a goodbye", async () => {
    const dir = example("chat");
    const { shows, type, screen } = terminal(dir, "chat");

    await shows(/What would you like to do.*›/s);
    type("What is on my list?", "Enter");
    await shows(/✓ read_file shopping.md\s+The list has bread and apples.\s+›/);
    type("Add tea.", "Enter");
    await shows(/✓ edit_file shopping.md\s+I added tea.\s+›/);
    type("Thanks, bye.", "Enter");

    await shows(/completed.*\nWe read the shopping list and added tea to it.\nexit 0/);
    expect(screen().match(/read_file|edit_file|I added tea/g)).toEqual(["read_file", "edit_file", "I added tea"]);
    expect(readFileSync(join(dir, "shopping.md"), "utf8")).toContain("- tea");
  });

  it("sends what is typed while the Coder works, and a paste as one message on Enter", async () => {
    const replies = [
      { agent: "router", turns: [{ json: { reason: "More.", next: "coder" } }] },
      { agent: "coder", turns: [{ calls: [{ tool: "shell", input: { command: "cat gate" } }] }, "First.", "Second."] },
      { turns: ["Scoped."] },
    ];
    const dir = project({ "troupe.yaml": { model: "script/s.yaml", allow: "cat gate" }, "s.yaml": { replies } });
    execFileSync("mkfifo", [join(dir, "gate")]);
    const { shows, type } = terminal(dir, "chat Go --id c");

    await shows(/shell cat gate/);
    type("Use staging");
    await shows(/› Use staging/);
    type("Enter");

    const said = async () =>
      (await eventsOf(dir, "c"))
        .filter((event) => event.stream === "c" && event.type === "message.queued")
        .map(({ data }) => data.text);
    await vi.waitFor(async () => expect(await said()).toEqual(["Use staging"]), 30_000);
    await writeFile(join(dir, "gate"), "");

    await shows(/First\.\s+›/);
    type("-l", "\x1b[200~one\rtwo\r\x1b[201~three");
    await shows(/› one↵two↵three/);
    type("Enter");
    await shows(/Second\.\s+›/);
    type("/exit", "Enter");

    await shows(/exit 3/);
    expect(await said()).toEqual(["Use staging", "one\ntwo\nthree"]);
  });

  it("passes over a request that needs a role, and puts the next", async () => {
    const steps = { big: { approval: "Big?", role: "finance" }, small: { approval: "Small?" } };
    const dir = project({ "troupe.yaml": { roles: { finance: "somebody-else" } }, "workflows/w.yaml": { steps } });
    const { shows, type } = terminal(dir, "run --workflow w");

    await shows(/Big\?.*\[y\]es/s);
    type("y", "Enter");
    await shows(/needs the role.*Small\?.*\[y\]es/s);
    type("y", "Enter");
    await shows(/exit 3/);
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
