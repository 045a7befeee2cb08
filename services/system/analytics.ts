import { Analytics } from "../analytics/analytics.ts";
import type { Core } from "./core.ts";

export async function wireAnalytics(parts: Core): Promise<Analytics> {
  const analytics = new Analytics(parts);

  if (parts.drives === "all") await analytics.keepUp();
  return analytics;
}
