// What troupe.yaml may hold.
import { z } from "zod";
import { Duration } from "../../../events/duration.ts";
import { AgentLimits, Flag, Names, numeric, orInFull, sparse } from "../fields.ts";
import { toolsetFields } from "../toolsets/settings.ts";
import { ModelsSettings, ProviderSettings } from "./models.ts";
import { SandboxSettings } from "./sandbox.ts";

export const WebhookUrl = z
  .url({ protocol: /^https?$/, error: "must be an http or https address" })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "must hold no name or password. Set TROUPE_WEBHOOK_SECRET instead");

const Limits = AgentLimits.extend({
  remedies: numeric(z.int().min(0).max(10)).optional().describe("Tries that a diagnosis may make."),
  plugins: numeric(z.int().min(0).max(10)).optional().describe("Plugins that a goal may have written for it."),
  repairs: numeric(z.int().min(0).max(20)).optional().describe("Drafts of a generated plugin, after the first."),
  rounds: numeric(z.int().min(1).max(10)).optional().describe("Proposals in a debate."),
  replans: numeric(z.int().min(0).max(10)).optional().describe("New plans after a step fails."),
});

const PACKAGE = /^(?!plugins\/)(@[\w.-]+\/)?\w[\w.-]*(\/\w[\w.-]*)*$/;

export const ModelName = z
  .string()
  .regex(/^[^\s/,]+\/[^\s,]+$/, "must be one PROVIDER/MODEL, such as mistral/mistral-embed");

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
    debate: z
      .enum(["auto", "always"])
      .optional()
      .describe("With always, plans that only read are debated too. The default is auto."),
    roles: z
      .record(z.string(), Names)
      .optional()
      .describe("Who has each role, by the name that their commands are recorded under."),
    webhook: WebhookUrl.optional().describe("An address that is told when a run needs a person."),
    limits: sparse(Limits).optional().describe("For every run and agent."),
  }),
);
export type SettingsFile = z.output<typeof SettingsFile>;
