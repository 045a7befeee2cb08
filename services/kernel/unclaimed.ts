import type { Call, Outcome, ResultLetter } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { sleep } from "../../infra/clock/port.ts";
import { backoff, lettersTo, type Ports } from "./host.ts";

/** About an hour, with the back-off. */
const MOST_TRIES = 720;

/**
 * Takes the outcome of a call whose caller has gone to whichever host has the actor now. Without this, a dead
 * caller would leave a payment unknown though its tool's host knows how it ended. `patience` ends the trying.
 */
export function forwarder(
  { bus, clock, logger }: Pick<Ports, "bus" | "clock" | "logger">,
  patience: AbortSignal,
): (request: unknown, reply: unknown, wasAborted: boolean) => Promise<void> {
  return async (request, reply, wasAborted) => {
    const letter = letterFor(request as Partial<Call> | null, reply as Outcome, wasAborted);
    if (!letter) return;

    for (let tries = 1; ; tries++) {
      try {
        return void (await bus.request(lettersTo(letter.kind), letter));
      } catch (error) {
        const mayPass = !(error instanceof Problem) || ["unavailable", "closed", "busy"].includes(error.code);
        if (!mayPass || patience.aborted || tries === MOST_TRIES) {
          return logger.error({ stream: letter.stream, effect: letter.key, error }, "a result was not recorded");
        }
        await sleep(clock, backoff(tries), patience);
      }
    }
  };
}

/** A caller also aborts a safe call to give it back, and that must not be recorded as its failure. */
function letterFor(call: Partial<Call> | null, outcome: Outcome, wasAborted: boolean): ResultLetter | undefined {
  if (call?.effect === undefined) return undefined;
  if (wasAborted && call.repeat === "safe" && outcome.status !== "done") return undefined;

  const { stream, kind, effect: key, opened, attempt } = call as Call;
  return { type: "result", stream, kind, key, opened, attempt, outcome };
}
