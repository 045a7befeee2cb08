import type { ModelRequest } from "../../commands/model.ts";
import type { Commit } from "../../events/commit.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { Outside } from "./tools.ts";

/** All that outlives a host. */
export class World {
  readonly clock = new VirtualClock();
  readonly log = openSqliteLog(":memory:");
  readonly outside = new Outside();
  readonly commits: Commit[] = [];
  readonly requests: ModelRequest[] = [];
  /** The bodies that the webhook was sent. */
  readonly posts: string[] = [];
  /** Calls that wait on a real file, process or socket. The clock must not run on without them. */
  readonly realCalls = new Set<Promise<unknown>>();
  /** How many commits have been sent to the log. */
  appends = 0;
}
