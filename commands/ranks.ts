// What each sort of process may do on a cluster's bus. The server holds it to its rank, and so do its peers.
import { PLUGIN_TOOLS } from "./generator.ts";
import { SEARCH_TOOL } from "./knowledge.ts";
import { ADD_TOOL, RECALL_TOOL } from "./memory.ts";
import { STANDING_APPROVALS, toolSubject } from "./tool.ts";

/** `host` is any process that may have the log, a client too. The others run what a model or a stranger wrote. */
export const RANKS = ["host", "tools", "crawler"] as const;
export type Rank = (typeof RANKS)[number];

/** These are served beside the log. */
const KNOWLEDGE_TOOLS = [SEARCH_TOOL, RECALL_TOOL, ADD_TOOL].map(toolSubject);

/** The bus subject on which a host of tools hands in the outcomes of calls whose callers have gone. */
export function resultsFor(kind: string): string {
  return `results:${kind}`;
}

export function mayServe(rank: Rank, subject: string): boolean {
  if (rank === "host" || subject.startsWith("crawler:")) return true;
  if (rank === "crawler" || KNOWLEDGE_TOOLS.includes(subject)) return false;
  return /^(tool|toolset|files):/.test(subject) || subject === PLUGIN_TOOLS;
}

export function mayCall(rank: Rank, subject: string): boolean {
  if (rank !== "tools") return rank === "host";
  return subject === STANDING_APPROVALS || subject.startsWith(resultsFor(""));
}
