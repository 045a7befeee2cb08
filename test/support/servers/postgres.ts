// A real PostgreSQL server in a temporary folder. Benchmarks use this file too, so it must not import vitest.
import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./port.ts";

const DEBIAN = "/usr/lib/postgresql";
/** Where `.ci/run` puts a PostgreSQL that has pgvector. */
const TOOLS = fileURLToPath(new URL("../../../.ci/tools/pgvector/bin", import.meta.url));
const SIGNALS = { fast: "SIGINT", immediate: "SIGQUIT" } as const;

export interface PostgresServer {
  /** Makes an empty database, and gives its URL. The URL holds a superuser's password. */
  createDatabase(): Promise<string>;
  /** `immediate` is a crash: the next start recovers from the write-ahead log. */
  stop(mode?: "fast" | "immediate"): Promise<void>;
  /** Starts it again, with the same port and data. */
  start(): Promise<void>;
  /** Stops it, and deletes its data. */
  close(): Promise<void>;
}

interface Launch {
  cwd: string;
  env: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
}

const installed = findBinaries();
const withPgvector = [...installed, TOOLS].find(offersPgvector);

export const hasPostgres: boolean = installed.length > 0;
export const hasPgvector: boolean = withPgvector !== undefined;

export async function startPostgres({ pgvector = false } = {}): Promise<PostgresServer> {
  const binaries = pgvector ? withPgvector : installed[0];
  if (binaries === undefined) {
    const wanted = pgvector ? "PostgreSQL with pgvector" : "PostgreSQL";
    throw new Error(`${wanted} is neither on PATH nor in ${DEBIAN}. Install its server.`);
  }

  const launch: Launch = { cwd: mkdtempSync(join(tmpdir(), "troupe-postgres-")), env: { LC_ALL: "C" }, ...account() };
  const [password, port] = [randomBytes(12).toString("hex"), await freePort()];
  const urlOf = (database: string): string => `postgres://tester:${password}@127.0.0.1:${port}/${database}`;

  let running: ChildProcess | undefined;
  let databases = 0;
  const abandon = (): void => void running?.kill(SIGNALS.immediate);

  const server: PostgresServer = {
    async createDatabase() {
      const name = `test_${++databases}`;
      await sql(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    async stop(mode = "fast") {
      const child = running;
      running = undefined;
      if (child?.kill(SIGNALS[mode])) await once(child, "exit");
    },
    async start() {
      if (running) return;
      running = serve(binaries, launch, port);
      await ready(running);
    },
    async close() {
      await server.stop("immediate");
      process.off("exit", abandon);
      await rm(launch.cwd, { recursive: true, force: true });
    },
  };

  process.once("exit", abandon);
  try {
    await initialise(binaries, launch, password);
    await server.start();
    return server;
  } catch (error) {
    await server.close();
    throw error;
  }
}

/** Runs one statement on a connection of its own, as any SQL tool would. */
export async function sql(url: string, text: string): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url);
  await client.connect();

  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

function findBinaries(): string[] {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...versions.map((name) => join(DEBIAN, name, "bin"))];

  return folders.filter((folder) => ["initdb", "postgres"].every((name) => existsSync(join(folder, name))));
}

/** Debian keeps a version's extensions apart from its programs. */
function offersPgvector(binaries: string): boolean {
  const shares = ["../share", "../share/postgresql"].map((share) => join(binaries, share));
  if (binaries.startsWith(DEBIAN)) shares.push(join(binaries.replace("/lib/", "/share/"), ".."));

  return shares.some((share) => existsSync(join(share, "extension", "vector.control")));
}

/** PostgreSQL refuses to run as root. */
function account(): Pick<Launch, "uid" | "gid"> {
  if (process.getuid?.() !== 0) return {};

  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

async function initialise(binaries: string, launch: Launch, password: string): Promise<void> {
  const { cwd, uid, gid } = launch;
  writeFileSync(join(cwd, "password"), password);
  if (uid !== undefined && gid !== undefined) for (const name of ["", "password"]) chownSync(join(cwd, name), uid, gid);

  // `--no-sync` spares only this first copy of the files. The server syncs every commit.
  const access = ["--username=tester", "--pwfile=password", "--auth=scram-sha-256"];
  await promisify(execFile)(
    join(binaries, "initdb"),
    ["--pgdata=data", "--encoding=UTF8", "--no-sync", ...access],
    launch,
  );
}

function serve(binaries: string, launch: Launch, port: number): ChildProcess {
  const settings = [`--port=${port}`, "--listen_addresses=127.0.0.1", "--unix_socket_directories="];
  return spawn(join(binaries, "postgres"), ["-D", "data", ...settings], {
    ...launch,
    stdio: ["ignore", "ignore", "pipe"],
  });
}

function ready(child: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    let output = "";

    child.stderr?.on("data", (chunk) => {
      output = output.slice(-4000) + chunk;
      if (output.includes("ready to accept connections")) resolve();
    });
    child.once("error", reject).once("close", () => reject(new Error(`PostgreSQL did not start:\n${output}`)));
  });
}
