import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { Problem } from "../../commands/problem.ts";
import { messageOf } from "../../events/failure.ts";
import type { Exposition } from "../../infra/metrics/port.ts";

interface Probes {
  troubles(): Promise<string[]>;
  /** Nothing while the host is starting. */
  metrics(): Promise<Exposition | undefined>;
}

type Answer = Exposition & { status: number };

/**
 * `/healthz` answers for as long as the process does: restarting it would not bring a server back. `/readyz`
 * says whether it can work now, and if not, why. `/metrics` is for Prometheus.
 */
export async function serveHealth(address: { port: number; host: string }, probes: Probes): Promise<Server> {
  const server = createServer(async (request, response) => {
    const { status, contentType, text } = await answerTo(request.url?.split("?")[0], probes).catch((error) =>
      json(500, { error: messageOf(error), errorCode: "internal" }),
    );
    response.writeHead(status, { "content-type": contentType }).end(text);
  });

  await once(server.listen(address), "listening").catch((error: unknown) => {
    throw new Problem(
      "invalid",
      `The health endpoints cannot be served: ${messageOf(error)}. Check --port and --bind.`,
    );
  });
  return server;
}

async function answerTo(path: string | undefined, { troubles, metrics }: Probes): Promise<Answer> {
  switch (path) {
    case "/healthz":
      return json(200, { status: "alive" });
    case "/readyz": {
      const reasons = await troubles();
      return reasons.length === 0 ? json(200, { status: "ready" }) : json(503, { status: "unready", reasons });
    }
    case "/metrics": {
      const shown = await metrics();
      return shown ? { status: 200, ...shown } : json(503, { error: "It is starting.", errorCode: "unavailable" });
    }
    default:
      return json(404, { error: "There are only /healthz, /readyz and /metrics.", errorCode: "not_found" });
  }
}

function json(status: number, body: object): Answer {
  return { status, contentType: "application/json", text: `${JSON.stringify(body)}\n` };
}
