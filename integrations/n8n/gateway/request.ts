// One request to a gateway, through n8n's own client, so that its proxy and network settings hold.
import {
  type IDataObject,
  type IExecuteFunctions,
  type ILoadOptionsFunctions,
  type IPollFunctions,
  jsonParse,
  NodeApiError,
  NodeOperationError,
} from "n8n-workflow";

/** The gateway may hold a command for a minute while one of its servers is away. */
const TIMEOUT = 90_000;

/** The gateway's and a proxy's words for "not now". */
const PASSING = [429, 502, 503, 504];

/** What is used of a Node stream, whose module n8n does not let a node import. */
type Readable = { setEncoding(encoding: "utf8"): AsyncIterable<string> };

export type Context = IExecuteFunctions | ILoadOptionsFunctions | IPollFunctions;

export interface Ask {
  path: string;
  query?: IDataObject;
  /** With one, it is a POST. */
  body?: object;
}

/** A refusal, or no answer at all. `errorCode` is the gateway's own. */
export class GatewayError extends NodeApiError {
  readonly errorCode: string;
  readonly isPassing: boolean;

  constructor(context: Context, message: string, errorCode: string, status?: number) {
    super(context.getNode(), { error: message, errorCode }, { message, httpCode: status?.toString() });

    // n8n swaps a message that names a system error for one of its own, which names no address.
    this.message = message;
    this.errorCode = errorCode;
    this.isPassing = status === undefined || PASSING.includes(status);
  }
}

export async function ask<Answer>(context: Context, request: Ask): Promise<Answer> {
  const answer = await jsonIn(await open(context, request));
  if (answer) return answer as Answer;

  throw new NodeOperationError(context.getNode(), "The address did not answer with JSON. Is it a Troupe gateway?");
}

/** The body of a success, as it arrives. Anything else is a `GatewayError`. */
export async function open(context: Context, { path, query, body }: Ask): Promise<AsyncIterable<string>> {
  const address = await addressIn(context);
  const lost = ({ cause, messages, message }: Error & { messages?: string[] }): never => {
    const reason = (cause as Error | undefined)?.message || messages?.[0] || message;
    throw new GatewayError(context, `The gateway at ${address} cannot be reached: ${reason}`, "unavailable");
  };

  const response: { statusCode: number; body: Readable } = await context.helpers.httpRequestWithAuthentication
    .call(context, "troupeApi", {
      method: body ? "POST" : "GET",
      url: address + path,
      qs: query,
      body,
      encoding: "stream",
      timeout: TIMEOUT,
      returnFullResponse: true,
      ignoreHttpStatusErrors: true,
      disableFollowRedirect: true,
    })
    .catch(lost);

  const text = textOf(response.body, lost);
  if (response.statusCode < 300) return text;

  throw refusalOf(context, response.statusCode, await jsonIn(text));
}

async function addressIn(context: Context): Promise<string> {
  const { url } = await context.getCredentials<{ url: string }>("troupeApi");
  const address = url.trim().replace(/\/+$/, "");
  if (/^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/i.test(address)) return address;

  throw new NodeOperationError(context.getNode(), "The credential's address must be like http://127.0.0.1:4747.");
}

function refusalOf(context: Context, status: number, { error, errorCode }: IDataObject = {}): GatewayError {
  if (typeof error === "string" && typeof errorCode === "string") {
    return new GatewayError(context, error, errorCode, status);
  }

  const code = PASSING.includes(status) ? "unavailable" : "invalid";
  return new GatewayError(context, `The address answered ${status}, and not as a Troupe gateway does.`, code, status);
}

async function* textOf(body: Readable, lost: (error: Error) => never): AsyncGenerator<string> {
  try {
    yield* body.setEncoding("utf8");
  } catch (error) {
    lost(error as Error);
  }
}

async function jsonIn(chunks: AsyncIterable<string>): Promise<IDataObject | undefined> {
  let text = "";
  for await (const chunk of chunks) text += chunk;

  return jsonParse<IDataObject | null>(text, { fallbackValue: null }) ?? undefined;
}
