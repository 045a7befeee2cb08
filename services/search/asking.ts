import { missingHost } from "../../commands/hosting.ts";
import { Problem } from "../../commands/problem.ts";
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

  const reply = await bus.request<Reply>(subject, request, { signal });
  signal?.throwIfAborted();
  return reply;
}
