import type { ProviderCommand } from "../../commands/provider.ts";
import { canonical } from "../../events/json.ts";
import type { ProviderEvent } from "../../events/provider.ts";
import type { ProviderState } from "./machine.ts";

export function decide(state: ProviderState, { data: { capabilities, rejection } }: ProviderCommand): ProviderEvent[] {
  const events: ProviderEvent[] = [];

  if (canonical(capabilities) !== canonical(state.context.capabilities)) {
    events.push({ type: "provider.declared", data: { capabilities } });
  }
  if (rejection && state.value === "ready") events.push({ type: "provider.disabled", data: { reason: rejection } });
  if (!rejection && state.value === "disabled") events.push({ type: "provider.enabled", data: {} });

  return events;
}
