// The compose files, as Compose itself reads them. That needs no container engine.
import { execFileSync, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { passwordVariable, USERS } from "../support/servers/guarded-nats.ts";

export const ROOT = resolve(import.meta.dirname, "../..");

export const VARIANTS = [
  { log: "EventStoreDB", files: ["docker-compose.yml"] },
  { log: "PostgreSQL", files: ["docker-compose.yml", "docker-compose.postgres.yml"] },
];

export interface Service {
  build?: { context: string; dockerfile: string };
  command: string[];
  environment?: Record<string, string | null>;
  healthcheck: { test: string[] };
  depends_on?: Record<string, { condition: string }>;
  networks: Record<string, null>;
  ports?: { host_ip?: string; target: number; published: string }[];
  volumes?: { type: string; source: string; target: string; read_only?: boolean }[];
}

export interface Config {
  services: Record<string, Service>;
  volumes: Record<string, object>;
}

const ENV = { PATH: process.env.PATH, HOME: process.env.HOME };

/** Version 1 cannot read these files, and has no `ls`. */
const [program, ...prefix] =
  [["docker-compose"], ["docker", "compose"]].find(([name = "", ...args]) => {
    return /^\s+ls\s/m.test(spawnSync(name, [...args, "--help"], { env: ENV, encoding: "utf8" }).stdout ?? "");
  }) ?? [];

export const hasCompose = program !== undefined;

/** The variables that have no default. Each value begins as a number does, which NATS must not take it for. */
export const SECRETS = Object.fromEntries(
  ["TROUPE_TOKEN", ...USERS.map(passwordVariable)].map((name) => [
    name,
    `12e4${name.replaceAll("_", "")}${"0".repeat(24)}`,
  ]),
);

/** Only `SECRETS` and `variables` are filled in: this machine's environment and `.env` are not. */
export function configOf(files: string[], variables: Record<string, string> = {}): Config {
  const sources = ["--env-file", "/dev/null", ...files.flatMap((file) => ["--file", file])];
  const args = [...prefix, ...sources, "config", "--format", "json"];

  return JSON.parse(
    execFileSync(program as string, args, {
      cwd: ROOT,
      env: { ...ENV, ...SECRETS, ...variables },
      encoding: "utf8",
      stdio: "pipe",
    }),
  );
}

/** The services that run Troupe's own image. */
export function ownServicesOf({ services }: Config): [name: string, service: Service][] {
  return Object.entries(services).filter(([, { build }]) => build);
}

/** All of those but the gateway. */
export function hostsOf(config: Config): [name: string, service: Service][] {
  return ownServicesOf(config).filter(([, { command }]) => command[0] === "host");
}

export function environmentOf({ environment = {} }: Service): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).filter((entry): entry is [string, string] => entry[1] !== null),
  );
}
