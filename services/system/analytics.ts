import { Analytics } from "../analytics/analytics.ts";
import type { Core } from "./core.ts";

export async function wireAnalytics(parts: Core): Promise<Analytics> {
  return new Analytics(parts);
}
