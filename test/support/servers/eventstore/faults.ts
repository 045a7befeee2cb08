import { status } from "@grpc/grpc-js";
import { Refusal } from "./protocol.ts";

type Counted = "unavailable" | "lostAnswers" | "stalledAppends" | "stalledReads" | "stalledSubscriptions";

/** A number says how many of the next calls meet that fault. `Infinity` means all of them. */
export class Faults {
  /** Calls of any kind that are answered UNAVAILABLE, with nothing done. */
  unavailable = 0;
  /** Appends that are carried out, and then answered UNAVAILABLE. */
  lostAnswers = 0;
  /** Appends that are carried out, and never answered. */
  stalledAppends = 0;
  /** Reads that are never answered. */
  stalledReads = 0;
  /** Subscriptions that stay open, and bring nothing. */
  stalledSubscriptions = 0;
  deniesAccess = false;
  /** The protocol lets a successful append go without a position. This does so for repeated ones. */
  omitsRepeatedPositions = false;
  /** Makes this a follower, which sends callers that require the leader to that loopback port. */
  leaderPort: number | undefined;

  /** A function for each open subscription, which ends it. */
  readonly subscriptions = new Set<() => void>();

  /** Ends every subscription with an OK status. */
  endSubscriptions(): void {
    for (const end of this.subscriptions) end();
  }

  /** Whether this call meets the fault. */
  take(fault: Counted): boolean {
    if (this[fault] <= 0) return false;

    this[fault]--;
    return true;
  }

  /** Throws if the call is to be turned away. */
  admit(requiresLeader: boolean): void {
    if (this.take("unavailable")) throw new Refusal(status.UNAVAILABLE, "Server Is Not Ready");
    if (this.deniesAccess) throw new Refusal(status.PERMISSION_DENIED, "Access Denied", { exception: "access-denied" });

    if (requiresLeader && this.leaderPort !== undefined) {
      throw new Refusal(status.NOT_FOUND, "Leader info available", {
        exception: "not-leader",
        "leader-endpoint-host": "127.0.0.1",
        "leader-endpoint-port": String(this.leaderPort),
      });
    }
  }
}
