import { rootOf } from "../../events/address.ts";
import { envelopesOf } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import { callsOf, textOf } from "../../events/model.ts";
import type { BareRunEvent } from "../../events/run-event.ts";
import type { TableShape } from "../../infra/views/port.ts";
import type { RowFold } from "./projection.ts";

/** One line of an agent's conversation, as a person would read it. */
export type Line =
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; calls: { tool: string; input: Json }[] }
  | { role: "tool"; tool: string; call: string; output: Json; failed: boolean };

interface MessageRow {
  id: string;
  root: string;
  run: string;
  version: number;
  message: Line;
}

export const MESSAGES: TableShape<MessageRow> = {
  name: "messages",
  columns: { root: "text", run: "text", version: "integer", message: "json" },
  indexes: [["run", "version"], ["root"]],
};

export const foldMessages: RowFold = (commit, rows) => {
  if (commit.kind !== "agent") return;
  const root = rootOf(commit.stream);

  for (const event of envelopesOf(commit)) {
    const message = lineOf(event as BareRunEvent);
    if (message) rows.put(MESSAGES, { id: event.position, root, run: event.stream, version: event.version, message });
  }
};

function lineOf({ type, data }: BareRunEvent): Line | undefined {
  switch (type) {
    case "agent.message.received":
      return { role: "user", text: data.text };
    case "agent.replied": {
      const calls = callsOf(data.parts).map(({ tool, input }) => ({ tool, input }));
      return { role: "assistant", text: textOf(data.parts), calls };
    }
    case "agent.tool.completed":
      return { role: "tool", tool: data.tool, call: data.call, output: data.output, failed: false };
    case "agent.tool.failed":
      return { role: "tool", tool: data.tool, call: data.call, output: data.error.message, failed: true };
    default:
      return undefined;
  }
}
