import { INSTALL_TOOL, Proposal } from "../../commands/generator.ts";

/** What a run knows of the tool. Only the host that holds the workspace has its code. */
export const INSTALL_SHAPE = {
  name: INSTALL_TOOL,
  description: "Check a plugin, run its test, and then, if a person approves those very files, install it.",
  input: Proposal,
  idempotent: true,
  approval: true,
  timeout: "5m",
} as const;
