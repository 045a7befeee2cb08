import type { Surroundings, Toolset } from "../../../infra/toolsets/port.ts";
import type { ApiSettings } from "../../project/toolsets/apis.ts";

export async function openApi(_settings: ApiSettings, _around: Surroundings): Promise<Toolset> {
  throw new Error("not built");
}
