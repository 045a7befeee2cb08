import type { Surroundings, Toolset } from "../../../infra/toolsets/port.ts";
import type { DatabaseSettings } from "../../project/toolsets/databases.ts";

export async function openDatabase(_settings: DatabaseSettings, _around: Surroundings): Promise<Toolset> {
  throw new Error("not built");
}
