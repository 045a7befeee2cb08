// A real MongoDB server in a temporary folder.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePort } from "./port.ts";

/** Where `.ci/run` puts it. */
const TOOLS = fileURLToPath(new URL("../../../.ci/tools/mongodb/bin", import.meta.url));

const mongod = [...(process.env.PATH ?? "").split(delimiter), TOOLS]
  .map((folder) => join(folder, "mongod"))
  .find((file) => existsSync(file));

export const hasMongodb: boolean = mongod !== undefined;

export interface MongodbServer {
  /** The URL of a database that nothing has used. */
  createDatabase(): string;
  /** Kills it, and deletes its data. */
  close(): Promise<void>;
}

export async function startMongodb(): Promise<MongodbServer> {
  if (mongod === undefined) throw new Error(`mongod is neither on PATH nor in ${TOOLS}. Install MongoDB's server.`);

  const [dir, port] = [mkdtempSync(join(tmpdir(), "troupe-mongodb-")), await freePort()];
  const address = ["--bind_ip=127.0.0.1", `--port=${port}`, "--nounixsocket"];
  // Test commands let a test make the server fail at a chosen point.
  const settings = [`--dbpath=${dir}`, "--wiredTigerCacheSizeGB=0.25", "--setParameter=enableTestCommands=1"];

  const child = spawn(mongod, [...address, ...settings], { env: {}, stdio: ["ignore", "pipe", "ignore"] });
  const kill = (): boolean => child.kill("SIGKILL");
  let databases = 0;

  async function close(): Promise<void> {
    process.off("exit", kill);
    if (kill()) await once(child, "exit");
    await rm(dir, { recursive: true, force: true });
  }

  process.once("exit", kill);
  await ready(child).catch((error: unknown) => close().then(() => Promise.reject(error)));

  return { createDatabase: () => `mongodb://127.0.0.1:${port}/test_${++databases}`, close };
}

function ready(child: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    let output = "";

    child.stdout?.on("data", (chunk) => {
      output = output.slice(-4000) + chunk;
      if (output.includes("Waiting for connections")) resolve();
    });
    child.once("error", reject).once("close", () => reject(new Error(`MongoDB did not start:\n${output}`)));
  });
}
