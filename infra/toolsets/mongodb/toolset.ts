import type { DatabaseConfig } from "../database/config.ts";
import { DatabaseToolset } from "../database/toolset.ts";
import type { Toolset } from "../port.ts";
import { namedOperation } from "./named.ts";
import { readers } from "./reads.ts";
import { Server } from "./server.ts";
import { writers } from "./writes.ts";

export function openMongodb(config: DatabaseConfig): Toolset {
  const server = new Server(config);
  const [reads, writes] = [readers(server, config.limits), writers(server)];

  const named = Object.entries(config.queries).map(([name, query]) =>
    namedOperation(name, query, [...reads, ...writes]),
  );
  return new DatabaseToolset([...reads, ...(config.writes ? writes : []), ...named], () => server.close());
}
