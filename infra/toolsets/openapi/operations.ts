// Reads the operations of a document. One that cannot be supported is left out, with its reason.
import { messageOf } from "../../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import type { HttpService } from "../http/service.ts";
import { FORM, isRead, type Operation, type Parameter, placeholdersIn } from "../rest/operation.ts";
import { hasDotSegment } from "../rest/request.ts";
import { followed, Schemas } from "./schemas.ts";

const METHODS = ["get", "head", "options", "post", "put", "patch", "delete"];
const MOST_OPERATIONS = 10_000;
const MOST_PARAMETERS = 500;
const LONGEST_NAME = 72;
const SEPARATORS: Record<string, string> = { form: ",", spaceDelimited: " ", pipeDelimited: "|" };
const JSON_TYPE = /^application\/([\w.-]+\+)?json$/;

interface Entry {
  path: string;
  method: string;
  item: JsonObject;
  operation: JsonObject;
}

interface Reading {
  document: JsonObject;
  schemas: Schemas;
  service: HttpService;
}

export function operationsOf(
  document: JsonObject,
  service: HttpService,
): { operations: Operation[]; skipped: string[] } {
  const reading = { document, service, schemas: new Schemas(document) };
  const operations = new Map<string, Operation>();
  const skipped: string[] = [];

  function attempt(what: string, read: () => void): void {
    try {
      read();
    } catch (error) {
      skipped.push(`${what} (${messageOf(error)})`.replace(/\p{Cc}/gu, " ").slice(0, 300));
    }
  }

  function add(entry: Entry): void {
    if (operations.size >= MOST_OPERATIONS) throw new Error("it is past the limit of 10,000 operations");

    const name = unused(nameOf(entry), operations);
    operations.set(name, operationOf(name, entry, reading));
  }

  for (const [path, item] of Object.entries(objectOf(document.paths))) {
    if (path.startsWith("x-")) continue;

    attempt(path, () => {
      for (const entry of entriesOf(path, followed(item, document))) attempt(nameOf(entry), () => add(entry));
    });
  }

  return { operations: [...operations.values()], skipped };
}

/** The address of its first server, with the defaults of its variables. */
export function serverOf({ servers }: JsonObject): string | undefined {
  const { url, variables } = objectOf(listOf(servers)[0]);
  const valueFor = (_: string, name: string): string => String(objectOf(objectOf(variables)[name]).default);

  return typeof url === "string" ? url.replace(/\{(\w+)\}/g, valueFor) : undefined;
}

function entriesOf(path: string, item: JsonObject): Entry[] {
  return METHODS.flatMap((method) => {
    const operation = item[method];
    return isObject(operation) ? [{ path, method: method.toUpperCase(), item, operation }] : [];
  });
}

function nameOf({ method, path, operation: { operationId } }: Entry): string {
  const words = (text: string): string =>
    text
      .slice(0, 200)
      .replace(/[^\w.-]+/g, "_")
      .replace(/^_+|_+$/g, "");
  return (words(textOf(operationId)) || words(`${method.toLowerCase()} ${path}`)).slice(0, LONGEST_NAME);
}

function unused(name: string, taken: { has(name: string): boolean }): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  return free;
}

function operationOf(name: string, entry: Entry, reading: Reading): Operation {
  const { path, method, item, operation } = entry;
  if (!path.startsWith("/") || /[\\\p{Cc}]/u.test(path) || hasDotSegment(path))
    throw new Error("its path would leave the API");

  const server = serverOf(operation) ?? serverOf(item);
  if (server !== undefined && server !== serverOf(reading.document)) throw new Error("it has a server of its own");

  const body = isRead(method) ? undefined : bodyOf(operation, reading);
  const parameters = withOwnFields([...(body ? [body.parameter] : []), ...parametersOf(entry, reading)]);
  const words = new Set(
    [operation.summary, operation.description].map((text) => textOf(text).slice(0, 4000)).filter(Boolean),
  );

  return {
    name,
    description: [...words].join("\n\n") || `${method} ${path}`,
    method,
    path,
    parameters,
    mediaType: body?.mediaType ?? "application/json",
    definitions: reading.schemas.definitionsFor(parameters.map(({ schema }) => schema)),
  };
}

