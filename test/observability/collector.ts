// An OTLP receiver on loopback. It reads protobuf by the published field numbers, and not with the exporter's code.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import protobuf from "protobufjs";
import { onTestFinished } from "vitest";

const Request = protobuf
  .parse(`
    syntax = "proto3";
    message Request { repeated ResourceSpans resource_spans = 1; }
    message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
    message Resource { repeated KeyValue attributes = 1; }
    message ScopeSpans { repeated Span spans = 2; }
    message Span {
      bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; int32 kind = 6;
      fixed64 start_time_unix_nano = 7; fixed64 end_time_unix_nano = 8; repeated KeyValue attributes = 9;
      Status status = 15;
    }
    message Status { string message = 2; int32 code = 3; }
    message KeyValue { string key = 1; AnyValue value = 2; }
    message ArrayValue { repeated AnyValue values = 1; }
    message AnyValue {
      oneof value {
        string string_value = 1; bool bool_value = 2; int64 int_value = 3; double double_value = 4;
        ArrayValue array_value = 5;
      }
    }`)
  .root.lookupType("Request");

const decode = (bytes: Buffer) => Request.toObject(Request.decode(bytes), { longs: String });
const hex = (id?: string | Buffer) => (id?.length ? id.toString("hex") : undefined);
const milliseconds = (nanoseconds: string) => Number(BigInt(nanoseconds) / 1_000_000n);

const plain = ({ arrayValue, intValue, ...rest }) =>
  arrayValue ? arrayValue.values.map(plain) : intValue === undefined ? Object.values(rest)[0] : Number(intValue);
const record = (pairs = []) => Object.fromEntries(pairs.map(({ key, value }) => [key, plain(value)]));

function spansIn({ resourceSpans }) {
  return resourceSpans.flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap(({ spans }) => spans)
      .map((span) => ({
        name: span.name,
        kind: span.kind,
        trace: hex(span.traceId),
        id: hex(span.spanId),
        parent: hex(span.parentSpanId),
        start: milliseconds(span.startTimeUnixNano),
        end: milliseconds(span.endTimeUnixNano),
        status: span.status,
        attributes: record(span.attributes),
        resource: record(resource.attributes),
      })),
  );
}

/** With `status: 0`, it takes requests and never answers. */
export async function startCollector({ status = 200 } = {}) {
  const [spans, requests] = [[], []];

  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const raw = await buffer(request);
    const body = headers["content-encoding"] === "gzip" ? gunzipSync(raw) : raw;

    requests.push({ url, headers });
    spans.push(...spansIn(headers["content-type"] === "application/json" ? JSON.parse(body) : decode(body)));
    if (status) response.writeHead(status).end();
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const url = `http://127.0.0.1:${server.address().port}`;
  return { spans, requests, url, env: { OTEL_EXPORTER_OTLP_ENDPOINT: url } };
}

export async function startGrpcCollector() {
  const [spans, requests, server] = [[], [], new Server()];
  const path = "/opentelemetry.proto.collector.trace.v1.TraceService/Export";

  const take = ({ request, metadata }, reply) => {
    requests.push({ headers: metadata.getMap() });
    spans.push(...spansIn(request));
    reply(null, {});
  };
  server.register(path, take, () => Buffer.alloc(0), decode, "unary");
  onTestFinished(() => server.forceShutdown());

  const port = await new Promise((resolve) =>
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (_, bound) => resolve(bound)),
  );
  return { spans, requests, env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}` } };
}

/** Each span as the path of names from its root, sorted. One whose parent is missing begins with "?". */
export function pathsOf(spans) {
  const pathOf = (span) => {
    if (!span) return "?";
    return span.parent ? `${pathOf(spans.find(({ id }) => id === span.parent))} > ${span.name}` : span.name;
  };
  return spans.map(pathOf).sort();
}

export const distinct = (spans, pick) => new Set(spans.map(pick)).size;
