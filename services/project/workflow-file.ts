// The keys of a workflow, as people write them. Editors show these descriptions.

import { z } from "zod";
import { Duration } from "../../events/duration.ts";
import { isObject, Json, JsonObject } from "../../events/json.ts";
import { Flag, Names, numeric, orInFull, sparse } from "./fields.ts";
import { withKeywordsUnquoted } from "./syntax/json-schema.ts";

export const MOST_STEPS = 100_000;
const DEFAULT_CONCURRENCY = 1000;

const Retry = orInFull(
  "times",
  z.strictObject({
    times: numeric(z.int().min(0).max(100)).describe("How many more tries follow a failure."),
    wait: Duration.optional().describe("Before the first of them. It doubles each time. The default is 1s."),
  }),
);

const Member = orInFull(
  "agent",
  z.strictObject({
    agent: z.string().describe("The agent that takes part."),
    name: z.string().optional().describe("Tells apart two members that are the same agent."),
    model: Names.optional().describe("In place of the agent's own."),
    veto: Flag.optional().describe("A finding of high severity with high confidence stops the proposal."),
  }),
);

const StepKeys = z.strictObject({
  tool: z.string().optional().describe("Calls this tool, with the arguments in `with`."),
  agent: z.string().optional().describe("Gives this agent a `task`."),
  workflow: z.string().optional().describe("Runs this workflow, with the input in `with`."),
  approval: z.string().optional().describe("Asks a person this. What is in `with` is shown, and may be edited."),
  sleep: z.string("must be a time with its unit, such as 10m").optional().describe("Waits so long, such as 10m."),
  debate: z.string().optional().describe("Puts this question to `members`."),

  with: JsonObject.nullish().describe("A tool's arguments, a workflow's input, or what an approval shows."),
  task: z.string().optional().describe("What the agent is asked to do."),
  role: z
    .string("must be the name of a role")
    .optional()
    .describe("Only those who have this role may answer the approval."),
  members: z.array(Member).min(2).max(20).optional().describe("The first proposes, and the others review."),
  options: Json.optional().describe("Makes the debate an election among these."),
  rounds: numeric(z.int().min(1).max(10)).optional().describe("The most proposals or ballots."),
  quorum: numeric(z.int().min(1)).optional().describe("The votes that carry it. The default is a majority."),

  needs: Names.optional().describe("The steps that must finish first."),
  if: z.union([z.string(), z.boolean()], "must be a condition").optional().describe("Skips the step when false."),
  for_each: Json.optional().describe("Runs the step for each `item` of this list."),
  retry: Retry.optional().describe("How many more tries follow a failure, or { times, wait }."),
  timeout: Duration.optional().describe("For each try. For an approval, when it expires."),
  optional: Flag.optional().describe("If it fails, its output is null and the workflow goes on."),
  diagnose: Flag.optional().describe("Whether a model looks into its failure."),
});

export const StepFields = sparse(StepKeys, ["if", "role"]);
export type StepFields = z.output<typeof StepFields>;

const TYPES = ["string", "number", "integer", "boolean", "array", "object"];
const TYPE = new RegExp(`^(${TYPES.join("|")})(\\[\\])?(\\?)?$`);

/** A type's name, with `[]` for a list and `?` if it may be left out; or a JSON Schema. */
const Field = z.union(
  [z.string().regex(TYPE, `must be one of ${TYPES.join(", ")}, which may end in [] or ?`), JsonObject],
  "must be a type's name, or a JSON Schema",
);

const Schedule = orInFull(
  "cron",
  z.strictObject({
    cron: z.string().max(200).describe('Such as "0 9 * * 1-5".'),
    timezone: z.string().max(100).optional().describe("Such as Europe/Paris. The default is UTC."),
    input: Json.optional().describe("What each run is given."),
  }),
);

const WorkflowKeys = z.strictObject({
  description: z.string().optional().describe("What it is for."),
  input: z
    .union([z.looseObject({ type: z.literal("object"), properties: JsonObject }), z.record(z.string(), Field)], {
      error: `must give each field a type: one of ${TYPES.join(", ")}, which may end in [] or ?, or a JSON Schema`,
    })
    .optional()
    .describe("The type of each field of the input, or one JSON Schema for it all."),
  schedule: Schedule.optional().describe("When `troupe host` starts it."),
  concurrency: numeric(z.int().min(1).max(MOST_STEPS))
    .default(DEFAULT_CONCURRENCY)
    .describe(`How many steps may run at once. The default is ${DEFAULT_CONCURRENCY}.`),
  on_failure: z.enum(["stop", "continue", "replan"]).default("stop").describe("What follows when a step fails."),
  steps: z
    .record(z.string(), StepFields, "must map the name of each step to what it does")
    .describe("What each step does, by its name."),
  output: Json.optional().describe("Its result. The default is the output of every step, by name."),
});

export const WorkflowFile = sparse(WorkflowKeys);
export type WorkflowFile = z.output<typeof WorkflowFile>;

const inputSchemas = new WeakMap<WorkflowFile, JsonObject | undefined>();

/** The same object each time, so that its validator is made once however many steps run the workflow. */
export function inputSchemaOf(fields: WorkflowFile): JsonObject | undefined {
  if (!inputSchemas.has(fields)) {
    const schema = expanded(fields);
    inputSchemas.set(fields, schema && withKeywordsUnquoted(schema));
  }

  return inputSchemas.get(fields);
}

/** A field is required unless it has a default, or its type ends in `?`. Fields that are not declared are refused. */
function expanded({ input }: WorkflowFile): JsonObject | undefined {
  if (!input || isOneSchema(input)) return input as JsonObject | undefined;

  const fields = Object.entries(input as JsonObject);
  const isRequired = (field: Json): boolean => (isObject(field) ? !("default" in field) : !String(field).endsWith("?"));

  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, field]) => [name, schemaOf(field)])),
    required: fields.filter(([, field]) => isRequired(field)).map(([name]) => name),
    additionalProperties: false,
  };
}

/** Otherwise it gives a type for each field. */
export function isOneSchema(input: NonNullable<WorkflowFile["input"]>): boolean {
  return input.type === "object" && isObject(input.properties);
}

function schemaOf(field: Json): Json {
  if (typeof field !== "string") return field;

  const [, type = "", list, optional] = TYPE.exec(field) ?? [];
  const schema: JsonObject = list ? { type: "array", items: { type } } : { type };
  return optional ? { anyOf: [schema, { type: "null" }] } : schema;
}
