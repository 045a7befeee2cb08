import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { bubblewrap } from "../../infra/sandbox/bubblewrap/sandbox.ts";
import { checkSandbox } from "../../services/doctor/sandbox.ts";
import { loadSettings } from "../../services/project/settings/settings.ts";
import { loadProject } from "../../services/system/project.ts";
import { systemSandbox } from "../../services/system/sandbox.ts";
import { folder, project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { open } from "../support/troupe.ts";
import { toolsIn, workspace } from "../tools/builtin/workspace.ts";
import { hasSandbox, sandboxed } from "./stage.ts";

const PREPARE = { action: "prepare", loop: "", protect: [], worktree: false };
const absent = () => bubblewrap(folder());

async function findings(sandbox: unknown, adapter = systemSandbox) {
  return checkSandbox(await loadProject({ dir: project({ "troupe.yaml": { sandbox } }) }), adapter);
}

describe.skipIf(!hasSandbox)("approval in the sandbox (needs bubblewrap)", () => {
  it("is needed only for more, which a pattern can allow short of leaving the sandbox", async () => {
    const { approval } = sandboxed();
    const allowed = { allow: ["npm *"] };
    const asks = (needs: string[], context = {}) => approval("shell", { command: "npm ci", needs }, context);

    expect(await approval("shell", { command: "cat $(ls) | wc > out" })).toBe(false);
    expect(await asks(["network"])).toMatchObject({ reason: expect.stringContaining("asks to use the network") });
    expect(await asks(["network", "protected"], allowed)).toBe(false);
    expect(await asks(["unconfined"], allowed)).toMatchObject({ reason: expect.stringContaining("all your rights") });

    const terms = await Promise.all([["network"], ["protected"], ["unconfined"]].map((needs) => asks(needs)));
    expect(new Set(terms.map((term) => (term as { scope: string }).scope)).size).toBe(3);
  });

  it("cannot lift a sandbox that is required", async () => {
    const { sh } = sandboxed({}, { mode: "required" });
    expect(await sh("true", { needs: ["unconfined"] }, { approved: true })).toContain("require the sandbox");
  });

  it("is back, with the reason, in the home folder and where a command could replace a link", async () => {
    const { dir, link, approval } = sandboxed();
    const atHome = toolsIn(dir, { HOME: dir }, { settings: {} });
    expect(await atHome.approval("shell", { command: "ls" })).toHaveProperty("reason", expect.stringMatching(/home/));

    link("plugins", "src");
    expect(await approval("shell", { command: "ls" })).toHaveProperty("reason", expect.stringMatching(/plugins is a/));
  });

  it("lets a loop work and be checked unasked, and stops it where it asks for more", async () => {
    const dir = project({
      ".env": "WORD=swordfish",
      "agents/a.yaml": { instructions: "Fix.", tools: ["shell"], until: "cat .env; cat answer; false" },
    });
    const model = inTurn({ calls: [["shell", { command: "echo forty-two > answer" }]] }, "Done.", {
      calls: [["shell", { command: "touch asked", needs: ["network"] }]],
    });
    const { troupe, requests } = await open(dir, { model });

    const { waiting } = await (await troupe.start({ agent: "a", task: "Fix" })).result();

    expect(waiting).toMatchObject([{ kind: "approval", tool: "shell", input: { needs: ["network"] } }]);
    expect([readFileSync(join(dir, "answer"), "utf8"), existsSync(join(dir, "asked"))]).toEqual(["forty-two\n", false]);
    expect(JSON.stringify(requests.at(-1)?.messages)).toMatch(/^(?!.*swordfish).*Its output.*forty-two/);
  });

  it("does not let a command write the settings of the stage in force, even for a moment", async () => {
    const dir = project({ ".env": "TROUPE_ENV=prod" });
    const { troupe } = await open(dir);
    const command = "for end in yaml yml; do echo 'allow: [a]' > troupe.prod.$end && echo wrote; done; true";

    const { output } = await (await troupe.start({ tool: "shell", input: { command } })).result();
    expect(output).toMatch(/^(.*Is a directory\n){2}$/);
  });

  it("is reported by the doctor, with the paths that are left out", async () => {
    expect(await findings({ read: ["..", "../absent"] })).toMatchObject([
      { status: "ok", detail: expect.stringContaining("without the network") },
      { status: "warning", detail: expect.stringContaining("../absent") },
    ]);
  });
});

describe("with no sandbox", () => {
  it("a command asks and says why, and does not run unasked", async () => {
    const { approval, call } = workspace({}, {}, { sandbox: absent(), settings: {} });

    expect(await approval("shell", { command: "ls" })).toHaveProperty("reason", expect.stringMatching(/no sandbox/));
    await expect(call("shell", { command: "ls" })).rejects.toThrow("needs approval");
    expect(await call("shell", { command: "echo a" }, { allow: ["echo *"] })).toBe("a\n");
  });

  it("a loop and the doctor warn", async () => {
    const { call } = workspace({}, {}, { sandbox: absent(), settings: {} });

    expect(await call(UNTIL_TOOL, PREPARE)).toEqual({ warning: expect.stringContaining("There is no sandbox") });
    expect(await findings("auto", absent())).toMatchObject([
      { status: "warning", fix: expect.stringMatching(/bubble/) },
    ]);
  });

  it("nothing runs if one is required", async () => {
    const { call } = workspace({}, {}, { sandbox: absent(), settings: { mode: "required" } });

    await expect(call("shell", { command: "ls" }, { approved: true })).rejects.toThrow("require a sandbox");
    await expect(call(UNTIL_TOOL, PREPARE)).rejects.toThrow("require a sandbox");
    expect(await findings("required", absent())).toMatchObject([{ status: "problem" }]);
  });

  it.runIf(process.platform === "linux")("the reason is bubblewrap's own, if it is there and fails", async () => {
    const place = folder({ bwrap: "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1" });
    chmodSync(join(place, "bwrap"), 0o755);

    expect(await bubblewrap(place).obstacle()).toContain("(bwrap: No permissions)");
  });
});

describe("the sandbox setting", () => {
  const read = (text: string) => loadSettings(project({ "troupe.yaml": `sandbox: ${text}` }), {}).sandbox;

  it("is read while a folder holds the place of other settings", () => {
    const dir = project({ "troupe.yaml": "sandbox: off", "troupe.yml/.keep": "", "troupe.prod.yaml/.keep": "" });
    expect(loadSettings(dir, { TROUPE_ENV: "prod" }).sandbox).toEqual({ mode: "off" });
  });

  it("may be a mode alone", () => {
    expect(["off", "false", "required"].map(read)).toEqual([{ mode: "off" }, { mode: "off" }, { mode: "required" }]);
  });

  it.each([
    ["maybe", /auto, required or off/],
    ["{ netwrok: true }", /Did you mean "network"/],
    ["{ env: A=b }", /without their values/],
  ])("refuses %s", (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});
