import { type EmbeddingRequest, embeddingSubject } from "../../commands/embedding.ts";
import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import type { ModelAnswer, ModelCall } from "../../commands/model.ts";
import { Problem } from "../../commands/problem.ts";
import { providerSubject } from "../../commands/provider.ts";
import type { ModelFacts } from "../../events/definitions.ts";
import { messageOf } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import { type EmbeddingModel, spaceOf } from "../../events/passage.ts";
import type { Bus, Stop } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import type { ModelClient } from "../../infra/models/port.ts";
import type { Scrub } from "../kernel/plain.ts";
import type { Project } from "../project/project.ts";
import type { Provider } from "../project/providers.ts";
import type { BookParts } from "./books.ts";
import { ReplyCache } from "./cache.ts";
import { type Connect, type ConnectEmbedder, clientFor, embedderFor, explained, sourceOfVectors } from "./clients.ts";
import { DefaultModels } from "./defaults.ts";
import { embed } from "./embed.ts";
import { Batcher } from "./embedding-batcher.ts";
import { factsFrom, settingsOf } from "./facts.ts";
import { generate } from "./generate.ts";
import { endpointOf, providerOf } from "./providers.ts";
import { Scheduler } from "./scheduler.ts";
import { Sharing } from "./sharing.ts";
import { DEADLINES } from "./stream.ts";

/** How long a provider is left alone after it has turned down the key, unless a new run asks for it. */
const DISABLED_FOR = 5 * 60_000;
const CONCURRENCY = 64;

export interface ModelParts extends BookParts {
  project: Project;
  /** The providers that this process may host. */
  hosted: ReadonlySet<string>;
  cluster: Cluster | undefined;
  bus: Bus;
  clock: Clock;
  scrub: Scrub;
  connect: Connect;
  connectEmbedder: ConnectEmbedder;
  newId(): string;
  listedFacts(model: string): Promise<ModelFacts>;
}

/** Hosts the providers that have what they need, and serves their calls side by side. */
export class Models {
  readonly defaults: DefaultModels;
  readonly #parts: ModelParts;
  readonly #cache: ReplyCache | undefined;
  readonly #sharing = new Sharing();
  readonly #clients = new Map<string, Promise<ModelClient>>();
  readonly #batchers = new Map<string, Promise<Batcher>>();
  readonly #schedulers = new Map<string, Scheduler>();
  /** Why each provider's key was last turned down. */
  readonly #rejections = new Map<string, string>();
  readonly #serving = new Map<string, Stop[]>();

  constructor(parts: ModelParts) {
    const { project, bus, hosted } = parts;
    const { cache } = project.settings;

    this.#parts = parts;
    this.#cache = cache ? new ReplyCache(project.dir, cache, parts) : undefined;
    this.defaults = new DefaultModels(project.settings, bus, hosted.size > 0);

    for (const provider of project.providers.values()) this.#serve(provider);
  }

