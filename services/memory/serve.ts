import {
  MEMORY,
  type MemoryRequest,
  RECALL,
  REMEMBER,
  type RecallRequest,
  type RememberRequest,
} from "../../commands/memory.ts";
import { idOf, rootOf } from "../../events/address.ts";
import type { Note, Recalled, Remembered } from "../../events/memory.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { serveCalls } from "../search/calls.ts";
import { customerOf } from "../search/embedder.ts";
import type { Memories } from "./memories.ts";

export function serveMemory(bus: Bus, memories: Memories): void {
  serveCalls<RecallRequest, Recalled>(bus, RECALL, async (call, signal) => {
    const { query, agent = "", kinds, caps } = call.input;
    const found: Recalled = { memories: [] };

    for (const [kind, limit] of Object.entries(kinds) as [Note["kind"], number][]) {
      const asked = { subject: call.subject, agent, kind, query, limit };
      const { memories: more, warning } = await memories.related(asked, customerOf(call, caps, signal));

      found.memories.push(...more);
      found.warning ??= warning;
    }
    return found;
  });

  serveCalls<RememberRequest, Remembered>(bus, REMEMBER, (call, signal) => {
    const { notes, caps } = call.input;
    const owned = notes.map((note) => ({ ...note, subject: call.subject, run: idOf(rootOf(call.stream)) }));
    return memories.add(owned, call.key, customerOf(call, caps, signal));
  });

  bus.serve<MemoryRequest>(MEMORY, (request, signal) => {
    switch (request.action) {
      case "add":
        return memories.add([request.note], request.key, { signal });
      case "recall":
        return memories.recall(request.asked, { signal });
      case "list":
        return memories.list(request.asked);
      case "remove":
        return memories.remove(request.scope, request.ids);
      case "clear":
        return memories.clear(request.scope);
    }
  });
}
