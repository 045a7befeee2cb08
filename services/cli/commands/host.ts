import { once } from "node:events";
import { parsed } from "../../../commands/validation.ts";
import { Duration } from "../../../events/duration.ts";
import { serveHealth } from "../../cluster/health.ts";
import { type Host, openHost } from "../../system/host.ts";
import { exposeDotenv, interruption } from "../process.ts";
import { sendStraysTo } from "../strays.ts";
import { EXIT, printJson } from "../terminal/output.ts";

interface Options {
  actors?: string[];
  capacity?: number;
  port?: number;
  bind: string;
  grace: string;
  resetBus?: boolean;
  json?: boolean;
}

export async function host({ actors, capacity, port, bind, resetBus, json, ...options }: Options): Promise<number> {
  const grace = parsed(Duration, options.grace, "--grace");
  const stop = interruption("Stopped without waiting. Calls that cannot be repeated may be left unknown.");
  let running: Host | undefined;

  async function troubles(): Promise<string[]> {
    if (stop.aborted) return ["It is draining."];
    return running ? running.troubles() : ["It is starting."];
  }

  // The port comes first: a host that had taken work could not simply exit over it.
  if (port !== undefined) await serveHealth({ port, host: bind }, troubles);

  exposeDotenv();
  running = await openHost({ actors, capacity, resetsBus: resetBus, logLevel: "info" });

  const { logger, presence, project } = running.base;
  sendStraysTo((error, place) => logger.warn({ place, error }, "a plugin did not catch an error"));

  for (const warning of project.warnings) logger.warn({}, warning);
  if (!project.settings.isProject)
    logger.warn({ dir: project.dir }, "there is no troupe.yaml here, so no definitions were read");
  logger.info({ host: presence.host, actors: actors ?? "all", port }, "hosting");
  if (json) printJson({ host: presence.host, status: "ready" });

  // Without a bus or a port, nothing else keeps an idle process alive.
  const keepAlive = setInterval(() => {}, 60_000);
  if (!stop.aborted) await once(stop, "abort");

  logger.info({ host: presence.host }, "draining");
  await running.drain(grace);
  clearInterval(keepAlive);

  logger.info({ host: presence.host }, "stopped");
  return EXIT.done;
}
