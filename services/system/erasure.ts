import type { Analytics } from "../analytics/analytics.ts";
import { Erasure } from "../erasure/erasure.ts";
import type { Core } from "./core.ts";

export async function wireErasure(_parts: Core & { analytics: Analytics }): Promise<Erasure> {
  return new Erasure();
}
