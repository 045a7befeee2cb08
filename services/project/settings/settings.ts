import { Problem } from "../../../commands/problem.ts";
import { type Flaw, parsed } from "../../../commands/validation.ts";
import type { EmbeddingModel } from "../../../events/passage.ts";
import { modelsIn } from "../fields.ts";
import type { Located } from "../flaws.ts";
import { isFile, yamlNames } from "../folder/layout.ts";
import { readSource } from "../folder/source.ts";
import { type ToolsetSettings, toolsetsIn } from "../toolsets/settings.ts";
import { locatedYaml } from "../yaml.ts";
import { readDotenv } from "./dotenv.ts";
import { ModelName, SettingsFile, WebhookUrl } from "./file.ts";
import type { ModelSettings, ProviderSettings } from "./models.ts";
import type { SandboxSettings } from "./sandbox.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const SERVER_VARIABLES: readonly string[] = ["TROUPE_STORE", "TROUPE_VIEWS", "TROUPE_BUS"];

export const DEFAULT_LIMITS = {
  turns: 50,
  repeats: 8,
  depth: 3,
  width: 8,
  rounds: 2,
  replans: 2,
  remedies: 2,
  plugins: 2,
  repairs: 3,
};

/** Dollars, for a run or for the embeddings of one ingest. */
export const DEFAULT_CAP = 5;

export interface Webhook {
  url: string;
  /** Signs each request. */
  secret: string | undefined;
}

export interface Settings {
  /** Definitions and `.env` are read only from a folder with a troupe.yaml. */
  isProject: boolean;
  /** There is a `.env`, and it was not read. */
  skipsDotenv: boolean;
  /** Its log is not the folder's, so it must leave what is in `.troupe/` alone. */
  isIsolated?: boolean;
  /** Empty unless the user chose. */
  models: string[];
  modelSettings: Readonly<Record<string, ModelSettings>>;
  providers: Readonly<Record<string, ProviderSettings>>;
  embedding: EmbeddingModel | undefined;
  similarity: number;
  memory: boolean;
  cache: number | undefined;
  retention?: number;
  toolsets: ReadonlyMap<string, ToolsetSettings>;
  packages: string[];
  sandbox: SandboxSettings | undefined;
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
  const hasDotenv = isFile(dir, ".env");
  const dotenv = main && hasDotenv ? readDotenv(dir) : {};
  const env = { ...dotenv, ...Object.fromEntries(Object.entries(outer).filter(([, value]) => value)) };

  const [base, overlay] = locatedSettings(dir, env).map(({ fields }) => fields);
  const { model, embedding, memory = true, cache, allow = [], debate = "auto", webhook } = { ...base, ...overlay };
  const url = env.TROUPE_WEBHOOK ? parsed(WebhookUrl, env.TROUPE_WEBHOOK, "TROUPE_WEBHOOK") : webhook;

  return {
    isProject: main !== undefined,
    skipsDotenv: hasDotenv && !main,
    models: modelsIn(env.TROUPE_MODEL || model),
    modelSettings: { ...base?.models, ...overlay?.models },
    providers: { ...base?.providers, ...overlay?.providers },
    embedding: embeddingOf(env.TROUPE_EMBEDDING?.trim(), embedding),
    similarity: overlay?.similarity ?? base?.similarity ?? 0.5,
    memory,
    cache,
    retention: overlay?.retention ?? base?.retention,
    toolsets: toolsetsIn([base ?? {}, overlay ?? {}]),
    packages: overlay?.plugins ?? base?.plugins ?? [],
    sandbox: overlay?.sandbox ?? base?.sandbox,
    allow,
    debate,
    roles: { ...base?.roles, ...overlay?.roles },
    webhook: url === undefined ? undefined : { url, secret: env.TROUPE_WEBHOOK_SECRET },
    limits: { ...DEFAULT_LIMITS, ...base?.limits, ...overlay?.limits },
    env,
    dotenv,
  };
}

/** What a live process can take up of newer settings. The rest are in use, and stay. */
export function refreshed(inForce: Settings, { toolsets, packages, env, dotenv }: Settings): Settings {
  const servers = Object.fromEntries(SERVER_VARIABLES.map((name) => [name, inForce.env[name]]));
  return { ...inForce, toolsets, packages, dotenv, env: { ...env, ...servers } };
}

/** The files that are in force, the later over the earlier. */
function locatedSettings(dir: string, { TROUPE_ENV: stage }: Environment): Located<SettingsFile>[] {
  const main = yamlFile(dir, "troupe");
  const files = [main, main && stage && yamlFile(dir, `troupe.${stage}`)];

  return files.flatMap((file) => (file ? locatedYaml(readSource(dir, file), SettingsFile) : []));
}

/** For a flaw in one entry of a key such as `models`. The last file that has the entry is the one in force. */
export function blameSettings(dir: string, env: Environment, flaw: Flaw): Problem | undefined {
  const [key, name] = flaw.path as [keyof SettingsFile, string];
  return locatedSettings(dir, env)
    .findLast(({ fields }) => Object.hasOwn(Object(fields[key]), name))
    ?.blame([flaw]);
}

/** The file's dimensions are for the file's model alone. */
function embeddingOf(model: string | undefined, written: EmbeddingModel | undefined): EmbeddingModel | undefined {
  return !model || model === written?.model ? written : { model: parsed(ModelName, model, "TROUPE_EMBEDDING") };
}

function yamlFile(dir: string, stem: string): string | undefined {
  const found = yamlNames(stem).filter((file) => isFile(dir, file));
  if (found.length > 1) throw new Problem("invalid", `Both ${found.join(" and ")} exist. Keep one.`);
  return found[0];
}
