import type { Origin, Position } from "../events/commit.ts";
import type { Failure } from "../events/failure.ts";
import type { Json } from "../events/json.ts";

/** Proof that a command is on disk. Sending the same id again gives the same receipt. */
export interface Receipt {
  id?: string;
  stream: string;
  version: number;
  position: Position;
  /** From an actor that answers its commands. */
  answer?: Json;
}

/** How an effect ended. `unknown` means that it may or may not have happened. */
export type Outcome =
  | (({ status: "done"; value: Json } | { status: "failed"; error: Failure }) & {
      /** The call was not made: a fork was given this in its place. */
      isBorrowed?: true;
    })
  | { status: "unknown"; reason?: string };

export interface CommandLetter {
  type: "command";
  stream: string;
  kind: string;
  command: { type: string; id?: string; data: unknown };
  from?: string;
  origin?: Origin;
}

/** How an effect ended, from elsewhere: a child's last word, or the outcome of a call whose caller has gone. */
export interface ResultLetter {
  type: "result";
  stream: string;
  kind: string;
  key: string;
  opened: number;
  attempt?: number;
  /** With this, it is dropped unless the effect is a call to that bus subject. */
  callTo?: string;
  outcome: Outcome;
}

export const RELEASES = ["retry", "reconcile", "abandon"] as const;
export type Release = (typeof RELEASES)[number];

/** Ends a quarantine. `command` joins the same commit. */
export interface ReleaseLetter {
  type: "release";
  how: Release;
  stream: string;
  kind: string;
  command?: CommandLetter["command"];
  from?: string;
}

/** What travels to an actor's mailbox. */
export type Letter = CommandLetter | ResultLetter | ReleaseLetter;

/** One attempt at a call effect, as whoever serves it receives it. */
export interface Call<Input = Json> {
  input: Input;
  /** The idempotency key. */
  key: string;
  /** The id of the caller's log. */
  log: string;
  stream: string;
  kind: string;
  /** Whose data the caller's run holds. */
  subject?: string;
  fork?: Origin["fork"];
  effect: string;
  opened: number;
  attempt: number;
  /** What the caller takes it to be. */
  repeat: "safe" | "never";
}

export function failed(code: string, message: string): Outcome {
  return { status: "failed", error: { code, message } };
}

export const CANCELLED: Outcome = failed("cancelled", "It was cancelled.");
export const UNKNOWN: Outcome = { status: "unknown" };
