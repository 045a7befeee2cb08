import type { Sandbox } from "../../../../infra/sandbox/port.ts";

/** The `sandbox` setting. */
export interface SandboxChoices {
  mode?: "auto" | "required" | "off";
  network?: boolean;
  read?: string[];
  write?: string[];
  env?: string[];
}

export interface Workplace {
  /** The project's folder, which keeps the tools' records. Each call's context says where it works. */
  dir: string;
  /** The environment for commands. Provider keys and Troupe's own settings are taken out of it. */
  env: Readonly<NodeJS.ProcessEnv>;
  /** TROUPE_ENV, which names a second file of settings. */
  stage?: string;
  sandbox: Sandbox;
  settings: SandboxChoices | undefined;
}
