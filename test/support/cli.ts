import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** Starts the built command, with none of this machine's keys. */
export function launch(
  dir: string,
  args: string[],
  env: Record<string, string> = {},
  stdin: "ignore" | "pipe" = "ignore",
) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH, ...env },
    stdio: [stdin, "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };

  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }

  const ended = once(child, "close").then(([status, signal]) => ({
    ...output,
    status,
    signal,
    json: () => JSON.parse(output.stdout),
  }));
  return { child, ended };
}

export function cli(...given: Parameters<typeof launch>) {
  return launch(...given).ended;
}

export async function eventsOf(dir: string, run: string, env: Record<string, string> = {}) {
  const { stdout } = await cli(dir, ["events", run, "--json"], env);
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
