// Errors that nothing catches, such as a promise that a plugin did not wait for.
import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../events/failure.ts";
import { placeIn } from "../text/place.ts";
import { say } from "./terminal/output.ts";

/** The built command's folder, which may be inside the project's. */
const OWN = dirname(fileURLToPath(import.meta.url)) + sep;

type Taker = (error: Error, place: string) => void;

let take: Taker = (error, place) => say(`warning: ${place}: an error was not caught: ${messageOf(error)}`);

/** In place of a warning on the terminal. */
export function sendStraysTo(taker: Taker): void {
  take = taker;
}

/** False if its stack names none of the project's files. It may then be Troupe's own, which is unsafe to go on from. */
export function tolerate(error: unknown): boolean {
  if (!(error instanceof Error)) return false;

  const frames = String(error.stack)
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !line.includes(OWN));
  const place = placeIn(frames.join("\n"), process.cwd());

  if (place) take(error, place);
  return place !== undefined;
}
