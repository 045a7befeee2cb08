// The servers that peers need, each on loopback with fresh data, and with its telemetry off.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort } from "../../support/servers/port.ts";
import { sql, startPostgres } from "../../support/servers/postgres.ts";
import { bytesIn } from "../folder.mjs";

const RESTATE = fileURLToPath(
  new URL(
    `../peers/node_modules/@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`,
    import.meta.url,
  ),
);

export interface Server {
  url: string;
  admin?: string;
  /** How long it took to start, less the making of its folder. */
  seconds: number;
  /** Stops it cleanly, and gives the bytes of its data. */
  close(): Promise<number>;
}

export async function postgres(): Promise<Server> {
  const server = await startPostgres();
  const url = await server.createDatabase();
  await server.stop();

  const begun = performance.now();
  await server.start();

  return {
    url,
    seconds: (performance.now() - begun) / 1000,
    async close() {
      const [{ bytes }] = await sql(url, "SELECT pg_database_size(current_database()) AS bytes");
      await server.close();
      return Number(bytes);
    },
  };
}

export async function restate(dir: string): Promise<Server> {
  const [node, ingress, admin] = await addresses(3);
  const settings = `
    disable-telemetry = true
    listen-mode = "tcp"
    bind-ip = "127.0.0.1"
    bind-address = "${node}"
    advertised-address = "http://${node}"
    ingress.bind-address = "${ingress}"
    admin.bind-address = "${admin}"`;
  writeFileSync(join(dir, "restate.toml"), settings);

  const isUp = async (url: string) => (await fetch(url).catch(() => undefined))?.ok;
  const isReady = async () => (await isUp(`http://${admin}/health`)) && isUp(`http://${ingress}/restate/health`);
  const running = await launch(RESTATE, ["--config-file", "restate.toml"], dir, isReady);

  return { ...running, url: `http://${ingress}`, admin: `http://${admin}` };
}

/** Its development server, made as durable as the others and allowed to poll faster. It is not production's speed. */
export async function temporal(dir: string): Promise<Server> {
  const [address] = await addresses(1);
  const args = [
    ...["server", "start-dev", "--headless", "--ip=127.0.0.1", `--port=${address.split(":")[1]}`],
    ...["--db-filename=temporal.db", "--sqlite-pragma=journal_mode=wal", "--sqlite-pragma=synchronous=full"],
    "--dynamic-config-value=history.transferProcessorMaxPollRPS=2000",
  ];

  const asking = ["operator", "namespace", "describe", "--namespace=default", `--address=${address}`];
  const isReady = async () => spawnSync("temporal", asking).status === 0;
  return { ...(await launch("temporal", args, dir, isReady)), url: address };
}

async function addresses(count: number) {
  const ports = new Set<number>();
  while (ports.size < count) ports.add(await freePort());
  return [...ports].map((port) => `127.0.0.1:${port}`);
}

async function launch(command: string, args: string[], dir: string, isReady: () => Promise<unknown>) {
  const begun = performance.now();
  const child: ChildProcess = spawn(command, args, { cwd: dir, stdio: "ignore", env: { ...process.env, HOME: dir } });

  while (!(await isReady())) {
    if (child.exitCode !== null) throw new Error(`${command} ended with status ${child.exitCode}`);
    await setTimeout(10);
  }

  return {
    seconds: (performance.now() - begun) / 1000,
    async close() {
      if (child.kill("SIGINT")) await once(child, "exit");
      // RocksDB's LOG files are text for people.
      return bytesIn(dir, (name: string) => !/(^|\/)LOG/.test(name));
    },
  };
}
