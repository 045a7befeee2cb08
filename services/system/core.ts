import type { Actor } from "../../actors/define.ts";
import type { Decoder } from "../kernel/codec.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Projector } from "../projections/projector.ts";
import type { Follower } from "../runs/follower.ts";
import type { Lookout } from "../runs/lookout.ts";
import type { Runs } from "../runs/runs.ts";
import type { Base } from "./base.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Stores } from "./stores.ts";

/** All that it takes to run actors and follow them. The other services stand on these. */
export interface Core extends Base, Stores, Knowledge {
  actors: ReadonlyMap<string, Actor>;
  decoder: Decoder;
  projector: Projector;
  kernel: Kernel;
  lookout: Lookout;
  runs: Runs;
  follower: Follower;
}
