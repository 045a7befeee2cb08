import { once } from "node:events";
import { parsed } from "../../../commands/validation.ts";
import { Duration } from "../../../events/duration.ts";
import { serveHealth } from "../../cluster/health.ts";
import { type Host, openHost } from "../../system/host.ts";
import { exposeDotenv, interruption } from "../process.ts";
import { sendStraysTo } from "../strays.ts";
import { EXIT, printJson } from "../terminal/output.ts";

export const STOPPED_AT_ONCE = "Stopped without waiting. Calls that cannot be repeated may be left unknown.";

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
  const stop = interruption(STOPPED_AT_ONCE);
  let running: Host | undefined;

  async function troubles(): Promise<string[]> {
    if (stop.aborted) return ["It is draining."];
    return running ? running.troubles() : ["It is starting."];
  }

  // The port comes first: a host that had taken work could not simply exit over it.
  if (port !== undefined)
    await serveHealth({ port, host: bind }, { troubles, metrics: async () => running?.metrics() });

  exposeDotenv();
  running = await openHost({ actors, capacity, resetsBus: resetBus, logLevel: "info" });

  const { logger, presence } = running.base;
  announce(running, { actors: actors ?? "all", port });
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

export function announce({ base: { logger, presence, project } }: Host, facts: object): void {
  const { warnings, settings, dir } = project;

  sendStraysTo((error, place) => logger.warn({ place, error }, "a plugin did not catch an error"));

  for (const warning of warnings) logger.warn({}, warning);
  if (!settings.isProject) logger.warn({ dir }, "there is no troupe.yaml here, so no definitions were read");
  logger.info({ host: presence.host, ...facts }, "hosting");
}
