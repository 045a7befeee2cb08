import type { Call, CommandLetter, Outcome } from "../../commands/letter.ts";
import type { ModelRequest } from "../../commands/model.ts";
import { Problem } from "../../commands/problem.ts";
import { providerSubject } from "../../commands/provider.ts";
import { messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import { type Reply, splitModel, type Usage } from "../../events/model.ts";
import type { Bus, Stop } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import type { Endpoint, ModelClient, ModelFailure } from "../../infra/models/port.ts";
import { lettersTo } from "../kernel/host.ts";
import type { Logger } from "../logging/logger.ts";
import type { Settings } from "../project/settings.ts";
import { DefaultModels } from "./defaults.ts";
import { checkModelName, endpointOf, type Format, PROVIDERS } from "./providers.ts";
import { streamReply } from "./stream.ts";

/** How long a provider is left alone after it has turned down the key, unless a new run asks for it. */
const DISABLED_FOR = 5 * 60_000;

export interface ModelParts {
  settings: Settings;
  /** The providers that this process may host. */
  hosted: ReadonlySet<string>;
  cluster: Cluster | undefined;
  bus: Bus;
  clock: Clock;
  logger: Logger;
  connect(format: Format, endpoint: Endpoint, model: string): Promise<ModelClient>;
  priceOf(model: string, usage: Usage): Promise<number | null>;
}

/** Hosts the providers that have what they need: it serves their calls side by side, and reports their health. */
export class Models {
  readonly defaults: DefaultModels;
  readonly #parts: ModelParts;
  readonly #clients = new Map<string, Promise<ModelClient>>();
  /** What each provider's actor was last told by this process. */
  readonly #reported = new Map<string, string | undefined>();
  readonly #serving = new Map<string, Stop>();

  constructor(parts: ModelParts) {
    this.#parts = parts;
    this.defaults = new DefaultModels(parts.settings, parts.bus, parts.hosted.size > 0);
    for (const provider of parts.hosted) this.#serve(provider);
  }

  /** Rejects with a `Problem` unless a call to the model could be made, or could wait for another host. */
  async ensure(model: string): Promise<void> {
    const { provider } = splitModel(model);
    if (this.#parts.cluster && !this.#canHost(provider)) return;

    await this.#clientFor(model);
    this.#serve(provider);
  }

  whyNotServed(provider: string): Problem {
    const endpoint = endpointOf(provider, this.#parts.settings);
    if (endpoint instanceof Problem) return endpoint;
    return new Problem("refused", this.#reported.get(provider) ?? `There is no provider "${provider}".`);
  }

  #canHost(provider: string): boolean {
    const { hosted, settings } = this.#parts;
    return hosted.has(provider) && !(endpointOf(provider, settings) instanceof Problem);
  }

  #serve(provider: string): void {
    const { bus } = this.#parts;
    if (this.#serving.has(provider) || !this.#canHost(provider)) return;

    const generate = (call: Call<ModelRequest>, signal: AbortSignal): Promise<Outcome> => this.#generate(call, signal);
    this.#serving.set(provider, bus.serve(providerSubject(provider), generate));
  }

  /** Calls then wait for a host that has a better key, and their runs are kept. */
  #disable(provider: string): void {
    this.#serving.get(provider)?.();
    this.#serving.delete(provider);
    this.#parts.clock.after(DISABLED_FOR, () => this.#serve(provider), { background: true });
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
    const endpoint = endpointOf(provider, settings);
    if (endpoint instanceof Problem) throw endpoint;

    return connect(PROVIDERS.get(provider)?.format as Format, endpoint, name);
  }

  async #generate(call: Call<ModelRequest>, signal: AbortSignal): Promise<Outcome> {
    const { model } = call.input;
    const { provider } = splitModel(model);

    try {
      const client = await this.#clientFor(model);
      const generation = await streamReply(client, call, signal, this.#parts);

      if (!generation.ok) {
        const error = explained(generation.error, model);
        if (error.code === "auth") this.#report(provider, client, error.message);
        return { status: "failed", error };
      }

      this.#report(provider, client, undefined);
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

  /** `rejection` is why the key was turned down, if it was. */
  #report(provider: string, { capabilities }: ModelClient, rejection: string | undefined): void {
    if (rejection) this.#disable(provider);
    if (this.#reported.has(provider) && this.#reported.get(provider) === rejection) return;
    this.#reported.set(provider, rejection);

    const command = { type: "provider.report", data: { capabilities, rejection } };
    const letter: CommandLetter = { type: "command", kind: "provider", stream: providerSubject(provider), command };
    this.#parts.bus.request(lettersTo("provider"), letter).catch((error) => {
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
