import type { ChildProcess } from "node:child_process";
import { cpSync } from "node:fs";
import { connect } from "nats";
import { onTestFinished } from "vitest";
import { launch } from "../support/cli.ts";
import { type Files, folder, write } from "../support/folder.ts";
import { startNats } from "../support/servers/nats.ts";

export const REFUND = { workflow: "refund", input: { order: "9" } };

/** Resolves once a process has printed the text, counting from now. */
export function printed(child: ChildProcess, text: string, on: "stdout" | "stderr" = "stdout"): Promise<void> {
  let output = "";

  return new Promise((resolve, reject) => {
    child.once("close", () => reject(new Error(`It ended without printing "${text}":\n${output}`)));
    child[on]?.on("data", (more) => {
      output += more;
      if (output.includes(text)) resolve();
    });
  });
}

/** A real NATS server, a client of it, and a copy of the refund example in which hosts can be started. */
export async function startCluster(files: Files = {}) {
  const dir = folder();
  cpSync("examples/refund", dir, { recursive: true, filter: (path) => !/\.troupe|refunds\.jsonl/.test(path) });
  write(dir, files);

  const server = await startNats();
  onTestFinished(() => server.close());

  const env = { TROUPE_BUS: server.url };
  const nats = await connect({ servers: server.url, reconnect: false });
  onTestFinished(() => nats.close());

  async function host(...args: string[]): Promise<void> {
    const { child, ended } = launch(dir, ["host", "--json", ...args], env);
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await ended;
    });
    await printed(child, '"ready"');
  }

  return { dir, env, server, nats, host };
}
