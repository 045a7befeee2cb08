import type { Call, Outcome, ResultLetter } from "../../commands/letter.ts";
import { isFinal } from "../../commands/problem.ts";
import { mayServe, resultsFor } from "../../commands/ranks.ts";
import { sleep } from "../../infra/clock/port.ts";
import type { Unclaimed } from "../../infra/cluster/port.ts";
import { backoff, lettersTo, type Ports } from "./host.ts";

/** About an hour, with the back-off. */
const MOST_TRIES = 720;

/**
 * Takes the outcome of a call whose caller has gone to whichever host has the actor now. Without this, a dead
 * caller would leave a payment unknown though its tool's host knows how it ended. `overdue` ends the trying for
 * a call that can be made again.
 */
export function forwarder(
  { bus, clock, logger }: Pick<Ports, "bus" | "clock" | "logger">,
  overdue: AbortSignal,
): (unclaimed: Unclaimed) => Promise<void> {
  return async ({ subject, request, reply, wasAborted, taken }) => {
    const call = request as Partial<Call> | null;
    const letter = letterFor(call, reply as Outcome, wasAborted);
    const addressOf = mayServe("tools", subject) ? resultsFor : lettersTo;

    for (let tries = 1; letter && !taken.aborted; tries++) {
      try {
        return void (await bus.request(addressOf(letter.kind), { ...letter, callTo: subject }, { signal: taken }));
      } catch (error) {
        if (isFinal(error) || tries === MOST_TRIES || (overdue.aborted && call?.repeat === "safe")) {
          return logger.error({ stream: letter.stream, effect: letter.key, error }, "a result was not recorded");
        }
        await sleep(clock, backoff(tries), taken);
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
