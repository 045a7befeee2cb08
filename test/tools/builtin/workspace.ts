import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { systemSandbox } from "../../../services/system/sandbox.ts";
import { builtinTools, untilTool } from "../../../services/tools/builtin/index.ts";
import type { Workplace } from "../../../services/tools/builtin/sandbox/workplace.ts";
import type { ToolContext } from "../../../services/tools/define.ts";

export const hasGit = spawnSync("git", ["--version"]).status === 0;

type Files = Record<string, string | Uint8Array>;
/** The sandbox is off unless these have settings. */
type Choices = Partial<Pick<Workplace, "sandbox" | "settings">>;

/** A temporary folder holding these files, inside another that stands for the world outside. */
export function workspace(files: Files = {}, env: NodeJS.ProcessEnv = {}, choices: Choices = {}) {
  const outside = realpathSync(mkdtempSync(join(tmpdir(), "troupe-tools-")));
  const dir = join(outside, "project");
  mkdirSync(dir);
  onTestFinished(() => rmSync(outside, { recursive: true, force: true }));

  const at = (path: string) => join(dir, path);
  const write = (path: string, content: string | Uint8Array) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);

  return {
    ...toolsIn(dir, env, choices),
    dir,
    outside,
    at,
    write,
    read: (path: string) => readFileSync(at(path), "utf8"),
    link: (path: string, target: string) => symlinkSync(target, at(path)),
    everything: () => readdirSync(dir, { recursive: true, encoding: "utf8" }).sort(),
  };
}

export function toolsIn(dir: string, env: NodeJS.ProcessEnv = {}, choices: Choices = {}) {
  const workplace: Workplace = {
    dir,
    env: { PATH: process.env.PATH, ...env },
    sandbox: systemSandbox,
    settings: { mode: "off" },
    ...choices,
  };
  const tools = builtinTools(workplace);
  const served = [...tools, untilTool(workplace)];

  function prepare(name: string, input: object, overrides: Partial<ToolContext>) {
    const tool = served.find((tool) => tool.name === name);
    if (!tool) throw new Error(`no tool is called ${name}`);

    const signal = new AbortController().signal;
    const context = {
      key: randomUUID(),
      run: "r1",
      approved: false,
      allow: [],
      dir,
      protect: [],
      signal,
      ...overrides,
    };
    return { tool, parsed: tool.input.parse(input), context };
  }

  return {
    tools,
    async call<Output = string>(name: string, input: object, overrides: Partial<ToolContext> = {}) {
      const { tool, parsed, context } = prepare(name, input, overrides);
      return (await tool.run(parsed, context)) as Output;
    },
    /** Takes back the call that had this key. */
    async undo(name: string, input: object, undoes: string, overrides: Partial<ToolContext> = {}) {
      const { tool, parsed, context } = prepare(name, input, overrides);
      if (!tool.undo) throw new Error(`${name} has no undo`);

      await tool.undo(parsed, undefined, { ...context, undoes });
    },
    async approval(name: string, input: object, overrides: Partial<ToolContext> = {}) {
      const { tool, parsed, context } = prepare(name, input, overrides);
      return typeof tool.approval === "function" ? tool.approval(parsed, context) : (tool.approval ?? false);
    },
  };
}
