// GraphQL: a tool for each named operation, and tools that run what a model writes.
import {
  buildSchema,
  type DocumentNode,
  GraphQLError,
  type GraphQLSchema,
  Kind,
  type OperationDefinitionNode,
  parse,
  print,
} from "graphql";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { asText, isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { checkStatus, jsonOf, pieceOf, textOf } from "../http/reply.ts";
import { HttpService, type ServiceConfig } from "../http/service.ts";
import { type Member, type MemberContext, NoAnswer, type Toolset } from "../port.ts";
import { inputOf } from "./variables.ts";

const MOST_TOKENS = 5000;

const FREE_TOOLS = {
  query: { name: "query", description: "Run a GraphQL query. To learn the schema, ask for __schema or __type." },
  mutation: { name: "mutate", description: "Run a GraphQL mutation." },
};

const FREE_INPUT: JsonObject = {
  type: "object",
  properties: {
    query: { type: "string", maxLength: 100_000, description: "One operation, with its fragments." },
    variables: { type: "object", additionalProperties: true },
  },
  required: ["query"],
  additionalProperties: false,
};

interface Offered {
  query?: boolean;
  writes?: boolean;
  operations?: Record<string, { document: string; description?: string }>;
  schema?: { name: string; text: string };
}

interface Parsed {
  document: DocumentNode;
  operation: OperationDefinitionNode;
}

export function graphqlToolset(config: ServiceConfig, { query, writes, operations = {}, schema }: Offered): Toolset {
  const service = new HttpService(config);
  const types = schema && explained(schema.name, () => buildSchema(schema.text, { assumeValid: true }));

  const free = [...(query ? [freeMember("query", service)] : []), ...(writes ? [freeMember("mutation", service)] : [])];
  const named = Object.entries(operations).map(([name, given]) => namedMember({ name, ...given }, service, types));

  const clash = free.find(({ name }) => Object.hasOwn(operations, name));
  if (clash) throw new Problem("invalid", `the operation "${clash.name}" has the name of a built-in tool. Rename it`);

  return service.offering([...named, ...free]);
}

function namedMember(
  { name, document, description }: { name: string; document: string; description?: string },
  service: HttpService,
  types: GraphQLSchema | undefined,
): Member {
  const parsed = parsedOf(`the operation "${name}"`, document);

  return {
    name,
    description: description ?? `Run this GraphQL: ${document.replace(/\s+/g, " ").trim()}`,
    input: inputOf(parsed.operation, types),
    readOnly: parsed.operation.operation === "query",
    run: (variables, context) => execute(parsed, variables, service, context),
  };
}

function freeMember(kind: keyof typeof FREE_TOOLS, service: HttpService): Member {
  return {
    ...FREE_TOOLS[kind],
    input: FREE_INPUT,
    readOnly: kind === "query",

    async run({ query, variables = {} }, context) {
      const parsed = parsedOf("The query", String(query));
      const { operation } = parsed.operation;
      if (operation !== kind)
        throw new Problem("invalid", `Nothing was sent: this tool runs only a ${kind}, and that is a ${operation}.`);

      return execute(parsed, variables, service, context);
    },
  };
}

function parsedOf(subject: string, text: string): Parsed {
  return explained(subject, () => {
    const document = parse(text, { maxTokens: MOST_TOKENS });
    const [operation, another] = document.definitions.filter((node) => node.kind === Kind.OPERATION_DEFINITION);

    if (!operation || another) throw new Error("it must hold exactly one query or mutation");
    if (operation.operation === "subscription") throw new Error("subscriptions are not supported");
    return { document, operation };
  });
}

function explained<Result>(subject: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const line = error instanceof GraphQLError ? error.locations?.[0]?.line : undefined;
    throw new Problem("invalid", `${subject}${line ? `, line ${line}` : ""}: ${messageOf(error).replace(/\.$/, "")}.`);
  }
}

async function execute(
  { document, operation }: Parsed,
  variables: Json,
  service: HttpService,
  context: MemberContext,
): Promise<Json> {
  // What is sent is what was parsed, so a server that reads comments in another way finds nothing more in it.
  const body = JSON.stringify({ query: print(document), variables, operationName: operation.name?.value });
  const request = { method: "POST", url: service.base, headers: { "content-type": "application/json" }, body };

  const reply = await service.send(request, operation.operation === "mutation", context);
  checkStatus(reply);

  const text = textOf(reply) ?? "";
  const answer = reply.flaw ? undefined : jsonOf(text);
  const { data, errors } = isObject(answer) ? answer : {};

  const complaints = [errors ?? []].flat().map(complaintOf);
  if (complaints.length > 0) throw new Error(pieceOf(`The service answered with errors: ${complaints.join("; ")}`));

  // Only the body says whether a mutation was made.
  if (data === undefined) throw new NoAnswer(`The reply ${reply.flaw ?? `is not GraphQL: ${pieceOf(text)}`}`);
  return data;
}

function complaintOf(error: Json): string {
  if (!isObject(error) || typeof error.message !== "string") return asText(error);
  return Array.isArray(error.path) ? `${error.message} (at ${error.path.map(asText).join(".")})` : error.message;
}
