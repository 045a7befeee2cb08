// Reads the gateway's server-sent events, up to the present end of its log.
import type { IDataObject } from "n8n-workflow";
import { type Context, open } from "./request.ts";

export type TroupeEvent = IDataObject & {
  type: string;
  stream: string;
  correlationId: string;
  data: IDataObject;
  isCopy?: true;
};

export interface Frame {
  /** The place to go on from. */
  id: string;
  /** Absent from the frames that only mark a place. */
  event?: TroupeEvent;
  size: number;
}

/** Only whole frames are given. Leaving the loop hangs up. */
export async function* readFeed(
  context: Context,
  query: { run?: string; types?: string; after?: string },
): AsyncGenerator<Frame> {
  let fields = new Map<string, string>();

  for await (const line of linesOf(await open(context, { path: "/api/events", query: { ...query, until: "now" } }))) {
    if (line !== "") {
      const [, name = "", value = ""] = /^(\w+): ?(.*)$/s.exec(line) ?? [];
      fields.set(name, value);
      continue;
    }

    const [id, data = ""] = [fields.get("id"), fields.get("data")];
    if (id !== undefined) yield { id, event: fields.has("event") ? undefined : JSON.parse(data), size: data.length };
    fields = new Map();
  }
}

async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let begun = "";

  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    yield* lines;
  }
}
