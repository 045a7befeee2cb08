// Who takes part, and what each needs.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { hasPostgres } from "../../support/servers/postgres.ts";
import { postgres, restate, type Server, temporal } from "./servers.ts";

export interface System {
  name: string;
  file: string;
  node?: string;
  server?(dir: string): Promise<Server>;
  /** Why it cannot be measured on this machine. */
  lack?: string | false;
}

const pathTo = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const hasPeers = existsSync(pathTo("../peers/node_modules"));

const node22 = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.NODE22;
const ON_NODE22 = { node: node22, lack: !node22 && "it needs Node 22: name one in NODE22" };

function peer(name: string, needs: Partial<System> = {}): System {
  const lack = hasPeers ? needs.lack : "install the peers with npm run bench:install";
  return { name, file: pathTo(`../peers/${name.toLowerCase()}.mjs`), ...needs, lack };
}

export const SYSTEMS: System[] = [
  { name: "Troupe", file: pathTo("troupe.mjs") },
  peer("Restate", { ...ON_NODE22, server: restate }),
  peer("LangGraph"),
  peer("DBOS", { server: postgres, lack: !hasPostgres && "it needs PostgreSQL" }),
  peer("Mastra", ON_NODE22),
  peer("Temporal", { server: temporal, lack: spawnSync("temporal", ["-v"]).status !== 0 && "temporal is not on PATH" }),
];
