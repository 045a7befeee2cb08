// What the builder of a workflow is given. Each option has the name and meaning of that key in a workflow's file.
import type { z } from "zod";
import type { Resolution } from "../../../events/debate.ts";
import type { AnyTool, Tool } from "../../tools/define.ts";
import type { Agent } from "../agents.ts";
import type { WorkflowFile } from "../workflow-file.ts";
import type { Fields, Given, Later, Ref, Resolved, Untyped } from "./ref.ts";

export interface Workflow<Input = unknown, Output = unknown> {
  readonly defines: "workflow";
  readonly name: string;
  /** @internal */
  readonly fields: WorkflowFile;
  /** @internal The definitions that its steps were given as objects. They are defined along with it. */
  readonly passed: readonly (AnyTool | Agent | Workflow)[];
  /** @internal The stack where it was defined, and where each step was, for the line of a flaw. */
  readonly sites: { readonly whole: Error; readonly steps: ReadonlyMap<string, Error> };
  /** For the compiler alone. */
  readonly types?: { input: Input; output: Output };
}

/** Each method but `expr` adds a step, and returns a reference to its output. */
export interface Flow {
  /** Calls a tool with these arguments. */
  tool<
    Callee extends AnyTool | string,
    List extends Items = never,
    Keys extends keyof WorkOptions = never,
    const Made extends With<Callee> = With<Callee>,
  >(
    name: string,
    tool: Callee,
    args: NoInfer<With<Callee>> | OfItem<List, Made>,
    options?: WorkOptions<List> & Used<Keys>,
  ): StepRef<OutputOf<Callee>, Keys>;

  /** Gives an agent a task. A reference may choose among the agents that the workflow names elsewhere. */
  agent<Callee extends Agent | Text, List extends Items = never, Keys extends keyof WorkOptions = never>(
    name: string,
    agent: Callee | OfItem<List, Text>,
    task: PerItem<List, Text>,
    options?: WorkOptions<List> & Used<Keys>,
  ): StepRef<OutputOf<Callee>, Keys>;

  /** Runs another workflow with this input. */
  workflow<
    Callee extends Workflow | string,
    List extends Items = never,
    Keys extends keyof RetryOptions = never,
    const Made extends With<Callee> = With<Callee>,
  >(
    name: string,
    workflow: Callee,
    input: NoInfer<With<Callee>> | OfItem<List, Made>,
    options?: RetryOptions<List> & Used<Keys>,
  ): StepRef<OutputOf<Callee>, Keys>;

  /** Asks a person. Its output is `with`, as they left it. */
  approval<
    Shown extends object = Record<never, never>,
    List extends Items = never,
    Keys extends keyof ApprovalOptions = never,
  >(
    name: string,
    question: PerItem<List, Text>,
    options?: ApprovalOptions<List, Shown> & Used<Keys>,
  ): StepRef<Resolved<Shown>, Keys>;

  /** Waits so long, such as "10m". */
  sleep<List extends Items = never, Keys extends keyof StepOptions = never>(
    name: string,
    time: PerItem<List, Text>,
    options?: StepOptions<List> & Used<Keys>,
  ): StepRef<null, Keys>;

  /** Puts a question to `members`. */
  debate<List extends Items = never, Keys extends keyof DebateOptions = never>(
    name: string,
    question: PerItem<List, Text>,
    options: DebateOptions<List> & Used<Keys>,
  ): StepRef<Omit<Resolution, "result"> & { result: Untyped }, Keys>;

  /** A Liquid expression over references, with filters. Its type is taken on trust. */
  expr<Value = Untyped>(expression: string): Later<Value>;
}

interface StepOptions<List = never> {
  /** Steps that must finish first, besides those whose outputs it reads. */
  needs?: Later<unknown> | string | readonly (Later<unknown> | string)[];
  /** A reference, or a Liquid expression in a template literal. The step is skipped when it is false. */
  if?: PerItem<List, Later<unknown> | string | boolean>;
  /** Runs the step for each item. What depends on the item is given as a function of it. */
  for_each?: List;
  /** If it fails, its output is null and the workflow goes on. */
  optional?: boolean;
}

interface RetryOptions<List = never> extends StepOptions<List> {
  retry?: number | { times: number; wait?: string };
  /** For each try, such as "30s". */
  timeout?: string;
}

interface WorkOptions<List = never> extends RetryOptions<List> {
  /** Whether a model looks into its failure. */
  diagnose?: boolean;
}

interface ApprovalOptions<List = never, Shown = never> extends StepOptions<List> {
  /** It is shown, and may be edited. */
  with?: PerItem<List, Shown>;
  /** Only those who have this role may answer. */
  role?: string;
  /** When it expires. */
  timeout?: string;
}

interface DebateOptions<List = never> extends RetryOptions<List> {
  /** The first proposes, and the others review. */
  members: readonly (Agent | string | Member)[];
  /** Makes it an election among these. */
  options?: PerItem<List, Given<unknown[]>>;
  rounds?: number;
  quorum?: number;
}

interface Member {
  agent: Agent | string;
  name?: string;
  model?: string | string[];
  veto?: boolean;
}

type Text = string | Later<string>;
type Items = Later<readonly unknown[]> | readonly unknown[];
type ItemOf<List> = Resolved<List> extends readonly (infer Item)[] ? Item : never;
type OfItem<List, Value> = (item: Ref<ItemOf<List>>, index: Ref<number>) => Value;
type PerItem<List, Value> = Value | OfItem<List, Value>;

/** A function that gives this returns a `const` parameter, or its literals would widen and fit no enum. */
type With<Callee> = Fields<InputOf<Callee>>;

/** Lets the compiler see which options were given. */
type Used<Keys extends string> = { [Key in Keys]?: unknown };
type NullIf<Key, Keys> = [Extract<Keys, Key>] extends [never] ? never : null;

/** A step that was skipped or gone round gives null, and so does such an item. */
type StepRef<Output, Keys> = "for_each" extends Keys
  ? Ref<(Output | NullIf<"if" | "optional", Keys>)[] | NullIf<"if", Keys>>
  : Ref<Output | NullIf<"if" | "optional", Keys>>;

type InputOf<Callee> = Callee extends { defines: "tool"; input: infer Schema extends z.ZodType }
  ? z.input<Schema>
  : Callee extends Workflow<infer Input>
    ? Input
    : Record<string, unknown>;

type OutputOf<Callee> =
  Callee extends Tool<infer _, infer Output>
    ? AsJson<Output>
    : Callee extends Workflow<unknown, infer Output> | Agent<infer Output>
      ? Output
      : Untyped;

/** A tool's output is recorded as JSON. */
type AsJson<Value> = unknown extends Value ? Value : Value extends void ? null : Serialised<Value>;

type Serialised<Value> = unknown extends Value
  ? Value
  : Value extends { toJSON(): infer Shown }
    ? Shown
    : Value extends object
      ? { [Key in keyof Value]: Serialised<Value[Key]> }
      : Value;