/** A name may be used in the path and again in the query. */
function withOwnFields(parameters: Parameter[]): Parameter[] {
  const fields = new Set<string>();

  return parameters.map((parameter) => {
    const field = unused(parameter.field, fields);
    fields.add(field);
    return { ...parameter, field };
  });
}

function parametersOf({ path, item, operation }: Entry, reading: Reading): Parameter[] {
  const listed = [item.parameters, operation.parameters].map(listOf);
  if (listed.some(({ length }) => length > MOST_PARAMETERS)) throw new Error("it has more than 500 parameters");

  const inPath = placeholdersIn(path);
  const implied = inPath.map((name): JsonObject => ({ name, in: "path", schema: { type: "string" } }));
  const declared = listed.flat().map((each) => followed(each, reading.document));

  // The later replaces the earlier.
  const distinct = new Map([...implied, ...declared].map((each) => [`${each.in} ${each.name}`, each]));

  return [...distinct.values()]
    .filter((each) => each.in !== "path" || inPath.includes(textOf(each.name)))
    .filter((each) => !reading.service.reserves(textOf(each.in), textOf(each.name)))
    .flatMap((each) => parameterOf(each, reading.schemas) ?? []);
}

/** Undefined if it cannot be sent, and is not needed. */
function parameterOf(parameter: JsonObject, schemas: Schemas): Parameter | undefined {
  const name = textOf(parameter.name);
  const place = textOf(parameter.in);
  const style = textOf(parameter.style) || (place === "query" ? "form" : "simple");
  const isRequired = place === "path" || parameter.required === true;

  const isPlaced = place === "path" || place === "query" || (place === "header" && /^[\w.-]+$/.test(name));
  if (!name || !isPlaced || parameter.content || style === "matrix" || style === "label") {
    if (isRequired) throw new Error(`its ${place} parameter "${name}" is of a kind that is not supported`);
    return undefined;
  }

  const explodes = parameter.explode ?? style === "form";
  return {
    // Providers take only these characters in the name of an argument.
    field: name.replace(/[^\w.-]+/g, "_").slice(0, 60),
    name,
    in: place,
    schema: described(schemas.schemaOf(parameter.schema), parameter),
    isRequired,
    separator: explodes ? undefined : SEPARATORS[style],
    isSpread: style === "form",
  };
}

function bodyOf(
  { requestBody }: JsonObject,
  reading: Reading,
): { mediaType: string; parameter: Parameter } | undefined {
  const body = followed(requestBody, reading.document);
  const content = new Map(
    Object.entries(objectOf(body.content)).map(([type, media]) => [
      type.replace(/\s*;.*/s, "").replace(/^(\*|application)\/\*(\+json)?$/, "application/json"),
      objectOf(media),
    ]),
  );
  if (content.size === 0) return undefined;

  const types = [...content.keys()];
  const mediaType = ["application/json", types.find((type) => JSON_TYPE.test(type)), FORM].find(
    (type) => type && content.has(type),
  );
  if (!mediaType) throw new Error(`its body is ${types.join(" or ")}, not JSON or a form`);

  const schema = described(reading.schemas.schemaOf(content.get(mediaType)?.schema), body);
  return {
    mediaType,
    parameter: { field: "body", name: "body", in: "whole", schema, isRequired: body.required === true },
  };
}

function described(schema: JsonObject, owner: JsonObject): JsonObject {
  const description = [textOf(owner.description).slice(0, 1000), textOf(schema.description)].filter(Boolean).join(" ");
  return description ? { ...schema, description } : schema;
}

const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const textOf = (value: Json | undefined): string => (typeof value === "string" ? value.trim() : "");
