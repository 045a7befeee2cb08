import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseDotenv } from "dotenv";
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { Duration } from "../../events/duration.ts";
import { AgentLimits, modelsIn, Names, numeric } from "./fields.ts";
import { type ModelSettings, ModelsSettings, ProviderSettings } from "./model-settings.ts";
import { readSource } from "./source.ts";
import { parseYaml } from "./yaml.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const SERVER_VARIABLES: readonly string[] = ["TROUPE_STORE", "TROUPE_VIEWS", "TROUPE_BUS"];

const WebhookUrl = z
  .url({ protocol: /^https?$/, error: "must be an http or https address" })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "must hold no name or password. Set TROUPE_WEBHOOK_SECRET instead");

export const DEFAULT_LIMITS = { turns: 50, repeats: 8, depth: 3, width: 8, rounds: 2, replans: 2, remedies: 2 };

export interface Webhook {
  url: string;
  /** Signs each request. */
  secret: string | undefined;
}

const SettingsFile = z.strictObject({
  model: Names.optional(),
  models: ModelsSettings.optional(),
  providers: z.record(z.string(), ProviderSettings).optional(),
  /** How long whole replies are kept. */
  cache: Duration.optional(),
  allow: Names.optional(),
  debate: z.enum(["auto", "always"]).optional(),
  /** Who has each role, by the name that their commands are recorded under. */
  roles: z.record(z.string(), Names).optional(),
  webhook: WebhookUrl.optional(),
  limits: AgentLimits.extend({
    remedies: numeric(z.int().min(0).max(10)).optional(),
    rounds: numeric(z.int().min(1).max(10)).optional(),
    replans: numeric(z.int().min(0).max(10)).optional(),
  }).optional(),
});

export interface Settings {
  /** Definitions and `.env` are read only from a folder with a troupe.yaml. */
  isProject: boolean;
  /** There is a `.env`, and it was not read. */
  skipsDotenv: boolean;
  /** Empty unless the user chose. */
  models: string[];
  modelSettings: Readonly<Record<string, ModelSettings>>;
  providers: Readonly<Record<string, ProviderSettings>>;
  cache: number | undefined;
  allow: string[];
  debate: "auto" | "always";
  roles: Readonly<Record<string, string[]>>;
  webhook: Webhook | undefined;
  limits: typeof DEFAULT_LIMITS & { time?: number; tokens?: number; cost?: number };
  /** The environment, over `.env`. */
  env: Environment;
  /** What `.env` holds. */
  dotenv: Readonly<Record<string, string>>;
}

/** Later layers win: defaults, troupe.yaml, troupe.$TROUPE_ENV.yaml, .env, the environment. */
export function loadSettings(dir: string, outer: Environment): Settings {
  const main = yamlFile(dir, "troupe");
  const hasDotenv = statSync(join(dir, ".env"), { throwIfNoEntry: false })?.isFile() ?? false;
  const dotenv = main && hasDotenv ? parseDotenv(readSource(dir, ".env").text) : {};
  const env = { ...dotenv, ...Object.fromEntries(Object.entries(outer).filter(([, value]) => value)) };

  const files = [main, main && env.TROUPE_ENV && yamlFile(dir, `troupe.${env.TROUPE_ENV}`)];
  const [base, overlay] = files.map((file) => (file ? parseYaml(readSource(dir, file), SettingsFile) : {}));
  const { model, cache, allow = [], debate = "auto", webhook } = { ...base, ...overlay };
  const url = env.TROUPE_WEBHOOK ? parsed(WebhookUrl, env.TROUPE_WEBHOOK, "TROUPE_WEBHOOK") : webhook;

  return {
    isProject: main !== undefined,
    skipsDotenv: hasDotenv && !main,
    models: modelsIn(env.TROUPE_MODEL || model),
    modelSettings: { ...base?.models, ...overlay?.models },
    providers: { ...base?.providers, ...overlay?.providers },
    cache,
    allow,
    debate,
    roles: { ...base?.roles, ...overlay?.roles },
    webhook: url === undefined ? undefined : { url, secret: env.TROUPE_WEBHOOK_SECRET },
    limits: { ...DEFAULT_LIMITS, ...base?.limits, ...overlay?.limits },
    env,
    dotenv,
  };
}

function yamlFile(dir: string, stem: string): string | undefined {
  const found = [`${stem}.yaml`, `${stem}.yml`].filter((file) => existsSync(join(dir, file)));
  if (found.length > 1) throw new Problem("invalid", `Both ${found.join(" and ")} exist. Keep one.`);
  return found[0];
}
