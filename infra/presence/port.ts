/**
 * - `draining`: it is finishing the calls that it has, and starts no more.
 * - `suspect`: it has gone quiet, and may only be slow.
 * - `dead`: it is known to have gone.
 */
export type Liveness = "alive" | "draining" | "suspect" | "dead";

/** Which hosts are there. It is only a hint: a wrong answer costs time, and the log still decides. */
export interface Presence {
  /** This host's id, random at each start. */
  readonly host: string;
  /** Makes this host count as alive until it closes or dies. It must come before the host owns anything. */
  announce(): void;
  /** A host suspects itself while others may not be hearing it. */
  check(host: string): Liveness;
  close(): void;
}
