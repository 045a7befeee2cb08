// Nothing here is registered globally, so a program that embeds Troupe keeps its own OpenTelemetry as it is.
import { type Context, ROOT_CONTEXT, SpanKind, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import type { Collector, OpenExporter, Span } from "./port.ts";

const KINDS = { internal: SpanKind.INTERNAL, client: SpanKind.CLIENT };

export const otlpExporter: OpenExporter = async (collector, onResult) => {
  const processor = new BatchSpanProcessor({
    exporter: reporting(await transportTo(collector), onResult),
    scheduledDelayMillis: collector.delay,
    maxQueueSize: collector.room,
    maxExportBatchSize: collector.batch,
  });

  // The SDK takes ids only from a generator, which it asks as a span starts.
  let next = { traceId: "", spanId: "" };

  const provider = new TracerProvider({
    resource: defaultResource().merge(resourceFromAttributes(collector.resource)),
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    sampler: new TraceIdRatioBasedSampler(collector.ratio),
    spanProcessors: [processor],
  });
  const tracer = provider.getTracer("troupe");

  return {
    send(span) {
      const { name, kind, startedAt, endedAt, attributes, failure } = span;
      next = span;

      const made = tracer.startSpan(
        name,
        { kind: KINDS[kind], startTime: new Date(startedAt), attributes },
        under(span),
      );
      if (failure) made.setStatus({ code: SpanStatusCode.ERROR, ...failure });
      made.end(new Date(endedAt));
    },

    // A failure has been reported already.
    close: () => provider.shutdown().catch(() => {}),
  };
};

function under({ traceId, parentId }: Span): Context {
  if (parentId === undefined) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId: parentId, traceFlags: TraceFlags.SAMPLED });
}

async function transportTo(collector: Collector): Promise<SpanExporter> {
  const { url, protocol, headers, isCompressed, timeout, room, batch } = collector;

  const options = {
    url,
    timeoutMillis: timeout,
    // Its type is an enum of a package that the exporters do not pass on.
    compression: (isCompressed ? "gzip" : "none") as never,
    // A close sends the whole queue at once.
    concurrencyLimit: Math.ceil(room / batch) + 1,
  };

  if (protocol === "grpc") {
    const { Metadata } = await import("@grpc/grpc-js");
    const { OTLPTraceExporter } = await import("@opentelemetry/exporter-trace-otlp-grpc");
    const metadata = new Metadata();

    for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
    return new OTLPTraceExporter({ ...options, metadata });
  }

  const { OTLPTraceExporter } = await (protocol === "http/json"
    ? import("@opentelemetry/exporter-trace-otlp-http")
    : import("@opentelemetry/exporter-trace-otlp-proto"));
  return new OTLPTraceExporter({ ...options, headers });
}

/** The SDK tells only its global logger of a failure. */
function reporting(transport: SpanExporter, onResult: (error?: Error) => void): SpanExporter {
  return {
    export: (spans, done) =>
      transport.export(spans, (result) => {
        onResult(result.code === 0 ? undefined : (result.error ?? new Error("The collector did not take them.")));
        done(result);
      }),
    shutdown: () => transport.shutdown(),
  };
}
