import type { Host } from "../host.ts";
import type { World } from "../world.ts";
import { checkBudgets } from "./budget.ts";
import { checkExecutions, checkRecordedSteps, checkResults } from "./calls.ts";
import { checkCommands } from "./commands.ts";
import { checkEndings } from "./endings.ts";
import { checkErasure } from "./erasure.ts";
import { checkOwners, checkStops } from "./ownership.ts";
import { checkReplay } from "./replay.ts";
import { checkSubscriber } from "./subscriber.ts";
import { checkPauses } from "./timers.ts";
import { checkViews } from "./views.ts";

/** What must hold for every seed, whichever parts it drew. Each is given the hosts that are left. */
export const CHECKS: ((world: World, hosts: Host[]) => unknown)[] = [
  checkCommands,
  checkRecordedSteps,
  checkExecutions,
  checkResults,
  checkBudgets,
  checkPauses,
  checkOwners,
  checkStops,
  checkEndings,
  checkSubscriber,
  checkReplay,
  checkViews,
  checkErasure,
];
