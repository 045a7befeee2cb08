// What every process has, whether or not it opens the log: the folder, and a bus.
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import type { Rank } from "../../commands/ranks.ts";
import { parsed } from "../../commands/validation.ts";
import { Courier } from "../cluster/courier.ts";
import type { Scrub } from "../kernel/plain.ts";
import { createLogger, LOG_FORMATS, LOG_LEVELS, type Logger } from "../logging/logger.ts";
import { Meter } from "../metrics/meter.ts";
import { stampsOf } from "../project/folder/stamps.ts";
import type { Project } from "../project/project.ts";
import { scrubber } from "../text/secrets.ts";
import { traceSettingsIn } from "../traces/settings.ts";
import type { Tracer } from "../traces/tracer.ts";
import { type AdapterOptions, openWorld, type World } from "./adapters.ts";
import { loadProject, type ProjectOptions } from "./project.ts";
import { Reloader } from "./reloader.ts";
import { checkBusFiles, secretsIn, withoutDotenv } from "./secrets.ts";
import { adoptShare, EVERYTHING, rankFor, type Share, shareOf } from "./share.ts";
import { tracerOf } from "./traces.ts";

export interface TroupeOptions extends ProjectOptions {
  /**
   * Which runs this process does the work of: its `own`, which it starts, resumes or answers; `all` that no
   * live process is driving, as a server would; or `none`, so that it only reads and sends commands. In a
   * cluster, `own` leaves the work to the hosts.
   */
  drives?: "own" | "all" | "none";
  /** Makes this process a host in its cluster, of these parts alone. They are named as for `troupe host`. */
  actors?: string[];
  /** How many actors may have calls in flight in this process at once. */
  capacity?: number;
  /** The name that commands from this process are recorded under. */
  sender?: string;
}

/** What the command line and the tests need beyond the public options. */
export interface InnerOptions extends TroupeOptions, AdapterOptions {
  /** For reading the log, which should run none of the folder's code. */
  skipsDefinitions?: boolean;
  /** Unless TROUPE_LOG says otherwise. */
  logLevel?: "info" | "silent";
  logCopy?: { write(line: string): void };
  resetsBus?: boolean;
  /** Whatever its share is. */
  opensLog?: boolean;
}

export interface Base extends World {
  project: Project;
  logger: Logger;
  scrub: Scrub;
  drives: NonNullable<TroupeOptions["drives"]>;
  share: Share;
  rank: Rank;
  reloader: Reloader;
  meter: Meter;
  /** Only where a collector is named. */
  tracer?: Tracer;
  /** Only in a cluster. */
  courier: Courier | undefined;
}

const LogLevel = z.enum(LOG_LEVELS);
const LogFormat = z.enum(LOG_FORMATS).optional();

export async function openBase(options: InnerOptions): Promise<Base> {
  const stamps = options.skipsDefinitions ? new Map() : stampsOf(options.dir ?? ".");
  const project = await loadProject(options);
  const { dir, settings } = project;
  const role = roleOf(options, project);

  if (options.resetsBus && !(settings.env.TROUPE_BUS && role.share.kinds.size > 0)) {
    throw new Problem("invalid", "--reset-bus needs TROUPE_BUS, and a host of more than tools, which opens the log.");
  }

  if (role.share.tools.size > 0) checkBusFiles(dir, settings);

  const secrets = new Set(secretsIn(project));
  let hide = scrubber([...secrets]);
  const scrub: Scrub = (text) => hide(text);

  const level = parsed(LogLevel, settings.env.TROUPE_LOG || (options.logLevel ?? "silent"), "TROUPE_LOG");
  const format = parsed(LogFormat, settings.env.TROUPE_LOG_FORMAT || undefined, "TROUPE_LOG_FORMAT");
  const logger = await createLogger({ level, format, scrub, copy: options.logCopy });
  const tracing = options.isIsolated ? undefined : traceSettingsIn(settings.env);

  const rank = options.opensLog ? "host" : rankFor(role.share);
  const world = await openWorld(dir, settings, { logger, scrub, rank, plugins: project.adapters.all }, options);
  const { cluster, clock } = world;
  const tracer = tracing && tracerOf(tracing, { ...world, logger, scrub });

  // What `.env` has put into the environment must not hide what it holds later.
  const env = withoutDotenv(options.env ?? process.env, settings);

  async function load(changed: string[]): Promise<Project> {
    const next = await loadProject({ ...options, dir, env, changed, inForce: project.settings });

    // It throws if this process was told to host something that has gone.
    roleOf(options, next);
    for (const secret of secretsIn(next)) secrets.add(secret);
    hide = scrubber([...secrets]);
    return next;
  }

  const reloader = new Reloader(stamps, { project, clock, logger, load });
  reloader.onReload(() => adoptShare(role.share, roleOf(options, project).share));

  return {
    reloader,
    ...world,
    ...role,
    rank,
    bus: tracer?.around(world.bus) ?? world.bus,
    tracer,
    project,
    logger,
    scrub,
    meter: new Meter({ project, clock, logger, scrub }),
    courier: cluster && new Courier({ ...world, cluster, project, scrub }),
  };
}

export async function closeBase({ presence, cluster, reloader, tracer }: Base): Promise<void> {
  await reloader.close();
  presence.close();
  await Promise.all([cluster?.close(), tracer?.close()]);
}

function roleOf({ actors, drives = "own" }: InnerOptions, project: Project): Pick<Base, "drives" | "share"> {
  const isInCluster = Boolean(project.settings.env.TROUPE_BUS);

  if (actors && !isInCluster) {
    throw new Problem("invalid", "Hosting a share of the actors needs a bus, to reach the rest. Set TROUPE_BUS.");
  }
  if (actors?.length === 0) throw new Problem("invalid", `Name something to host: ${EVERYTHING.join(", ")}.`);

  if (actors) return { drives: "all", share: shareOf(actors, project) };
  if (isInCluster && drives !== "all") return { drives: "none", share: shareOf([], project) };
  return { drives, share: shareOf(EVERYTHING, project) };
}
