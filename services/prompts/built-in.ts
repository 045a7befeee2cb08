import { fileURLToPath } from "node:url";

/** The build copies this folder to beside the bundle, so the same path serves the source and the package. */
export const BUILT_IN_FOLDER = fileURLToPath(new URL("built-in", import.meta.url));

/** The prompts that Troupe itself gives to models. */
export const ROLES = [
  "planner",
  "solution",
  "critic",
  "security",
  "worker",
  "reporter",
  "learner",
  "diagnostician",
  "reasoner",
  "coder",
  "router",
  "summariser",
  "compactor",
  "tool-generator",
] as const;
export type Role = (typeof ROLES)[number];

export const BUILT_IN: readonly string[] = ["base", "plan-rules", ...ROLES];