  /** After a reload, in which providers and their keys may have changed. Calls in flight go on as they began. */
  refresh(): void {
    this.#clients.clear();
    this.#batchers.clear();
    for (const provider of this.#parts.project.providers.values()) this.#serve(provider);
  }

  /** Rejects with a `Problem` unless a call to the model could be made, or could wait for another host. */
  async ensure(model: string): Promise<void> {
    const provider = providerOf(model, this.#parts.project);
    if (this.#parts.cluster && !this.#canHost(provider)) return;

    await this.#clientFor(model);
    this.#serve(provider);
  }

  /** The same for a model that is to make vectors. */
  async ensureEmbedding(model: string): Promise<void> {
    const provider = providerOf(model, this.#parts.project);
    sourceOfVectors(provider);
    if (this.#parts.cluster && !this.#canHost(provider)) return;

    await this.#batcherFor({ model });
    this.#serve(provider);
  }

  async factsOf(model: string): Promise<ModelFacts> {
    return factsFrom(await this.#parts.listedFacts(model), settingsOf(model, this.#parts.project));
  }

  whyNotServed(name: string): Problem {
    const { providers, settings } = this.#parts.project;
    const provider = providers.get(name);

    const endpoint = provider && endpointOf(provider, settings);
    if (endpoint instanceof Problem) return endpoint;
    return new Problem("refused", this.#rejections.get(name) ?? `There is no provider "${name}".`);
  }

  #canHost(provider: Provider): boolean {
    const { hosted, project } = this.#parts;
    return hosted.has(provider.name) && !(endpointOf(provider, project.settings) instanceof Problem);
  }

  #serve(provider: Provider): void {
    if (this.#serving.has(provider.name) || !this.#canHost(provider)) return;

    const { bus } = this.#parts;
    const reply = (call: Call<ModelCall>, signal: AbortSignal): Promise<Outcome> =>
      this.#sharing.run(call.key, signal, (shared) => this.#answer(provider, call, shared));

    this.#serving.set(provider.name, [
      bus.serve(providerSubject(provider.name), reply),
      bus.serve<EmbeddingRequest>(embeddingSubject(provider.name), (request, signal) => this.#embed(request, signal)),
    ]);
  }

  /** Calls then go to another model, or wait for a host that has a better key, and their runs are kept. */
  #disable(provider: Provider, reason: string): void {
    this.#parts.logger.warn({ provider: provider.name, reason }, "a key was turned down");
    this.#rejections.set(provider.name, reason);
    for (const stop of this.#serving.get(provider.name) ?? []) stop();
    this.#serving.delete(provider.name);
    this.#parts.clock.after(DISABLED_FOR, () => this.#serve(provider), { background: true });
  }

  #clientFor(model: string): Promise<ModelClient> {
    const client = this.#clients.get(model) ?? clientFor(model, this.#parts.project, this.#parts.connect);
    this.#clients.set(model, client);
    client.catch(() => this.#clients.delete(model));
    return client;
  }

  #batcherFor({ model, dimensions }: EmbeddingModel): Promise<Batcher> {
    const space = spaceOf({ model, dimensions });
    const batcher = this.#batchers.get(space) ?? this.#newBatcher({ model, dimensions });
    this.#batchers.set(space, batcher);
    batcher.catch(() => this.#batchers.delete(space));
    return batcher;
  }

  async #newBatcher(space: EmbeddingModel): Promise<Batcher> {
    const { project, connectEmbedder } = this.#parts;
    const provider = providerOf(space.model, project);
    const remedies = {
      overflow: "",
      timeout: `If it needs longer, raise first_token under providers.${provider.name}.`,
    };

    return new Batcher({
      ...this.#parts,
      space,
      embedder: await embedderFor(provider, project, connectEmbedder),
      scheduler: this.#schedulerOf(provider),
      tokensPerMinute: project.settings.providers[provider.name]?.tokens_per_minute,
      deadline: project.settings.providers[provider.name]?.first_token ?? DEADLINES.first_token,
      explain: (error) => explained(error, space.model, project, remedies),
    });
  }

  async #embed(request: EmbeddingRequest, signal: AbortSignal): Promise<Outcome> {
    try {
      const [batcher, facts] = await Promise.all([this.#batcherFor(request), this.factsOf(request.model)]);
      return await embed(request, signal, { ...this.#parts, batcher, facts });
    } catch (error) {
      return failed("bad_request", messageOf(error));
    }
  }

  #schedulerOf({ name, concurrency = CONCURRENCY }: Provider): Scheduler {
    const { project, clock } = this.#parts;
    const scheduler =
      this.#schedulers.get(name) ?? new Scheduler({ concurrency, ...project.settings.providers[name] }, clock);

    this.#schedulers.set(name, scheduler);
    return scheduler;
  }

  async #answer(provider: Provider, call: Call<ModelCall>, signal: AbortSignal): Promise<Outcome> {
    const { project, bus, clock, presence, logger, record } = this.#parts;
    const { request, isUnderway } = call.input;

    const cached = this.#cache?.get(request);
    if (cached) return { status: "done", value: cached as Json };

    try {
      const outcome = await generate(call, signal, {
        bus,
        clock,
        presence,
        logger,
        record,
        client: await this.#clientFor(request.model),
        scheduler: this.#schedulerOf(provider),
        deadlines: project.settings.providers[provider.name] ?? {},
        explain: (error) => explained(error, request.model, project),
      });

      const answer = outcome.status === "done" && (outcome.value as ModelAnswer);
      if (answer && "parts" in answer) this.#cache?.put(request, answer);

      // A new run simply fails, and says why.
      const isRejected = outcome.status === "failed" && outcome.error.code === "auth";
      if (isRejected && isUnderway) this.#disable(provider, outcome.error.message);
      return outcome;
    } catch (error) {
      return failed("bad_request", messageOf(error));
    }
  }
}
