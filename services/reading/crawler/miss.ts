import type { Reading } from "../../../commands/reading.ts";

/**
 * `barred` is by robots.txt, `elsewhere` on another origin, and `passing` a failure that a later try may not meet.
 */
type Kind = "gone" | "barred" | "elsewhere" | "passing" | "lasting";

/** Why an address gave no content. */
export class Miss extends Error {
  readonly kind: Kind;
  /** The address on another origin that it seems to have moved to. */
  readonly movedTo: URL | undefined;

  constructor(kind: Kind, reason: string, movedTo?: URL) {
    super(reason);
    this.kind = kind;
    this.movedTo = movedTo;
  }

  get reading(): Reading {
    const { kind, message: reason } = this;

    if (kind === "gone") return { status: "gone" };
    if (kind === "barred" || kind === "elsewhere") return { status: "skipped", reason };
    return { status: "failed", reason, ...(kind === "passing" && { isTransient: true }) };
  }
}

export function missOfStatus(status: number): Miss {
  const answer = `the server answered with status ${status}`;

  if (status === 404 || status === 410) return new Miss("gone", `Not found: ${answer}. Check the address.`);
  if (status === 408 || status === 429 || status >= 500)
    return new Miss("passing", `Unavailable: ${answer}. Try again later.`);
  return new Miss("lasting", `Refused: ${answer}. Only pages that are open to anybody can be crawled.`);
}
