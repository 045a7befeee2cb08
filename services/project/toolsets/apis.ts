import { isIP } from "node:net";
import { z } from "zod";
import { Duration } from "../../../events/duration.ts";
import { isObject, JsonObject } from "../../../events/json.ts";
import { Flag, lenient, Names, numeric, orInFull, sparse } from "../fields.ts";
import { terms } from "./terms.ts";

const KINDS = ["requests", "openapi", "graphql", "grpc", "web"] as const;
type Kind = (typeof KINDS)[number];

const OVER_HTTP: Kind[] = ["requests", "openapi", "graphql"];
/** The keys that only some kinds have any use for. */
const USED_BY: Record<string, Kind[]> = {
  url: [...OVER_HTTP, "grpc"],
  auth: [...OVER_HTTP, "grpc"],
  idempotencyKey: [...OVER_HTTP, "grpc"],
  headers: OVER_HTTP,
  query: OVER_HTTP,
  metadata: ["grpc"],
  slashes: ["requests", "openapi"],
  allow: ["requests", "openapi", "web"],
};

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] as const;
const HOST = /^(\*\.)?[\w.-]+(:\d{1,5})?$|^\[[\da-f:.]+\](:\d{1,5})?$/i;

const Text = z.string().min(1, "must not be empty");
const ToolName = z.string().regex(/^[\w-]{1,60}$/, "must be 1 to 60 letters, digits, - or _");
const HeaderName = z.string().regex(/^[\w.-]+$/, "must be the name of a header: letters, digits, - or _");

const Value = lenient<string, string | number | boolean>(
  z.string(),
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  { also: [{ type: "number" }, { type: "boolean" }] },
);

const Auth = z
  .strictObject({
    bearer: Text.optional().describe("A token."),
    basic: z
      .strictObject({ user: Value.describe("Who signs in."), password: Value.optional().describe("Default: none.") })
      .optional()
      .describe("A name and a password."),
  })
  .refine(({ bearer, basic }) => !bearer !== !basic, "must have either bearer or basic");

const Field = z.strictObject({
  description: z.string().optional().describe("What it is, for the model."),
  type: z.enum(["string", "integer", "number", "boolean", "array", "object"]).optional().describe("Default: string."),
  optional: Flag.optional().describe("Whether the model may leave it out."),
  in: z.enum(["query", "header", "body"]).optional().describe("Default: the body, or the query if there is none."),
  schema: JsonObject.optional().describe("More JSON Schema for it, such as enum or items."),
});

