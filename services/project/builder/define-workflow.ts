// A workflow in code comes down to the fields of a workflow's file, and is checked and run as one.

import { z } from "zod";
import { checkDepth } from "../../../commands/nesting.ts";
import { Problem } from "../../../commands/problem.ts";
import type { Flaw } from "../../../commands/validation.ts";
import { messageOf } from "../../../events/failure.ts";
import type { Json, JsonObject } from "../../../events/json.ts";
import { placeOf } from "../../text/place.ts";
import { type Located, problemOf, readFields } from "../flaws.ts";
import { hasCode } from "../steps/arguments.ts";
import { WorkflowFile } from "../workflow-file.ts";
import type { Flow, Workflow } from "./flow.ts";
import { Recorder } from "./recorder.ts";
import type { Ref, Resolved, Untyped } from "./ref.ts";

type InputSchema = z.ZodObject | JsonObject | undefined;

type InputOf<Schema> = Schema extends z.ZodObject ? z.input<Schema> : Record<string, Untyped>;

/** In a run, a field that was left out has its default, or is null. */
type Filled<Schema> =
  Schema extends z.ZodObject<infer Shape>
    ? {
        [Key in keyof Shape]:
          | Exclude<z.input<Shape[Key]>, undefined>
          | (undefined extends z.output<Shape[Key]> ? null : never);
      }
    : Untyped;

// biome-ignore lint/suspicious/noConfusingVoidType: it is what a builder that returns nothing is inferred to give
type OutputOf<Returned> = unknown extends Returned ? Untyped : [Returned] extends [void] ? Untyped : Resolved<Returned>;

/** The keys of a workflow's file, with its name. */
export interface WorkflowOptions<Schema extends InputSchema = InputSchema, Returned = unknown> {
  name: string;
  description?: string;
  /** A zod object, or what a file would have. */
  input?: Schema;
  /** When `troupe host` starts it. */
  schedule?: string | { cron: string; timezone?: string; input?: NoInfer<InputOf<Schema>> };
  concurrency?: number;
  on_failure?: WorkflowFile["on_failure"];
  /** Runs once, now, to describe the steps. What it returns is the workflow's `output`. */
  steps(flow: Flow, input: Ref<Filled<Schema>>): Returned;
}

export function defineWorkflow<Schema extends InputSchema = undefined, Returned = unknown>(
  options: WorkflowOptions<Schema, Returned>,
): Workflow<InputOf<Schema>, OutputOf<Returned>> {
  const { name, input, steps: build, ...rest } = options;
  if (typeof name !== "string" || name === "") throw new Problem("invalid", 'a workflow needs a "name".');

  const misuse = (message: string): Problem => new Problem("invalid", `workflow "${name}": ${message}`);
  if (typeof build !== "function") throw misuse('"steps" must be a function, which adds them to its first argument.');
  if ("output" in rest) throw misuse('its output is what "steps" returns. Return it there.');

  const recorder = new Recorder(misuse);
  const output = recorder.finish(build(recorder.flow, recorder.input as Untyped));

  const written = {
    ...rest,
    input: input instanceof z.ZodType ? jsonSchemaOf(input, misuse) : input,
    steps: Object.fromEntries(recorder.steps),
    output,
  };
  checkDepth(written, `workflow "${name}"`);

  return {
    defines: "workflow",
    name,
    fields: readFields(WorkflowFile, written, (flaws) => misuse(flaws.map(({ message }) => message).join(" "))),
    passed: [...recorder.passed],
    sites: { whole: new Error(), steps: recorder.sites },
  };
}

export function locatedWorkflow({ name, fields, sites }: Workflow, origin: string, dir: string): Located<WorkflowFile> {
  const tell = ({ path: [key, id], message }: Flaw): string => {
    const site = (key === "steps" && sites.steps.get(String(id))) || sites.whole;
    return `${placeOf(site, dir) ?? origin}: workflow "${name}": ${message}`;
  };

  return { fields, blame: (flaws) => problemOf(flaws, (told) => told.map(tell)) };
}

/** As in a file, fields that are not declared are refused, unless the schema says that it takes them. */
function jsonSchemaOf(schema: z.ZodType, misuse: (message: string) => Problem): Json {
  if (!(schema instanceof z.ZodObject)) throw misuse('"input" must be an object, such as z.object({}).');

  try {
    const { $schema: _, ...converted } = z.toJSONSchema(schema, { io: "input", override: refuseCode });
    return { required: [], additionalProperties: false, ...(converted as object) };
  } catch (error) {
    throw misuse(`a run keeps its "input" as a JSON Schema. ${messageOf(error)}.`);
  }
}

/** It would be dropped in silence. */
function refuseCode({ zodSchema }: { zodSchema: z.core.$ZodTypes }): void {
  if (hasCode(zodSchema) || zodSchema._zod.def.type === "pipe")
    throw new Error("That cannot hold a refinement or a transform: do it in a tool");
}
