import type { Log } from "../../infra/log/port.ts";
import type { Runs } from "./runs.ts";

/** The stream of a run, by its id, or of any other actor, as `KIND:ID`. */
export async function streamNamed(id: string, { log, runs }: { log: Log; runs: Runs }): Promise<string> {
  const isActor = id.includes(":") && (await log.read(id, 0)).length > 0;
  return isActor ? id : (await runs.find(id)).id;
}
