import { z } from "zod";
import { toolsetOf } from "../../commands/tool.ts";
import { parsed } from "../../commands/validation.ts";
import { Duration } from "../../events/duration.ts";

export interface ToolContext<Secret extends string = never> {
  /** The idempotency key: the same for every attempt at this call, and for no other call. */
  readonly key: string;
  /** Aborted when the run is cancelled, or the call outlasts its timeout. */
  readonly signal: AbortSignal;
  /** The id of the root run. */
  readonly run: string;
  /** Whose data the run holds, if it was started with a `subject`. */
  readonly subject: string | undefined;
  /** The agent that makes the call, if one does. */
  readonly agent: string | undefined;
  /** Whether a person approved this very call, or all of its kind for this run. */
  readonly approved: boolean;
  /** The shell commands that this run may use without asking. */
  readonly allow: readonly string[];
  /** The folder that the run works in: the project's, or a worktree of it. */
  readonly dir: string;
  /** Globs of the files there that the run may not change. */
  readonly protect: readonly string[];
  /** The values of the variables that the tool names in its `secrets`. */
  readonly secrets: Readonly<Record<Secret, string>>;
}

/** `run`, `dir` and `protect` are those of the call that is being undone. `key` is the compensation's own. */
export interface UndoContext<Secret extends string = never> extends ToolContext<Secret> {
  /** The idempotency key of that call. */
  readonly undoes: string;
}

/** Why a call must wait for a person. */
export interface Approval {
  reason: string;
  /** What an answer of "always" would cover for the rest of the run. Without it, that answer is not offered. */
  scope?: string;
  /** Only those whom the settings list under this role may answer. */
  role?: string;
  /** Such as "24h". The call fails if nobody has answered by then. */
  expires?: string;
}

type Awaitable<T> = T | Promise<T>;

export interface ToolOptions<Input extends z.ZodType = z.ZodType, Output = unknown, Secret extends string = never> {
  name: string;
  description: string;
  input: Input;
  /** "safe" may run again after a crash. "never", the default, runs at most once. */
  repeat?: "safe" | "never";
  /** It changes nothing, so it is safe to repeat and a plan that uses it needs no debate. */
  readOnly?: boolean;
  /** The same arguments again change nothing more, whatever the key. So it is safe to repeat, in a new try too. */
  idempotent?: boolean;
  /** A function decides call by call, and must change nothing. */
  approval?:
    | boolean
    | Partial<Approval>
    | ((input: z.output<Input>, context: ToolContext) => Awaitable<Partial<Approval> | boolean>);
  /** Such as "30s". The default is an hour. */
  timeout?: string;
  /** Variables that it needs from the environment or `.env` of the process that runs it. */
  secrets?: readonly Secret[];
  run(input: z.output<Input>, context: ToolContext<NoInfer<Secret>>): Awaitable<Output>;
  /** Asked after a crash: the call's output if it did happen, else null or undefined. */
  check?(input: z.output<Input>, context: ToolContext<NoInfer<Secret>>): Awaitable<NoInfer<Output> | null | undefined>;
  /** Takes back a call that finished, for `troupe undo`. After a crash it is repeated only if `run` may be. */
  undo?(input: z.output<Input>, output: NoInfer<Output>, context: UndoContext<NoInfer<Secret>>): unknown;
}

export interface Tool<Input extends z.ZodType = z.ZodType, Output = unknown, Secret extends string = string>
  extends ToolOptions<Input, Output, Secret> {
  readonly defines: "tool";
}

/** A tool of any input, as registries hold them. */
// biome-ignore lint/suspicious/noExplicitAny: `approval` takes the input, so no narrower type covers every tool
export type AnyTool = Tool<z.ZodType<any>>;

const callback = z.custom((value) => typeof value === "function", "must be a function");

export const ApprovalTerms = z.strictObject({
  reason: z.string().optional(),
  scope: z.string().optional(),
  role: z.string().min(1).optional(),
  expires: Duration.optional(),
});

// Strict, because a misspelt `approval` would otherwise let a tool run unasked.
const Options = z.strictObject({
  name: z
    .string()
    .regex(/^[\w.:-]{1,128}$/, "must be 1 to 128 letters, digits or any of _ . : -")
    .refine((name) => !toolsetOf(name), "must not begin with mcp:, api: or db:, which name the settings' toolsets"),
  description: z.string().min(1),
  input: z.instanceof(z.ZodType, { error: "must be a zod schema, such as z.object({})" }),
  repeat: z.enum(["safe", "never"]).optional(),
  readOnly: z.boolean().optional(),
  idempotent: z.boolean().optional(),
  approval: z
    .union([z.boolean(), callback, ApprovalTerms], "must be true, false, a function, or { role, expires }")
    .optional(),
  timeout: Duration.optional(),
  secrets: z.array(z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name, and not its value")).optional(),
  run: callback,
  check: callback.optional(),
  undo: callback.optional(),
});

export function defineTool<Input extends z.ZodType, Output, const Secret extends string = never>(
  options: ToolOptions<Input, Output, Secret>,
): Tool<Input, Output, Secret> {
  parsed(Options, options, `tool "${options?.name}"`);
  return { ...options, defines: "tool" };
}
