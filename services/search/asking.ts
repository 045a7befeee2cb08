import { missingHost } from "../../commands/hosting.ts";
import { Problem } from "../../commands/problem.ts";
import { messageOf } from "../../events/failure.ts";
import type { Bus } from "../../infra/bus/port.ts";

/** Asks a host of knowledge, which in one process is this one. */
export async function askKnowledge<Reply>(
  bus: Bus,
  subject: string,
  request: unknown,
  signal?: AbortSignal,
): Promise<Reply> {
  signal?.throwIfAborted();
  if (!bus.isServed(subject)) throw new Problem("unavailable", missingHost("knowledge"));

  const reply = await bus.request<Reply>(subject, request, { signal }).catch((error: unknown) => {
    signal?.throwIfAborted();
    if (error instanceof Problem) throw error;
    throw new Problem("unavailable", `No answer came: ${messageOf(error)}. Ask again.`, { cause: error });
  });
  signal?.throwIfAborted();
  return reply;
}
