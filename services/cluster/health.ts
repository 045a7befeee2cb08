import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { Problem } from "../../commands/problem.ts";
import { messageOf } from "../../events/failure.ts";

/**
 * `/healthz` answers for as long as the process does: restarting it would not bring a server back. `/readyz`
 * says whether it can work now, and if not, why.
 */
export async function serveHealth(
  address: { port: number; host: string },
  troubles: () => Promise<string[]>,
): Promise<Server> {
  async function answerTo(path: string | undefined): Promise<[status: number, body: object]> {
    if (path === "/healthz") return [200, { status: "alive" }];
    if (path !== "/readyz") return [404, { error: "There are only /healthz and /readyz.", errorCode: "not_found" }];

    const reasons = await troubles();
    return reasons.length === 0 ? [200, { status: "ready" }] : [503, { status: "unready", reasons }];
  }

  const server = createServer(async (request, response) => {
    const [status, body] = await answerTo(request.url?.split("?")[0]);
    response.writeHead(status, { "content-type": "application/json" }).end(`${JSON.stringify(body)}\n`);
  });

  await once(server.listen(address), "listening").catch((error: unknown) => {
    throw new Problem(
      "invalid",
      `The health endpoints cannot be served: ${messageOf(error)}. Check --port and --bind.`,
    );
  });
  return server;
}
