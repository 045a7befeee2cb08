// A real NATS server in a temporary folder. Benchmarks use this file too, so it must not import vitest.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { freePort } from "./port.ts";

/** Debian installs it outside an ordinary user's path. */
const program = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "nats-server"))
  .find((path) => existsSync(path));

export const hasNats = program !== undefined;

export async function startNats(flags = ["--jetstream"], env: NodeJS.ProcessEnv = {}) {
  const dir = mkdtempSync(join(tmpdir(), "troupe-nats-"));
  const port = await freePort();
  let running: ChildProcess | undefined;
  const abandon = () => void running?.kill("SIGKILL");

  async function start() {
    const address = ["--addr", "127.0.0.1", "--port", String(port), "--store_dir", dir];
    const child = spawn(program as string, [...address, ...flags], { env, stdio: ["ignore", "ignore", "pipe"] });
    running = child;

    await new Promise<void>((resolve, reject) => {
      let log = "";
      child.once("exit", () => reject(new Error(`nats-server stopped:\n${log}`)));
      child.stderr.on("data", (text) => {
        log = (log + text).slice(-4000);
        if (log.includes("Server is ready")) resolve();
      });
    });
  }

  async function stop() {
    const child = running;
    running = undefined;
    if (child?.kill("SIGKILL")) await once(child, "exit");
  }

  /** Stops it, and throws away all that it has stored. */
  async function wipe() {
    await stop();
    rmSync(dir, { recursive: true, force: true });
  }

  async function close() {
    await wipe();
    process.off("exit", abandon);
  }

  process.on("exit", abandon);
  await start();
  return { url: `nats://127.0.0.1:${port}`, port, start, stop, wipe, close };
}
