// A tool names the secrets that it needs. Their values never leave the process that runs it.
import { failed, type Outcome } from "../../commands/letter.ts";
import { scrubbedJson } from "../kernel/plain.ts";
import { scrubber } from "../text/secrets.ts";
import type { AnyTool } from "./define.ts";

export class ToolSecrets {
  readonly values: Readonly<Record<string, string>>;
  /** How every call ends on this host, if one of them is not set. */
  readonly refusal: Outcome | undefined;
  readonly #scrub: ((text: string) => string) | undefined;

  constructor({ name, secrets = [] }: AnyTool, env: Readonly<NodeJS.ProcessEnv>) {
    const missing = secrets.filter((secret) => !env[secret]?.trim());
    const values = secrets.map((secret) => [secret, env[secret]?.trim() ?? ""] as const);

    this.values = Object.freeze(Object.fromEntries(values));
    if (missing.length > 0) this.refusal = failed("invalid", lacking(name, missing));

    // A short value cannot be hunted everywhere, but it can in what its own tool says.
    if (secrets.length > 0) this.#scrub = scrubber(Object.values(this.values), 1);
  }

  hideIn(outcome: Outcome): Outcome {
    const scrub = this.#scrub;
    if (!scrub) return outcome;

    if (outcome.status === "unknown") return outcome.reason ? { ...outcome, reason: scrub(outcome.reason) } : outcome;
    if (outcome.status === "done") return { ...outcome, value: JSON.parse(scrubbedJson(outcome.value, scrub)) };
    return { ...outcome, error: { ...outcome.error, message: scrub(outcome.error.message) } };
  }
}

function lacking(tool: string, names: string[]): string {
  const remedy = "Set that in the environment, or in the .env beside troupe.yaml, of the process that runs the tool.";
  return `It was not run: ${tool} needs ${names.join(" and ")}. ${remedy}`;
}
