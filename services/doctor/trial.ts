// One real request. It goes straight to the client, so no breaker, budget, cache or log hears of it.
import type { ModelFailureCode, ModelRequest } from "../../commands/model.ts";
import { formatDuration } from "../../events/duration.ts";
import { messageOf } from "../../events/failure.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Generation, ModelClient } from "../../infra/models/port.ts";
import type { Provider } from "../project/providers.ts";
import { inTime } from "./deadline.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const LONGEST_WAIT = 60_000;

const REQUEST: Omit<ModelRequest, "model"> = {
  agent: "doctor",
  instructions: "Be brief.",
  messages: [{ role: "user", text: "Say OK." }],
  tools: [],
  maxTokens: 16,
};

export interface Trial {
  model: string;
  provider: Provider;
  client: ModelClient;
  /** The user's own deadline, which counts if it is the shorter. */
  firstToken: number | undefined;
  isFree: boolean;
}

export async function tryModel(trial: Trial, clock: Clock): Promise<Finding> {
  const check = `model ${trial.model}`;
  const began = clock.now();
  const generation = await ask(trial, clock);

  if (generation.ok) {
    const cost = trial.isFree ? "" : ", which costs a fraction of a cent";
    return ok(check, `It answered in ${formatDuration(clock.now() - began)}, to a request of a few tokens${cost}.`);
  }

  const { code, message } = generation.error;
  return (code === "rate_limit" ? warning : problem)(check, message, remedyFor(code, trial.provider));
}

function ask({ model, client, firstToken = LONGEST_WAIT }: Trial, clock: Clock): Promise<Generation> {
  const generate = (signal: AbortSignal): Promise<Generation> =>
    client.generate({ ...REQUEST, model }, { signal, onDelta() {}, onProgress() {} });

  return inTime(clock, "It", generate, Math.min(firstToken, LONGEST_WAIT)).catch(
    (error: unknown): Generation => ({ ok: false, error: { code: "timeout", message: messageOf(error) } }),
  );
}

function remedyFor(code: ModelFailureCode, { name, key, address, generate }: Provider): string {
  const place = address ? `, and ${address} if it is set` : "";

  switch (code) {
    case "auth":
      return key ? `Set ${key} to a key that may use this model.` : `Check who may use the server${place}.`;
    case "quota":
      return "Check the account's billing and limits.";
    case "rate_limit":
      return `Try again soon. If it lasts, set requests_per_minute under providers.${name} in troupe.yaml.`;
    case "overload":
      return "Try again later, or list another model to fail over to.";
    case "connection":
      return `Start the server if it is yours. Check the network${place}.`;
    case "timeout":
      return `Try again, since a model may take a while to load. If it lasts, check the server${place}.`;
    default:
      if (generate) return "Check the model's name, and the provider's plugin.";
      return `Check the model's name${place}.${name === "ollama" ? ' "ollama list" shows those it has.' : ""}`;
  }
}
