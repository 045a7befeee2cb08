// Requests that the settings spell out.
import { Problem } from "../../../commands/problem.ts";
import type { JsonObject } from "../../../events/json.ts";
import { HttpService, type ServiceConfig } from "../http/service.ts";
import type { Toolset } from "../port.ts";
import { memberOf } from "./member.ts";
import { FORM, isRead, type Operation, type Parameter, placeholdersIn } from "./operation.ts";

interface Field {
  description?: string;
  type?: string;
  optional?: boolean;
  in?: Parameter["in"];
  schema?: JsonObject;
}

interface Described {
  method?: string;
  path?: string;
  description: string;
  input?: Record<string, Field>;
  body?: "json" | "form";
}

export function requestsToolset(config: ServiceConfig & { requests: Record<string, Described> }): Toolset {
  const service = new HttpService(config);
  const operations = Object.entries(config.requests).map(([name, request]) => operationOf(name, request));

  for (const { name, parameters } of operations) {
    const taken = parameters.find((parameter) => service.reserves(parameter.in, parameter.name));
    if (taken) {
      throw new Problem(
        "invalid",
        `in "${name}", the ${taken.in} "${taken.name}" is not for a model to set. Remove that field`,
      );
    }
  }

  return service.offering(operations.map((operation) => memberOf(operation, service)));
}

function operationOf(name: string, { method = "GET", path = "", description, input, body }: Described): Operation {
  const inPath = placeholdersIn(path);
  const usualPlace = isRead(method) || (method === "DELETE" && !body) ? "query" : "body";
  const fields: Record<string, Field> = { ...Object.fromEntries(inPath.map((field) => [field, {}])), ...input };

  const parameters = Object.entries(fields).map(([field, given]): Parameter => {
    const place = inPath.includes(field) ? "path" : (given.in ?? usualPlace);
    return { field, name: field, in: place, schema: schemaOf(given, place), isRequired: !given.optional };
  });

  return { name, description, method, path, parameters, mediaType: body === "form" ? FORM : "application/json" };
}

function schemaOf({ type, description, schema }: Field, place: Parameter["in"]): JsonObject {
  return {
    // An id is as often given as a number.
    ...(place === "path" && !type ? { anyOf: [{ type: "string" }, { type: "integer" }] } : { type: type ?? "string" }),
    ...(type === "array" && { items: {} }),
    ...(description && { description }),
    ...schema,
  };
}
