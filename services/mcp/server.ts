import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from "@modelcontextprotocol/sdk/types.js";
import { KEY_IN_META } from "../../commands/mcp.ts";
import { suggest } from "../../commands/suggestion.ts";
import { messageOf } from "../../events/failure.ts";
import type { JsonObject } from "../../events/json.ts";
import packageJson from "../../package.json" with { type: "json" };
import type { Scrub } from "../kernel/plain.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Visit } from "./offer.ts";

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** A server for one client, to be connected to any of the SDK's transports. Closing it leaves the runs alone. */
export function mcpServer(catalogue: Catalogue, scrub: Scrub): Server {
  const server = new Server({ name: "troupe", version: packageJson.version }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await catalogue.offers()).map(({ tool }) => tool),
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: input = {} } }, extra) => {
    const visit = visitOf(server, extra);
    const offers = new Map((await catalogue.offers()).map((offer) => [offer.tool.name, offer]));

    const offer = offers.get(name);
    if (!offer)
      throw new McpError(ErrorCode.InvalidParams, `There is no tool "${name}".${suggest(name, offers.keys())}`);
    extra.signal.throwIfAborted();

    // As a result and not a protocol error, so that the calling model sees it and can mend its call.
    return offer
      .call(input as JsonObject, visit)
      .catch((error: unknown) => ({ content: [{ type: "text", text: scrub(messageOf(error)) }], isError: true }));
  });

  return server;
}

function visitOf(server: Server, { signal, _meta, sendNotification }: Extra): Visit {
  const { progressToken, [KEY_IN_META]: key } = _meta ?? {};
  let progress = 0;

  // The SDK aborts for a cancel and for a disconnect alike. After a disconnect, it has no transport.
  const cancelled = new Promise<void>((resolve) => {
    signal.addEventListener("abort", () => queueMicrotask(() => server.transport && resolve()));
  });

  const visit = { signal, cancelled, key: typeof key === "string" && key !== "" ? key : undefined };
  if (progressToken === undefined) return visit;

  const report = (message: string): Promise<void> =>
    sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++progress, message } });
  return { ...visit, report };
}
