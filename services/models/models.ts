import type { Call, CommandLetter, Outcome } from "../../commands/letter.ts";
import type { ModelRequest } from "../../commands/model.ts";
import { providerSubject } from "../../commands/provider.ts";
import { rootOf } from "../../events/address.ts";
import { formatDuration } from "../../events/duration.ts";
import { messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import { type Reply, splitModel, type Usage } from "../../events/model.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Endpoint, Generation, ModelClient, ModelFailure } from "../../infra/models/port.ts";
import { lettersTo } from "../kernel/host.ts";
import type { Logger } from "../logging/logger.ts";
import type { Settings } from "../project/settings.ts";
import { type Delta, deltasOf } from "./deltas.ts";
import { checkModelName, endpointOf, type Format, noKey, PROVIDERS } from "./providers.ts";

/** A local model can take minutes to load, and a reasoning one to say anything. */
const LONGEST_SILENCE = 10 * 60_000;

export interface ModelParts {
  settings: Settings;
  bus: Bus;
  clock: Clock;
  logger: Logger;
  connect(format: Format, endpoint: Endpoint, model: string): Promise<ModelClient>;
  priceOf(model: string, usage: Usage): Promise<number | null>;
}

/** Hosts the providers that have what they need: it serves their calls side by side, and reports their health. */
export class Models {
  readonly #parts: ModelParts;
  readonly #clients = new Map<string, Promise<ModelClient>>();
  /** What each provider's actor was last told by this process. */
  readonly #reported = new Map<string, string | undefined>();

  constructor(parts: ModelParts) {
    this.#parts = parts;

    for (const provider of PROVIDERS.keys()) {
      if (!endpointOf(provider, parts.settings)) continue;
      parts.bus.serve<Call<ModelRequest>>(providerSubject(provider), (call, signal) => this.#generate(call, signal));
    }
  }

  /** Rejects with a `Problem` unless a call to the model could be made. It contacts nothing. */
  async ensure(model: string): Promise<void> {
    await this.#clientFor(model);
  }

  #clientFor(model: string): Promise<ModelClient> {
    const client = this.#clients.get(model) ?? this.#connect(model);
    this.#clients.set(model, client);
    client.catch(() => this.#clients.delete(model));
    return client;
  }

  async #connect(model: string): Promise<ModelClient> {
    checkModelName(model);

    const { settings, connect } = this.#parts;
    const { provider, name } = splitModel(model);
    const format = PROVIDERS.get(provider)?.format;
    const endpoint = endpointOf(provider, settings);
    if (!format || !endpoint) throw noKey(provider, settings);

    return connect(format, endpoint, name);
  }

  async #generate(call: Call<ModelRequest>, signal: AbortSignal): Promise<Outcome> {
    const { model } = call.input;
    const { provider } = splitModel(model);

    try {
      const client = await this.#clientFor(model);
      const generation = await this.#stream(client, call, signal);
      this.#report(provider, client, generation);

      if (!generation.ok) return { status: "failed", error: explained(generation.error, model) };

      const reply: Reply = {
        ...generation.reply,
        model,
        cost: await this.#parts.priceOf(model, generation.reply.usage),
      };
      return { status: "done", value: reply as Json };
    } catch (error) {
      return { status: "failed", error: { code: "bad_request", message: messageOf(error) } };
    }
  }

  async #stream(client: ModelClient, call: Call<ModelRequest>, signal: AbortSignal): Promise<Generation> {
    const { bus, clock } = this.#parts;
    const { stream, effect, attempt } = call;
    const offsets = { text: 0, thinking: 0 };
    const stall = new AbortController();

    const watch = (): (() => void) => clock.after(LONGEST_SILENCE, () => stall.abort());
    let stopWatching = watch();

    const generation = await client.generate(call.input, {
      signal: AbortSignal.any([signal, stall.signal]),
      onProgress() {
        stopWatching();
        stopWatching = watch();
      },
      onDelta({ type, text }) {
        const delta: Delta = { stream, effect, attempt, type, offset: offsets[type], text };
        offsets[type] += text.length;
        bus.publish(deltasOf(rootOf(stream)), delta);
      },
    });
    stopWatching();

    if (generation.ok || !stall.signal.aborted) return generation;
    return {
      ok: false,
      error: { code: "connection", message: `Nothing came for ${formatDuration(LONGEST_SILENCE)}.` },
    };
  }

  /** Only a reply, or a key that is turned down, says anything about the provider itself. */
  #report(provider: string, { capabilities }: ModelClient, generation: Generation): void {
    if (!generation.ok && generation.error.code !== "auth") return;

    const rejection = generation.ok ? undefined : generation.error.message;
    if (this.#reported.has(provider) && this.#reported.get(provider) === rejection) return;
    this.#reported.set(provider, rejection);

    const command = { type: "provider.report", data: { capabilities, rejection } };
    const letter: CommandLetter = { type: "command", kind: "provider", stream: providerSubject(provider), command };
    this.#parts.bus.request(lettersTo("provider"), letter).catch((error) => {
      this.#reported.delete(provider);
      this.#parts.logger.warn({ provider, error }, "a provider's health was not recorded");
    });
  }
}

function explained(error: ModelFailure, model: string): ModelFailure {
  const { key, address } = PROVIDERS.get(splitModel(model).provider) ?? {};

  const remedies: Partial<Record<ModelFailure["code"], string>> = {
    auth: key && `Check ${key}.`,
    quota: "Check the account's billing and limits.",
    overflow: "Give the agent less to read, or use a model with a larger window.",
    connection: address && `Check the network, and ${address} if it is set.`,
  };

  const cause = error.message.replace(/[.\s]*$/, ".");
  return { ...error, message: [`${model}: ${cause}`, remedies[error.code]].filter(Boolean).join(" ") };
}
