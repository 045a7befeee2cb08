import { randomUUID } from "node:crypto";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import type { Presence } from "../../infra/presence/port.ts";
import type { InnerOptions } from "./base.ts";
import { createServices, type Services } from "./services.ts";

/** A folder's definitions on a log in memory. Its own log, servers, webhook and cached replies are left alone. */
export function isolatedServices(options: InnerOptions): Promise<Services> {
  const adapters = { log: openSqliteLog(":memory:"), presence: alone(), ...options.adapters };
  return createServices({ ...options, adapters, isIsolated: true, keepsViewsInMemory: true, drives: "own" });
}

function alone(): Presence {
  const host = randomUUID();
  return { host, announce() {}, check: (other) => (other === host ? "alive" : "dead"), close() {} };
}
