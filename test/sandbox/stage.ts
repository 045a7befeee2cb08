import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { systemSandbox } from "../../services/system/sandbox.ts";
import type { SandboxChoices } from "../../services/tools/builtin/sandbox/workplace.ts";
import type { ToolContext } from "../../services/tools/define.ts";
import { workspace } from "../tools/builtin/workspace.ts";

export const hasSandbox = (await systemSandbox.obstacle()) === undefined;
export const PATIENTLY = { timeout: 30_000 };

/** A project whose commands run in the real sandbox. */
export function sandboxed(files: Record<string, string> = {}, settings: SandboxChoices = {}, env = {}) {
  const project = workspace({ "troupe.yaml": "", ...files }, env, { settings });

  return {
    ...project,
    /** What the command printed, or why it failed. */
    sh: (command: string, more: object = {}, context: Partial<ToolContext> = {}) =>
      project.call("shell", { command, ...more }, context).catch((error: Error) => error.message),
  };
}

export function git(dir: string, ...args: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd: dir, encoding: "utf8" });
}

export function commitAll(dir: string) {
  git(dir, "init", "-q");
  git(dir, "add", ".");
  git(dir, "commit", "-qm", "Start");
}

/** Ids differ inside a sandbox, so its processes are known by a word of their command line. */
export function processesWith(word: string) {
  return readdirSync("/proc").filter((id) => /^\d+$/.test(id) && commandLineOf(id).includes(word));
}

function commandLineOf(id: string) {
  try {
    return readFileSync(`/proc/${id}/cmdline`, "utf8");
  } catch {
    return "";
  }
}
