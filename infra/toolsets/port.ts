import type { Json, JsonObject } from "../../events/json.ts";
import type { Clock } from "../clock/port.ts";

export interface MemberContext {
  /** The idempotency key: the same for every attempt at this call. */
  key: string;
  /** Aborted on a cancel or a timeout. */
  signal: AbortSignal;
}

/** One tool of a service. Its name, description and schema may be the service's own words. */
export interface Member {
  name: string;
  description: string;
  /** A JSON Schema of an object. `run` is given only what fits it, as far as it can be checked. */
  input: JsonObject;
  readOnly?: boolean;
  idempotent?: boolean;
  /** It throws `NoAnswer` if the service may have acted. Any other error says that the call failed. */
  run(input: JsonObject, context: MemberContext): Promise<Json>;
}

/** The tools of one service. It connects when it is first used, and again after any outage. */
export interface Toolset {
  /** As they are now. It is asked before every call, so it gives the same array for as long as nothing changes. */
  members(): Promise<readonly Member[]>;
  close(): Promise<void>;
}

export interface Surroundings {
  /** The project's folder, which relative paths start from. */
  dir: string;
  clock: Clock;
  warn(details: object, message: string): void;
}

/** A request may have reached its service, and no answer came. Unless it is safe to repeat, its outcome is unknown. */
export class NoAnswer extends Error {}

/** The service has acted, and its answer cannot be used. The call fails, and is not tried again. */
export class Unusable extends Error {}
