import { hostname } from "node:os";
import type { OpenExporter } from "../../infra/traces/port.ts";
import type { Scrub } from "../kernel/plain.ts";
import type { Logger } from "../logging/logger.ts";
import { Outbox } from "../traces/outbox.ts";
import type { TraceSettings } from "../traces/settings.ts";
import { Tracer } from "../traces/tracer.ts";
import type { World } from "./adapters.ts";

const openExporter: OpenExporter = async (...given) =>
  (await import("../../infra/traces/otlp.ts")).otlpExporter(...given);

export function tracerOf(
  { collector, hasContent }: TraceSettings,
  parts: World & { logger: Logger; scrub: Scrub },
): Tracer {
  const resource = { "service.instance.id": parts.presence.host, "host.name": hostname(), ...collector.resource };
  return new Tracer({ ...parts, hasContent, outbox: new Outbox({ ...collector, resource }, openExporter, parts) });
}
