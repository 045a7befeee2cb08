// A real NATS server with the configuration that ships, and so with its users.
import { resolve } from "node:path";
import { startNats } from "./nats.ts";

const CONFIG = resolve(import.meta.dirname, "../../../infra/cluster/nats/server.conf");

export const USERS = ["viewer", "operator", "approver", "admin", "host", "tools", "crawler"] as const;
export type User = (typeof USERS)[number];

export const passwordVariable = (user: User) => `NATS_${user.toUpperCase()}_PASSWORD`;
export const passwordOf = (user: User) => `p4ss0f${user}`;

export async function startGuardedNats(env: NodeJS.ProcessEnv = {}) {
  const passwords = Object.fromEntries(USERS.map((user) => [passwordVariable(user), passwordOf(user)]));
  const server = await startNats(["--config", CONFIG, "--http_port", "-1"], { ...passwords, ...env });

  return { ...server, urlOf: (user: User) => `nats://${user}:${passwordOf(user)}@127.0.0.1:${server.port}` };
}
