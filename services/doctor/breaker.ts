import { provider } from "../../actors/provider/actor.ts";
import type { ProviderState } from "../../actors/provider/machine.ts";
import { actorStream } from "../../events/address.ts";
import { formatDuration } from "../../events/duration.ts";
import type { Log } from "../../infra/log/port.ts";
import { Decoder } from "../kernel/codec.ts";
import { replay } from "../kernel/replay.ts";
import { type Finding, ok, warning } from "./finding.ts";

/** It only reads: asking the actor would use up the probe that follows a cooldown. */
export async function checkBreaker(model: string, log: Log, now: number): Promise<Finding> {
  const check = `breaker ${model}`;
  const source = { log, decoder: new Decoder(log, () => provider.events), actors: new Map([["provider", provider]]) };
  const state = (await replay(source, actorStream("provider", model)))?.state as ProviderState | undefined;

  if (state?.value === "disabled") {
    return warning(check, "Its key was turned down in the last call.", "Correct the key. A new run tries it again.");
  }
  if (state?.value === "probing") return ok(check, "Its cooldown is over, and one call is trying it.");
  if (state?.value !== "cooling" || state.context.until <= now) return ok(check, "Not cooling.");

  const { until, error } = state.context;
  return warning(
    check,
    `Cooling until ${new Date(until).toISOString()}, in ${formatDuration(until - now)}. ${error?.message ?? ""}`,
    "Wait, or list another model to fail over to. Runs go on by themselves afterwards.",
  );
}
