import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseDotenv } from "dotenv";
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { Duration } from "../../events/duration.ts";
import { AgentLimits, modelsIn, Names, numeric } from "./fields.ts";
import { type ModelSettings, ModelsSettings, ProviderSettings } from "./model-settings.ts";
import { readSource } from "./source.ts";
import { parseYaml } from "./yaml.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const SERVER_VARIABLES: readonly string[] = ["TROUPE_STORE", "TROUPE_VIEWS", "TROUPE_BUS"];

const SettingsFile = z.strictObject({
  model: Names.optional(),
  models: ModelsSettings.optional(),
  providers: z.record(z.string(), ProviderSettings).optional(),
  /** How long whole replies are kept. */
  cache: Duration.optional(),
  allow: Names.optional(),
  debate: z.enum(["auto", "always"]).optional(),
  limits: AgentLimits.extend({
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
  limits: { turns: number; time?: number; tokens?: number; cost?: number; rounds: number; replans: number };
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
  const { model, cache, allow = [], debate = "auto" } = { ...base, ...overlay };

  return {
    isProject: main !== undefined,
    skipsDotenv: hasDotenv && !main,
    models: modelsIn(env.TROUPE_MODEL || model),
    modelSettings: { ...base?.models, ...overlay?.models },
    providers: { ...base?.providers, ...overlay?.providers },
    cache,
    allow,
    debate,
    limits: { turns: 50, rounds: 2, replans: 2, ...base?.limits, ...overlay?.limits },
    env,
    dotenv,
  };
}

function yamlFile(dir: string, stem: string): string | undefined {
  const found = [`${stem}.yaml`, `${stem}.yml`].filter((file) => existsSync(join(dir, file)));
  if (found.length > 1) throw new Problem("invalid", `Both ${found.join(" and ")} exist. Keep one.`);
  return found[0];
}
