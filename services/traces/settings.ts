// OpenTelemetry's standard variables. They are read here, since its SDK knows nothing of `.env`.
import { unescape as decoded } from "node:querystring";
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { type Collector, PROTOCOLS } from "../../infra/traces/port.ts";
import type { Environment } from "../project/settings/settings.ts";

export interface TraceSettings {
  collector: Collector;
  /** Prompts, replies, and what tools take and give. */
  hasContent: boolean;
}

const OTLP = "OTEL_EXPORTER_OTLP_";
const CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

/** Text makes a span large, and collectors take 4 MiB in a request by default. */
const BATCH = { plain: 512, withContent: 16 };

const HEADER_NAME = /^[\w.-]+$/;
const HEADER_VALUE = /^[ -~]*$/;

const Address = z
  .url({ protocol: /^https?$/, error: "must be an http or https address" })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), `must hold no name or password. Set ${OTLP}HEADERS instead`);
const Protocol = z.enum(PROTOCOLS).default("http/protobuf");
const Compression = z.enum(["gzip", "none"]).default("none");
const Count = z.coerce.number().int().min(1).max(1_000_000);
const Ratio = z.coerce.number().min(0).max(1).default(1);

/** A run has no parent outside Troupe, so a sampler that follows its parent is the same as the plain one. */
const SAMPLERS = ["always_on", "always_off", "traceidratio"].flatMap((name) => [name, `parentbased_${name}`]);
const Sampler = z.enum(SAMPLERS).default("always_on");

/** Nothing unless the user has named a collector. */
export function traceSettingsIn(env: Environment): TraceSettings | undefined {
  const exporters = (env.OTEL_TRACES_EXPORTER || "otlp").split(",").map((name) => name.trim());
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || !exporters.includes("otlp");
  if (isOff || !env[variableFor("ENDPOINT", env)]) return undefined;

  const read = <Value>(name: string, schema: z.ZodType<Value>): Value => parsed(schema, env[name] || undefined, name);
  const protocol = read(variableFor("PROTOCOL", env), Protocol);
  const hasContent = ["true", "span_only", "span_and_event"].includes(env[CONTENT]?.toLowerCase() ?? "");

  const sampler = read("OTEL_TRACES_SAMPLER", Sampler);
  const isAll = sampler.endsWith("always_on");

  const collector = {
    protocol,
    url: urlIn(env, protocol),
    headers: headersIn(env),
    isCompressed: read(variableFor("COMPRESSION", env), Compression) === "gzip",
    timeout: read(variableFor("TIMEOUT", env), Count.default(10_000)),
    delay: read("OTEL_BSP_SCHEDULE_DELAY", Count.default(1000)),
    room: read("OTEL_BSP_MAX_QUEUE_SIZE", Count.default(hasContent ? 2048 : 8192)),
    batch: read("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", Count.default(hasContent ? BATCH.withContent : BATCH.plain)),
    ratio: sampler.endsWith("ratio") ? read("OTEL_TRACES_SAMPLER_ARG", Ratio) : Number(isAll),
    resource: {
      "service.name": "troupe",
      ...Object.fromEntries(pairsIn(env.OTEL_RESOURCE_ATTRIBUTES)),
      ...(env.OTEL_SERVICE_NAME && { "service.name": env.OTEL_SERVICE_NAME }),
    },
  };
  return { collector, hasContent };
}

/** What a variable of headers gives away: each value, and the token in one such as `Bearer TOKEN`. */
export function secretsInHeaders(list: string): string[] {
  return pairsIn(list).flatMap(([name, value]) => (value ? [value, value.split(" ").at(-1) ?? ""] : name));
}

/** The variable for traces alone comes before the one for every signal. */
function variableFor(setting: string, env: Environment): string {
  return env[`${OTLP}TRACES_${setting}`] ? `${OTLP}TRACES_${setting}` : OTLP + setting;
}

function urlIn(env: Environment, protocol: Collector["protocol"]): string {
  const name = variableFor("ENDPOINT", env);
  const url = parsed(Address, env[name], name);
  if (protocol === "grpc" || name !== `${OTLP}ENDPOINT`) return url;

  const full = new URL(url);
  full.pathname = `${full.pathname.replace(/\/$/, "")}/v1/traces`;
  return full.href;
}

function headersIn(env: Environment): Record<string, string> {
  const name = variableFor("HEADERS", env);
  const pairs = pairsIn(env[name]);

  // The message must not quote it.
  if (!pairs.every(([header, value]) => HEADER_NAME.test(header) && value && HEADER_VALUE.test(value))) {
    throw new Problem("invalid", `${name} must be NAME=VALUE pairs in ASCII, with commas between them.`);
  }
  return Object.fromEntries(pairs);
}

function pairsIn(list = ""): [name: string, value: string][] {
  const items = list.split(",").filter((item) => item.trim());

  return items.map((item) => {
    const [name = "", ...value] = item.split("=");
    return [decoded(name.trim()), decoded(value.join("=").trim())];
  });
}
