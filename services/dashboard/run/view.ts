import type { RunSummary } from "../../client/index.ts";
import type { Reel } from "./reel.ts";

export interface ViewProps {
  run: RunSummary;
  reel: Reel;
}
