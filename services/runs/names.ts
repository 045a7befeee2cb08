import { Problem } from "../../commands/problem.ts";
import { isTombstone, type Log } from "../../infra/log/port.ts";
import type { Runs } from "./runs.ts";

/** The stream of a run, by its id, or of any other actor, as `KIND:ID`. */
export async function streamNamed(id: string, { log, runs }: { log: Log; runs: Runs }): Promise<string> {
  const [first] = id.includes(":") ? await log.read(id, 0) : [];

  if (first && isTombstone(first)) throw new Problem("not_found", `"${id}" was forgotten.`);
  return first ? id : (await runs.find(id)).id;
}
