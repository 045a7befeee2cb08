import { onTestFinished } from "vitest";
import { type Embedded, type EmbeddingRequest, embeddingSubject } from "../../commands/embedding.ts";
import type { Outcome } from "../../commands/letter.ts";
import { splitModel } from "../../events/model.ts";
import { localBus } from "../../infra/bus/local.ts";
import { listedFacts } from "../../infra/models/prices.ts";
import { Models } from "../../services/models/models.ts";
import { unpack } from "../../services/models/vectors.ts";
import type { InnerOptions } from "../../services/system/base.ts";
import { closeServices, createServices } from "../../services/system/services.ts";
import { project } from "../support/folder.ts";
import { type Embed, scriptedModel } from "../support/scripted-model.ts";
import { VirtualClock } from "../support/virtual-clock.ts";

interface Options extends Pick<InnerOptions, "env" | "plugins"> {
  settings?: object;
  /** Without it, the real adapters are used. */
  embed?: Embed;
}

/** The providers of a real system, on a bus of their own and a clock that stands still. */
export async function embeddingStage({ settings = {}, embed, env = {}, plugins }: Options = {}) {
  const [clock, bus] = [new VirtualClock(), localBus()];
  const { embeddings, connectEmbedder } = scriptedModel(() => "", embed);

  const adapters = { clock, ...(embed && { connectEmbedder }) };
  const services = await createServices({ dir: project({ "troupe.yaml": settings }), env, plugins, adapters });
  onTestFinished(() => closeServices(services));

  const { kernel, share, log, decoder } = services;
  const record = kernel.record.bind(kernel);
  const models = new Models({ ...services, bus, hosted: share.providers, listedFacts, record });

  function ask(texts: string[], request: Partial<EmbeddingRequest> = {}, signal?: AbortSignal) {
    const { model = "script/e", purpose = "document" } = request;
    const subject = embeddingSubject(splitModel(model).provider);
    return bus.request<Outcome>(subject, { ...request, model, purpose, texts }, { signal });
  }

  async function eventsOf(stream: string) {
    const commits = await Promise.all((await log.read(stream, 0)).map((commit) => decoder.read(commit)));
    return commits.flatMap(({ events }) => events);
  }

  return {
    ask,
    clock,
    models,
    project: services.project,
    record,
    eventsOf,
    sent: () => embeddings.map(({ texts }) => texts),
  };
}

export function resultOf(outcome: Outcome) {
  if (outcome.status !== "done") throw new Error(JSON.stringify(outcome));

  const embedded = outcome.value as unknown as Embedded;
  return { ...embedded, vectors: unpack(embedded.vectors).map((vector) => [...vector]) };
}

/** Holds every batch that has the text "hold", until it is opened. */
export function gate(then: Embed = () => undefined) {
  const signals: AbortSignal[] = [];
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });

  const embed: Embed = async (batch, signal) => {
    signals.push(signal);
    if (batch.texts.includes("hold")) await opened;
    return then(batch, signal);
  };
  return { embed, open, signals };
}
