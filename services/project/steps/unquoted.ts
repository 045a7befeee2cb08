// Quoted numbers in what a workflow's file gives to a tool, to another workflow, or to its own scheduled runs.
import { uncheckable, validatorOf } from "../../../actors/schemas/validator.ts";
import type { JsonObject } from "../../../events/json.ts";
import { holdsQuoted, unquoted } from "../syntax/quoted.ts";
import { inputSchemaOf, type StepFields, type WorkflowFile } from "../workflow-file.ts";

/** `takerOf` gives the JSON Schema of a step's `with`. The tool's own zod schema would run the user's code. */
export function withValuesUnquoted(
  fields: WorkflowFile,
  takerOf: (step: StepFields) => JsonObject | undefined,
): WorkflowFile {
  const { steps, schedule } = fields;
  const quoting = Object.entries(steps).filter(([, step]) => holdsQuoted(step.with));
  if (quoting.length === 0 && !holdsQuoted(schedule?.input)) return fields;

  const read = quoting.map(([id, step]) => [id, { ...step, with: readBy(takerOf(step), step.with) }]);
  return {
    ...fields,
    steps: { ...steps, ...Object.fromEntries(read) },
    schedule: schedule && { ...schedule, input: readBy(inputSchemaOf(fields), schedule.input) },
  };
}

function readBy<Value>(schema: JsonObject | undefined, value: Value): Value {
  return schema && !uncheckable("input", schema) ? unquoted(value, validatorOf(schema)) : value;
}
