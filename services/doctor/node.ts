import packageJson from "../../package.json" with { type: "json" };
import { type Finding, ok, problem } from "./finding.ts";

export function checkNode(version: string): Finding {
  const least = packageJson.engines.node.replace(">=", "");

  if (version.localeCompare(least, "en", { numeric: true }) >= 0) return ok("node", `Node ${version}.`);
  return problem("node", `Node ${version} is too old.`, `Install Node ${least} or later.`);
}
