// What it means to a call when its waiting is ended.
import { Problem } from "../../../commands/problem.ts";
import { formatDuration } from "../../../events/duration.ts";

export class Overdue extends Error {}

export function overdue(time: number): Overdue {
  return new Overdue(`The server did not answer in ${formatDuration(time)}.`);
}

export function unsent(): Problem {
  return new Problem("cancelled", "It was stopped before it was sent.");
}
