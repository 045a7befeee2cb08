import { existsSync } from "node:fs";
import type { Analytics } from "../analytics/analytics.ts";
import { Erasure } from "../erasure/erasure.ts";
import type { Core } from "./core.ts";
import { embeddedLog } from "./stores.ts";

export async function wireErasure(parts: Core & { analytics: Analytics }): Promise<Erasure> {
  const { project, analytics, indexer } = parts;

  return new Erasure({
    ...parts,
    hasOldLog: () => existsSync(embeddedLog(project.dir)),

    async scourCopies() {
      await analytics.scour();
      await (await indexer.current()).scour();
    },
  });
}
