import { z } from "zod";
import type { Sent } from "../../commands/command.ts";
import type { Receipt } from "../../commands/letter.ts";
import { isProblem, Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { listedFacts } from "../../infra/models/prices.ts";
import { Keyring } from "../access/keyring.ts";
import type { Analytics } from "../analytics/analytics.ts";
import { Guard } from "../breakers/guard.ts";
import { usersActors } from "../dispatch/catalogue.ts";
import { Dispatcher } from "../dispatch/dispatcher.ts";
import { Starts } from "../dispatch/starts.ts";
import type { Erasure } from "../erasure/erasure.ts";
import { Desk } from "../forks/desk.ts";
import { Decoder } from "../kernel/codec.ts";
import type { Trouble } from "../kernel/host.ts";
import { Kernel } from "../kernel/kernel.ts";
import type { Recorder } from "../models/books.ts";
import { Models } from "../models/models.ts";
import type { Project } from "../project/project.ts";
import { CORE, wakeIndexOf } from "../projections/core.ts";
import { Projector } from "../projections/projector.ts";
import { PromptRenderer } from "../prompts/renderer.ts";
import { trackRecordOf } from "../prompts/track-record.ts";
import { Histories } from "../regression/histories.ts";
import { Follower } from "../runs/follower.ts";
import { Lookout } from "../runs/lookout.ts";
import { Requests } from "../runs/requests.ts";
import { Runs } from "../runs/runs.ts";
import { declareSchedules } from "../schedules/declare.ts";
import { listingOn } from "../toolsets/listing.ts";
import { serveWebhook } from "../webhook/webhook.ts";
import { wireAnalytics } from "./analytics.ts";
import { type Base, closeBase, type InnerOptions, openBase } from "./base.ts";
import { checkBelonging } from "./belonging.ts";
import type { Core } from "./core.ts";
import { type Duties, takeDuties } from "./duties.ts";
import { wireErasure } from "./erasure.ts";
import { wireKnowledge } from "./knowledge.ts";
import { closeStores, openStores, type Stores } from "./stores.ts";
import { ToolHost } from "./tools.ts";

/** The service registry: every part of one system, made here and nowhere else. */
export interface Services extends Core {
  tools: ToolHost;
  histories: Histories;
  analytics: Analytics;
  erasure: Erasure;
  keyring: Keyring;
  /** Only on a host in a cluster. */
  duties?: Duties;
}

const Capacity = z.int().min(1).default(1000);

export async function createServices(options: InnerOptions): Promise<Services> {
  return servicesOn(await openBase({ ...options, opensLog: true }), options);
}

/** It closes the base if it fails. */
export async function servicesOn(base: Base, options: InnerOptions): Promise<Services> {
  const hostIn = base.drives === "all" ? base.cluster : undefined;
  let stores: Stores | undefined;
  let services: Services | undefined;

  try {
    const capacity = parsed(Capacity, options.capacity, "capacity");
    stores = await openStores(base, options);

    await checkBelonging(base, stores.log, options);

    services = await wire({ ...base, ...stores }, capacity);
    services.duties = hostIn && (await takeDuties(base, hostIn, services));

    if (base.drives === "all") keepUpWithFolder(services);
    return services;
  } catch (error) {
    if (services) await closeServices(services);
    else await Promise.all([closeBase(base), stores && closeStores(stores)]);
    throw error;
  }
}

/** Resolves once every unsafe call that was running has ended and is on disk. Safe ones get `grace` to end. */
export async function closeServices(services: Services, grace = 0): Promise<void> {
  const { kernel, duties, lookout, projector, indexer, analytics, erasure } = services;

  await Promise.all([duties?.drain(grace), kernel.close(grace)]);
  await Promise.all([services.reloader.close(), services.meter.close()]);
  services.patience.giveUp();
  await erasure.close();
  lookout.close();
  await Promise.all([duties?.close(), projector.close(), indexer.close(), analytics.close(), services.tools.close()]);

  await closeBase(services);
  await closeStores(services);
}

async function wire(given: Base & Stores, capacity: number): Promise<Services> {
  const { project, log, clock, bus, cluster, share, logger, meter, tracer } = given;
  const actors = new Map(project.actors.all.map((actor) => [actor.kind, actor]));
  const parts = { ...given, actors, decoder: new Decoder(log, (kind) => actors.get(kind)?.events) };

  const projector = new Projector({ ...parts, isKeeper: keeperOfViews(given) }, CORE);
  await projector.start();

  const record: Recorder = (letter) => kernel.record(letter);
  const models: Models = new Models({ ...parts, hosted: share.providers, listedFacts, record });
  const guard = new Guard({ ...parts, bus: meter.around(bus), record });
  const lookout = new Lookout(log, clock);
  const onTrouble = (trouble: Trouble): void => {
    // In a cluster the run waits for a host, and its summary says so.
    if (cluster && ("unserved" in trouble || isProblem(trouble.error, "unavailable"))) return;

    const error = "error" in trouble ? trouble.error : unserved(trouble.unserved, project, models);
    logger.warn({ stream: trouble.stream, error }, "a run cannot go on");
    if (error instanceof Problem && !cluster) lookout.fail(trouble.stream, error);
  };

  const kernel: Kernel = new Kernel({
    ...parts,
    bus: new Desk({ ...parts, bus: guard.bus }).bus,
    kinds: share.kinds,
    capacity,
    onTrouble,
    observe(append) {
      meter.observe(append);
      tracer?.observe(append, log.id);
    },
    wakeIndex: wakeIndexOf(projector),
  });
  const requests = new Requests(projector);
  const runs = new Runs({ ...parts, projector, requests, kernel });
  const follower = new Follower({ ...parts, kernel, runs, lookout });
  const { bases, indexer } = wireKnowledge({ ...parts, bus: meter.around(bus), projector, record });
  const prompts = new PromptRenderer(project, (agent) => trackRecordOf(agent, projector));
  const casting = { ...parts, models, bases, prompts, listing: listingOn(bus) };
  const starts = new Starts(casting);
  const histories = new Histories({ ...parts, projector });
  const fork = async (original: string, sent: Sent, from: string): Promise<Receipt> =>
    (await import("../forks/fork.ts")).forkOf(original, sent, from, casting);

  const tools = new ToolHost(given);
  requests.serve(bus);
  if (project.settings.webhook && share.kinds.size > 0) serveWebhook(project.settings.webhook, parts);
  const dispatcher = new Dispatcher({
    ...parts,
    kernel,
    guard,
    runs,
    requests,
    starts,
    models,
    bases,
    fork,
    isLocal: !cluster,
  });
  dispatcher.serve(share.kinds);

  const core: Core = { ...parts, projector, kernel, lookout, runs, follower, bases, indexer };
  const analytics = await wireAnalytics(core);

  given.reloader.onReload(async () => {
    for (const kind of actors.keys()) if (!project.actors.has(kind)) actors.delete(kind);
    for (const actor of usersActors(project)) actors.set(actor.kind, actor);

    dispatcher.serve(share.kinds);
    models.refresh();
    await Promise.all([meter.refresh(), analytics.refresh()]);
  });

  const erasure = await wireErasure({ ...core, analytics });
  return { ...core, tools, histories, analytics, erasure, keyring: new Keyring(core) };
}

function keepUpWithFolder(services: Services): void {
  const { share, reloader, project } = services;
  const declare = (): void => void (share.kinds.has("schedule") && declareSchedules(services));

  declare();
  reloader.onReload(declare);
  if (project.settings.isProject) reloader.watch();
}

function keeperOfViews({ cluster, views, drives }: Base & Stores): () => boolean {
  if (!cluster || !views.isShared) return () => true;
  return drives === "all" ? cluster.stand("views") : () => false;
}

/** Why nothing here serves a subject such as `tool:refund`. */
function unserved(subject: string, { tools }: Project, models: Models): Problem {
  const [family, ...rest] = subject.split(":");
  const name = rest.join(":");

  if (family === "provider") return models.whyNotServed(name);
  return family === "tool" ? tools.missing(name) : new Problem("invalid", `Nothing serves "${subject}".`);
}
