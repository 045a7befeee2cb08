import { z } from "zod";
import { rolesFor } from "../../../commands/access.ts";
import { Command } from "../../../commands/command.ts";
import { Envelope } from "../../../events/envelope.ts";
import type { Json, JsonObject } from "../../../events/json.ts";
import packageJson from "../../../package.json" with { type: "json" };
import { allowNewFields, jsonSchemaOf, replaceWith } from "../../contracts/json-schema.ts";
import { Delta } from "../../models/deltas.ts";
import { RunSummary } from "../../runs/summary.ts";
import { Reason } from "../http/failures.ts";
import type { Route } from "../route.ts";

type Commands = ReadonlyMap<string, z.ZodType>;

const SHARED: Record<string, z.ZodType> = { RunSummary, Event: Envelope, Delta, Reason };
const NAMES = new Map<z.core.$ZodType, string>(
  Object.entries({ ...SHARED, Command }).map(([name, schema]) => [schema, name]),
);

const FEED =
  "A frame with no `event` holds an Event, and a `delta` frame a Delta. `ready`, `alive` and `end` are empty.";
const FAILURES = "400 malformed, 401 no good token, 403 no such role, 404, 409 refused, 413, 429, or 503 try again.";

export function openApiOf(routes: readonly Route[], commands: Commands): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const each of routes) paths[each.path] = { ...paths[each.path], [each.method.toLowerCase()]: operationOf(each) };

  const shared = Object.entries(SHARED).map(([name, schema]) => [name, converted(schema, { name, isAnswer: true })]);

  return {
    openapi: "3.1.0",
    info: { title: "Troupe", version: packageJson.version, description: "Starts, steers and follows runs." },
    servers: [{ url: "/" }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { ...Object.fromEntries(shared), ...commandSchemas(commands) },
    },
  };
}

function operationOf({ name, path, summary, audience, query, body, answer, statuses = { 200: "Done." } }: Route): Json {
  const content: JsonObject =
    typeof answer === "string"
      ? { [answer]: { schema: { type: "string", ...(answer.endsWith("stream") && { description: FEED }) } } }
      : jsonOf(answer, true);

  const responses = Object.entries(statuses).map(([status, description]) => [
    status,
    status === "204" ? { description } : { description, content },
  ]);

  return {
    operationId: name,
    summary,
    ...(audience === "anyone" && { security: [{}, { token: [] }] }),
    ...(audience !== "anyone" && audience !== "scoped" && { description: `It needs the role ${audience}, unscoped.` }),
    parameters: [...placeholdersIn(path), ...(query ? parametersOf(query) : [])],
    ...(body && { requestBody: { required: true, content: jsonOf(body, false) } }),
    responses: { ...Object.fromEntries(responses), default: { description: FAILURES, content: jsonOf(Reason, true) } },
  };
}

function placeholdersIn(path: string): JsonObject[] {
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name);
  return names.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } }));
}

function parametersOf({ shape }: z.ZodObject): JsonObject[] {
  return Object.entries(shape).map(([name, field]) => {
    const { description, ...schema } = converted(field);
    return { name, in: "query", schema, ...(description !== undefined && { description }) };
  });
}

function commandSchemas(commands: Commands): JsonObject {
  const types = [...commands.keys()];

  const bodies = [...commands].map(([type, data]) => {
    const body = Command.extend({ type: z.literal(type), data: data.safeParse({}).success ? data.optional() : data });
    const description = `${data.description ?? ""} It needs the role ${rolesFor(type).join(" or ")}.`.trim();
    return [type, { ...converted(body, { name: type }), description }];
  });

  const mapping = Object.fromEntries(types.map((type) => [type, referenceTo(type).$ref]));
  const any = { oneOf: types.map(referenceTo), discriminator: { propertyName: "type", mapping } };
  return { Command: any, ...Object.fromEntries(bodies) };
}

function jsonOf(schema: z.ZodType, isAnswer: boolean): JsonObject {
  return { "application/json": { schema: converted(schema, { isAnswer }) } };
}

/** `name` is that of the component which it is. */
function converted(schema: z.ZodType, { name, isAnswer }: { name?: string; isAnswer?: boolean } = {}): JsonObject {
  const { $schema: _, ...json } = jsonSchemaOf(
    schema,
    (node, source) => {
      const other = NAMES.get(source);

      // A recursive schema refers to its own root, which here is not the document's.
      if (node.$ref?.startsWith("#") && !node.$ref.startsWith("#/components/")) {
        node.$ref = referenceTo(name ?? "").$ref + node.$ref.slice(1);
      }

      if (other && other !== name) replaceWith(node, referenceTo(other));
      else if (isAnswer) allowNewFields(node);
    },
    "draft-2020-12",
  );
  return json;
}

function referenceTo(name: string): { $ref: string } {
  return { $ref: `#/components/schemas/${name}` };
}
