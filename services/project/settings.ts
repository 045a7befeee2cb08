import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { type Flaw, parsed } from "../../commands/validation.ts";
import { Duration } from "../../events/duration.ts";
import type { EmbeddingModel } from "../../events/passage.ts";
import { AgentLimits, Flag, modelsIn, Names, numeric, orInFull, sparse } from "./fields.ts";
import type { Located } from "./flaws.ts";
import { isFile } from "./folder/layout.ts";
import { type ModelSettings, ModelsSettings, ProviderSettings } from "./model-settings.ts";
import { readDotenv } from "./settings/dotenv.ts";
import { SandboxSettings } from "./settings/sandbox.ts";
import { readSource } from "./source.ts";
import { type ToolsetSettings, toolsetFields, toolsetsIn } from "./toolsets/settings.ts";
import { locatedYaml } from "./yaml.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const SERVER_VARIABLES: readonly string[] = ["TROUPE_STORE", "TROUPE_VIEWS", "TROUPE_BUS"];

const WebhookUrl = z
  .url({ protocol: /^https?$/, error: "must be an http or https address" })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "must hold no name or password. Set TROUPE_WEBHOOK_SECRET instead");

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

const Limits = AgentLimits.extend({
  remedies: numeric(z.int().min(0).max(10)).optional().describe("Tries that a diagnosis may make."),
  plugins: numeric(z.int().min(0).max(10)).optional().describe("Plugins that a goal may have written for it."),
  repairs: numeric(z.int().min(0).max(20)).optional().describe("Drafts of a generated plugin, after the first."),
  rounds: numeric(z.int().min(1).max(10)).optional().describe("Proposals in a debate."),
  replans: numeric(z.int().min(0).max(10)).optional().describe("New plans after a step fails."),
});

const PACKAGE = /^(?!plugins\/)(@[\w.-]+\/)?\w[\w.-]*(\/\w[\w.-]*)*$/;

const ModelName = z.string().regex(/^[^\s/,]+\/[^\s,]+$/, "must be one PROVIDER/MODEL, such as mistral/mistral-embed");

const Embedding = z.strictObject({
  model: ModelName.describe("PROVIDER/MODEL."),
  dimensions: numeric(z.int().min(1).max(8192)).optional().describe("Where the model can shorten its vectors."),
});

export const SettingsFile = sparse(
  z.strictObject({
    model: Names.optional().describe("PROVIDER/MODEL, or several in failover order."),
    models: ModelsSettings.optional().describe("Prices and windows, by PROVIDER/MODEL."),
    providers: z.record(z.string(), ProviderSettings).optional().describe("Limits for each host, by provider."),
    embedding: orInFull("model", Embedding).optional().describe("With one, searches go by meaning too."),
    similarity: numeric(z.number().min(-1).max(1))
      .optional()
      .describe("The least cosine at which a memory is recalled by its vector alone. The default is 0.5."),
    memory: Flag.optional().describe("Whether goals recall earlier runs, and are learned from. The default is true."),
    cache: Duration.optional().describe("How long whole replies are kept."),
    retention: Duration.refine((time) => time > 0, "must be more than nothing. Leave it out to keep runs for good")
      .optional()
      .describe("How long a run is kept once it has ended. Then it is forgotten."),
    ...toolsetFields,
    plugins: Names.refine(
      (names) => names.every((name) => PACKAGE.test(name)),
      "must name npm packages. Files go in plugins/",
    )
      .optional()
      .describe("Installed npm packages whose default export is definitions."),
    sandbox: SandboxSettings.optional().describe("How shell commands are confined."),
    allow: Names.optional().describe("Shell commands that need no approval."),
    debate: z.enum(["auto", "always"]).optional().describe("With always, plans that only read are debated too."),
    roles: z
      .record(z.string(), Names)
      .optional()
      .describe("Who has each role, by the name that their commands are recorded under."),
    webhook: WebhookUrl.optional().describe("An address that is told when a run needs a person."),
    limits: sparse(Limits).optional().describe("For every run and agent."),
  }),
);
export type SettingsFile = z.output<typeof SettingsFile>;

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
  const found = [`${stem}.yaml`, `${stem}.yml`].filter((file) => isFile(dir, file));
  if (found.length > 1) throw new Problem("invalid", `Both ${found.join(" and ")} exist. Keep one.`);
  return found[0];
}