const Request = z
  .strictObject({
    method: lenient<(typeof METHODS)[number], string>(
      z.enum(METHODS),
      (value) => (typeof value === "string" ? value.toUpperCase() : value),
      { also: [{ enum: METHODS.map((method) => method.toLowerCase()) }] },
    )
      .optional()
      .describe("The default is GET."),
    path: z.string().regex(/^\//, "must start with /").optional().describe("After url. It may hold {placeholders}."),
    description: Text.describe("What it does, for the model."),
    input: z.record(z.string(), orInFull("description", Field)).optional().describe("Its fields, by name."),
    body: z.enum(["json", "form"]).optional().describe("The default is json."),
  })
  .superRefine(({ method = "GET", path = "", input = {} }, context) => {
    const flaw = (at: string[], message: string): void => context.addIssue({ code: "custom", path: at, message });

    for (const [name, field] of Object.entries(input)) {
      if (path.includes(`{${name}}`) && (field.optional || field.in)) {
        flaw(["input", name], 'it is in the path, so it cannot have "optional" or "in"');
      } else if (field.in === "body" && (method === "GET" || method === "HEAD")) {
        flaw(["input", name, "in"], `a ${method} has no body. Set "method"`);
      }
    }
  });

const Operation = z.strictObject({
  document: Text.describe("One query or mutation, with its fragments."),
  description: z.string().optional().describe("What it does, for the model."),
});

const Graphql = z
  .strictObject({
    query: Flag.optional().describe("Offers a tool that runs any query."),
    writes: Flag.optional().describe("Offers a tool that runs any mutation."),
    operations: z.record(ToolName, orInFull("document", Operation)).optional().describe("A tool for each."),
    schema: Text.optional().describe("A file of SDL, which gives the variables their enums and input types."),
  })
  .refine(
    ({ query, writes, operations = {} }) => query || writes || Object.keys(operations).length > 0,
    'must be true, or have "operations" or "query: true"',
  );

const Grpc = z.strictObject({
  proto: Text.describe("The .proto file."),
  imports: Names.optional().describe("More folders in which its imports are looked for."),
  tls: Flag.optional().describe("The default is true."),
  ca: Text.optional().describe("A PEM file of the authorities to trust, in place of the usual ones."),
  messages: numeric(z.int().min(1).max(10_000)).optional().describe("The most read from a stream. Default: 100."),
  listen: Duration.optional().describe("How long a stream is read. The default is 30s."),
});

const Web = z
  .strictObject({
    fetch: Flag.optional().describe("Offers a tool that gives a page as text."),
    characters: numeric(z.int().min(100).max(1_000_000)).optional().describe("In one result. Default: 20,000."),
  })
  .refine(({ fetch }) => fetch !== false, "must be true, or a mapping. To turn it off, remove the entry");

const Fields = z.strictObject({
  url: Text.optional().describe("Where requests go: a base address, or HOST:PORT for gRPC."),
  requests: z.record(ToolName, sparse(Request)).optional().describe("REST requests, a tool for each."),
  openapi: Text.optional().describe("The file or the address of an OpenAPI 3 document."),
  graphql: orInFull("query", Graphql).optional().describe("With true, a tool that runs any query."),
  grpc: orInFull("proto", Grpc).optional().describe("A .proto file."),
  web: orInFull("fetch", Web).optional().describe("With true, a tool that gives any public page as text."),
  auth: Auth.optional().describe("Credentials for the Authorization header."),
  headers: z.record(HeaderName, Value).optional().describe("Sent with every request."),
  query: z.record(z.string(), Value).optional().describe("Added to every address."),
  metadata: z.record(HeaderName, Value).optional().describe("Sent with every gRPC call."),
  idempotencyKey: HeaderName.optional().describe("The header that has a write's key. Default: Idempotency-Key."),
  slashes: Flag.optional().describe("Whether an argument in a path may hold a slash, which is sent as %2F."),
  allow: Names.optional().describe("Private hosts and ranges that a fetch or a redirect may reach."),
  ...terms,
});
type Fields = z.output<typeof Fields>;

export const ApiSettings = orInFull(
  "web",
  Fields.superRefine((fields, context) => {
    for (const [path, message] of flawsIn(fields)) context.addIssue({ code: "custom", path, message });
  }),
);
export type ApiSettings = z.output<typeof ApiSettings>;

function* flawsIn(fields: Fields): Generator<[path: (string | number)[], message: string]> {
  const [kind, another] = KINDS.filter((key) => fields[key] !== undefined);
  if (!kind) return yield [[], `must have one of ${KINDS.join(", ")}`];
  if (another) return yield [[another], `it cannot stand beside "${kind}". Give each an entry of its own`];

  for (const [key, kinds] of Object.entries(USED_BY)) {
    if (key in fields && !kinds.includes(kind))
      yield [[key], `it does not go with "${kind}", only ${kinds.join(", ")}`];
  }

  const flaw = kind !== "web" && flawOfUrl(fields);
  if (flaw) yield [["url"], flaw];

  if (isObject(fields.requests) && Object.keys(fields.requests).length === 0) yield [["requests"], "must not be empty"];

  for (const [index, entry] of (fields.allow ?? []).entries()) {
    if (!isHostOrRange(entry)) yield [["allow", index], "must be a host, HOST:PORT, or a range such as 10.0.0.0/8"];
  }
}

/** What holds a variable is checked when it is opened. */
const hasVariable = (text: string): boolean => text.includes("${");

function flawOfUrl({ url, openapi = "", grpc }: Fields): string | undefined {
  if (url === undefined) {
    return /^https?:/i.test(openapi) || hasVariable(openapi) ? undefined : "must be given, to say where requests go";
  }

  if (hasVariable(url)) return undefined;
  if (grpc) return HOST.test(url) ? undefined : "must be HOST:PORT, with no scheme or path";
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return "must be an http or https address";
  return /^[^/]*\/\/[^/]*@/.test(url) ? 'must hold no name or password. Use "auth" instead' : undefined;
}

function isHostOrRange(entry: string): boolean {
  const [address = "", bits = "0", ...more] = entry.split("/");
  if (!isIP(address)) return hasVariable(entry) || HOST.test(entry);

  return more.length === 0 && /^\d+$/.test(bits) && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}
