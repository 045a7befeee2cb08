// Ordinary processes in place of a compose file's containers. Only addresses, ports and paths are changed.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { basename } from "node:path";
import { onTestFinished } from "vitest";
import { CLI } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { startEventStore } from "../support/servers/eventstore/index.ts";
import { startNats } from "../support/servers/nats.ts";
import { freePort } from "../support/servers/port.ts";
import { sql, startPostgres } from "../support/servers/postgres.ts";
import { type Config, environmentOf, type Service } from "./compose.ts";

/** Root could write to a read-only folder, unless it gives up its capabilities as a container does. */
const UNPRIVILEGED = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];

/** What trying the example in the checkout leaves there. */
const LEFTOVERS = [".env", ".troupe", "refunds.jsonl"];

/** From a server's address inside the compose network to its address here. */
type Addresses = Map<string, string>;

export async function startServers({ services }: Config): Promise<Addresses> {
  const nats = await startNatsAs(services.nats as Service);
  onTestFinished(nats.close);

  const addresses = new Map([
    ["nats:4222", `127.0.0.1:${nats.port}`],
    ["postgres:5432", await startPostgresAs(services.postgres as Service)],
  ]);

  if (services.eventstore) {
    const eventStore = await startEventStore();
    onTestFinished(eventStore.close);
    addresses.set("eventstore:2113", `127.0.0.1:${eventStore.port}`);
  }
  return addresses;
}

/** With the service's own configuration file and passwords. */
function startNatsAs(service: Service) {
  const path = service.command[service.command.indexOf("--config") + 1];
  const file = service.volumes?.find(({ target }) => target === path)?.source ?? "";

  return startNats(["--config", file, "--http_port", "-1"], environmentOf(service));
}

/** Makes the user and the database that the image would. */
async function startPostgresAs(service: Service): Promise<string> {
  const { POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB } = environmentOf(service);
  const postgres = await startPostgres();
  onTestFinished(postgres.close);

  const url = await postgres.createDatabase();
  await sql(url, `CREATE USER ${POSTGRES_USER} PASSWORD '${POSTGRES_PASSWORD}'`);
  await sql(url, `CREATE DATABASE ${POSTGRES_DB} OWNER ${POSTGRES_USER}`);
  return new URL(url).host;
}

export async function containerFor(service: Service, servers: Addresses) {
  const dir = mount(service);
  const [ownPort, port] = [service.command[service.command.indexOf("--port") + 1], String(await freePort())];
  const addresses = new Map([...servers, [`127.0.0.1:${ownPort}`, `127.0.0.1:${port}`]]);

  function remapped(text: string): string {
    if (text === ownPort) return port;
    if (text === "0.0.0.0") return "127.0.0.1";
    return text.replace(/(?<=\/\/|@)[\w.]+:\d+(?=[/?]|$)/, (address) => {
      const here = addresses.get(address);
      if (here === undefined) throw new Error(`Nothing stands in for ${address}.`);
      return here;
    });
  }

  const env = Object.fromEntries(Object.entries(environmentOf(service)).map(([name, text]) => [name, remapped(text)]));
  const troupe = (args: string[]) => run([process.execPath, CLI, ...args], dir, env);

  return {
    dir,
    url: `http://127.0.0.1:${port}`,
    start: () => troupe(service.command.map(remapped)),
    /** As `docker compose exec SERVICE troupe …` would. */
    exec: (...args: string[]) => troupe(args).ended,
    checkHealth: async () => (await run(service.healthcheck.test.slice(1).map(remapped), dir, env).ended).status,
  };
}

function mount({ volumes: [project] = [] }: Service): string {
  const dir = folder();
  if (project) cpSync(project.source, dir, { recursive: true, filter: (path) => !LEFTOVERS.includes(basename(path)) });

  if (project?.read_only) {
    execFileSync("chmod", ["-R", "a-w", dir]);
    onTestFinished(() => void execFileSync("chmod", ["-R", "u+w", dir]));
  }
  return dir;
}

function run(command: string[], cwd: string, env: Record<string, string>) {
  const [program = "", ...args] = [...UNPRIVILEGED, ...command];
  const child = spawn(program, args, { cwd, env: { PATH: process.env.PATH, ...env }, stdio: "pipe" });
  const output = { stdout: "", stderr: "" };

  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }

  const ended = once(child, "close").then(([status]) => ({ ...output, status }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });

  function logged(message: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const look = () => output.stderr.includes(`"msg":"${message}"`) && resolve();

      look();
      child.stderr.on("data", look);
      void ended.then(() => reject(new Error(`${command.join(" ")} ended:\n${output.stderr}`)));
    });
  }

  return { child, ended, logged };
}
