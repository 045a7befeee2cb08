import type { Random } from "../random.ts";
import { task, team } from "./agents.ts";
import { breaker } from "./breaker.ts";
import { budget } from "./budget.ts";
import { conversation } from "./conversation.ts";
import { debate, goal } from "./debates.ts";
import { diagnosis } from "./diagnosis.ts";
import { erasedActor, erasedRun } from "./erasure.ts";
import { keyring } from "./keyring.ts";
import { knowledge } from "./knowledge.ts";
import { memory } from "./memory.ts";
import { alarm, tally } from "./own-actors.ts";
import type { Part } from "./part.ts";
import { schedule } from "./schedule.ts";
import { undo } from "./undo.ts";
import { batch, order } from "./workflows.ts";

export const PARTS: Part[] = [
  alarm,
  batch,
  breaker,
  budget,
  conversation,
  debate,
  diagnosis,
  erasedActor,
  erasedRun,
  goal,
  keyring,
  knowledge,
  memory,
  order,
  schedule,
  tally,
  task,
  team,
  undo,
];

const TICKETS = PARTS.flatMap((part) => Array<Part>(part.weight).fill(part));

/** Mostly one or two, so that the faults of a seed meet in one place. Now and then a crowd, which fights for slots. */
export function drawParts(random: Random) {
  const count = random.chance(0.02) ? 5 : random.pick([1, 1, 2]);
  return [...new Set(Array.from({ length: count }, () => random.pick(TICKETS)))];
}
