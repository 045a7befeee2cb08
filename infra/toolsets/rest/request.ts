// Puts a model's arguments into a request, where each stays text.
import { Problem } from "../../../commands/problem.ts";
import { asText, isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { pairOf, percentDecoded } from "../http/client.ts";
import { checkHeader } from "../http/headers.ts";
import type { HttpService, Outgoing } from "../http/service.ts";
import { FORM, type Operation, type Parameter, PLACEHOLDER } from "./operation.ts";

type Argument = Parameter & { value: Json };

export function requestOf(operation: Operation, input: JsonObject, service: HttpService): Outgoing {
  const { method, mediaType, parameters } = operation;
  const given = parameters
    .filter(({ field }) => Object.hasOwn(input, field))
    .map((parameter): Argument => ({ ...parameter, value: input[parameter.field] ?? null }));

  const body = bodyOf(operation, given);
  const headers = within("header", given).map(({ name, value }) => [
    name.toLowerCase(),
    checkHeader(name, flat(value)),
  ]);

  return {
    method,
    url: addressOf(operation.path, given, service),
    headers: { ...Object.fromEntries(headers), ...(body !== undefined && { "content-type": mediaType }) },
    body,
  };
}

/** Whether a server might take a path to go up or stay put, however many times it decodes it. */
export function hasDotSegment(path: string): boolean {
  return /(^|[/\\])\s*\.{1,2}\s*($|[/\\;?#\0])/.test(percentDecoded(path));
}

function addressOf(template: string, given: Argument[], { base, slashes }: HttpService): URL {
  const values = new Map(within("path", given).map(({ name, value }) => [name, flat(value).toWellFormed()]));
  const [, path = "", query = ""] = /^([^?#]*)\??([^#]*)/.exec(template) ?? [];

  const filled = path.replace(PLACEHOLDER, (_, name: string) => segmentOf(name, values.get(name), slashes));
  if (hasDotSegment(filled)) throw unsent('an argument in the path must not be "." or "..", however it is spelt');

  const fixed = query.replace(PLACEHOLDER, (_, name: string) => encodeURIComponent(values.get(name) ?? ""));

  // Each part is set by itself, so that none can be read as a host.
  const url = new URL(base);
  if (filled) url.pathname = base.pathname.replace(/\/$/, "") + filled;
  url.search = [fixed, ...within("query", given).flatMap(queryPairsOf)].filter(Boolean).join("&");
  return url;
}

function segmentOf(name: string, value: string | undefined, slashes: boolean): string {
  if (!value) throw unsent(`"${name}" is part of the path, so it must not be empty`);
  if (value.length > 2000) throw unsent(`"${name}" is over the limit of 2,000 characters`);

  // Some servers decode %2F before they choose a route.
  if (!slashes && /[/\\]/.test(percentDecoded(value))) {
    throw unsent(`"${name}" is one part of the path, so it must hold no slash, unless the API has "slashes: true"`);
  }

  return encodeURIComponent(value);
}

function queryPairsOf({ name, value, separator, isSpread }: Argument): string[] {
  if (separator === undefined) return isSpread && isObject(value) ? formPairsOf(value) : pairsOf(name, value);
  return [pairOf(name, flat(value, separator))];
}

function bodyOf({ parameters, mediaType }: Operation, given: Argument[]): string | undefined {
  const fields = given.filter((argument) => argument.in === "body").map(({ name, value }) => [name, value]);
  const hasFields = parameters.some((parameter) => parameter.in === "body");

  const body: Json | undefined = hasFields ? Object.fromEntries(fields) : within("whole", given)[0]?.value;
  if (body === undefined) return undefined;
  if (mediaType !== FORM) return JSON.stringify(body);

  if (!isObject(body)) throw unsent("the body is a form, so it must be an object");
  return formPairsOf(body).join("&");
}

function formPairsOf(object: JsonObject): string[] {
  return Object.entries(object).flatMap(([name, value]) => pairsOf(name, value));
}

/** A list repeats its name, and what is nested goes in brackets, as most servers read it. */
function pairsOf(name: string, value: Json): string[] {
  if (value === null) return [];
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => pairsOf(`${name}[${key}]`, item));
  if (!Array.isArray(value)) return [pairOf(name, String(value))];

  return value.flatMap((item, index) => pairsOf(typeof item === "object" ? `${name}[${index}]` : name, item));
}

function flat(value: Json, separator = ","): string {
  const items = isObject(value) ? Object.entries(value).flat() : [value].flat();
  return items.map(asText).join(separator);
}

function within(place: Parameter["in"], given: Argument[]): Argument[] {
  return given.filter((argument) => argument.in === place && argument.value !== null);
}

function unsent(cause: string): Problem {
  return new Problem("invalid", `Nothing was sent: ${cause}.`);
}
