import { once } from "node:events";
import { parsed } from "../../../commands/validation.ts";
import { Duration } from "../../../events/duration.ts";
import { type GatewayOptions, openGateway } from "../../system/gateway.ts";
import { exposeDotenv, interruption } from "../process.ts";
import { EXIT, print, printJson } from "../terminal/output.ts";
import { announce, STOPPED_AT_ONCE } from "./host.ts";

type Options = Omit<GatewayOptions, "actors"> & { actors?: string[] | false; grace: string; json?: boolean };

export async function serve({ actors, json, ...options }: Options): Promise<number> {
  const grace = parsed(Duration, options.grace, "--grace");
  const stop = interruption(STOPPED_AT_ONCE);

  exposeDotenv();
  const share = actors === false ? { drives: "none" as const } : { actors };
  const { url, newToken, warnings, host, close } = await openGateway({ ...options, ...share, logLevel: "info" });

  const { logger, presence } = host.base;
  for (const warning of warnings) logger.warn({}, warning);
  announce(host, { actors: actors === false ? "none" : (actors ?? "all"), url });

  // In the fragment, which a browser sends to no server.
  const link = newToken ? `${url}/#token=${newToken}` : url;
  if (json) printJson({ host: presence.host, status: "ready", url, link, token: newToken });
  else print(`Troupe is serving at ${link}`);

  if (!stop.aborted) await once(stop, "abort");

  logger.info({ host: presence.host }, "draining");
  await close(grace);

  logger.info({ host: presence.host }, "stopped");
  return EXIT.done;
}
