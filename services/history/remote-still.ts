import { z } from "zod";
import { ModelRequest } from "../../commands/model.ts";
import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import { Envelope } from "../../events/envelope.ts";
import { Json } from "../../events/json.ts";
import type { Log } from "../../infra/log/port.ts";
import { commitsOf } from "../kernel/replay.ts";
import { stillAt } from "./frames.ts";
import { commitsIn } from "./history.ts";
import type { Readers } from "./moves.ts";

export const RemoteStill = Envelope.extend({
  n: z.int(),
  kind: z.string().describe("Of the actor that the event befell."),
  state: Json,
  context: Json,
  request: ModelRequest.nullable().describe("The last that this actor had sent to a model."),
});
export type RemoteStill = z.infer<typeof RemoteStill>;

/** As `stillAt`, but it reads no further than the event, and folds only the actor that the event befell. */
export async function remoteStillAt(n: number, top: string, parts: Readers & { log: Log }): Promise<RemoteStill> {
  const { last, index } = await commitHolding(n, top, parts.log);
  const commits: Logged[] = [];

  for await (const commit of commitsOf(parts.log, last.stream)) {
    commits.push(await parts.decoder.inflate(commit));
    if (commit.version >= last.version) break;
  }

  const before = commits.slice(0, -1).reduce((sum, { events }) => sum + events.length, 0);
  const { requestedAt: _, ...still } = stillAt(before + index + 1, { top: last.stream, commits }, parts);
  return { ...still, n, kind: last.kind };
}

async function commitHolding(n: number, top: string, log: Log): Promise<{ last: Logged; index: number }> {
  let count = 0;

  for await (const commit of commitsIn(top, log)) {
    if (n <= count + commit.events.length) return { last: commit, index: n - count - 1 };
    count += commit.events.length;
  }
  throw new Problem("not_found", `There is no event ${n}. Those of "${idOf(top)}" are numbered 1 to ${count}.`);
}
