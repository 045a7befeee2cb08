import type { Json, JsonObject } from "../../../events/json.ts";
import type { Reply } from "../http/exchange.ts";
import { checkStatus, jsonOf, textOf } from "../http/reply.ts";
import type { HttpService } from "../http/service.ts";
import type { Member } from "../port.ts";
import { isRead, type Operation } from "./operation.ts";
import { requestOf } from "./request.ts";

/** To a write, these say that it was taken, and where its result is. */
const SEE_OTHER = [302, 303];

export function memberOf(operation: Operation, service: HttpService): Member {
  const isWrite = !isRead(operation.method);

  return {
    name: operation.name,
    description: operation.description,
    input: inputOf(operation),
    readOnly: !isWrite,
    run: async (input, context) =>
      resultOf(await service.send(requestOf(operation, input, service), isWrite, context), isWrite),
  };
}

function inputOf({ parameters, definitions = {} }: Operation): JsonObject {
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map(({ field, schema }) => [field, schema])),
    required: parameters.filter(({ isRequired }) => isRequired).map(({ field }) => field),
    additionalProperties: false,
    ...(Object.keys(definitions).length > 0 && { $defs: definitions }),
  };
}

function resultOf(reply: Reply, isWrite: boolean): Json {
  const { status, headers } = reply;
  const bare = { status, ...(headers.location && { location: headers.location }) };
  if (isWrite && SEE_OTHER.includes(status)) return bare;

  checkStatus(reply);

  const text = reply.flaw ? undefined : textOf(reply);
  if (text?.trim() === "") return bare;
  if (text !== undefined)
    return /json/i.test(headers["content-type"] ?? "") || /^\s*[[{]/.test(text) ? (jsonOf(text) ?? text) : text;

  // A write that is said to have failed would be made again.
  const flaw = reply.flaw ?? "is not text";
  if (isWrite) return { ...bare, note: `It succeeded, but the reply ${flaw}.` };
  throw new Error(`The reply ${flaw}.`);
}
