import { idOf, isWithin } from "../../events/address.ts";
import { linesOf } from "../history/file.ts";
import { type Frame, framesIn, type Still, stillAt } from "../history/frames.ts";
import { checkIsRoot, type History } from "../history/history.ts";
import { type Outline, outlineOf } from "../history/outline.ts";
import { redacted } from "../history/redaction.ts";
import { chainBehind, type WhyLink } from "../history/why.ts";
import { type CheckParts, checkOf, type ReplayCheck } from "./check.ts";

/** A run and its children as they were recorded, from the log or from a file. Nothing here starts any work. */
export class Recording {
  readonly id: string;
  /** @internal The whole tree, even if this is the recording of a child. */
  readonly history: History;
  readonly #own: History;
  readonly #parts: CheckParts;

  /** @internal */
  constructor(top: string, history: History, parts: CheckParts) {
    this.id = idOf(top);
    this.history = history;
    this.#own = { ...history, top, commits: history.commits.filter(({ stream }) => isWithin(stream, top)) };
    this.#parts = parts;
  }

  /** Each event, with the state that it left its actor in. */
  frames(): Iterable<Frame> {
    return framesIn(this.#own, this.#parts);
  }

  /** The same for one event, with the actor's context and the request that its model had been sent. */
  at(n: number): Still {
    return stillAt(n, this.#own, this.#parts);
  }

  /** The commands, answers, replies, calls, passages and memories behind its result, oldest first. */
  why(): WhyLink[] {
    return chainBehind(this.#own.top, this.history, this.#parts);
  }

  outline(): Outline {
    return outlineOf(this.#own, this.#parts);
  }

  /** Where the whole run would first go differently with today's code and definitions. */
  check(): Promise<ReplayCheck> {
    return checkOf(this.history, this.#parts);
  }

  /** JSON Lines, without their line ends. `hide` names more texts to redact. */
  export({ redact = false, hide = [] }: { redact?: boolean; hide?: string[] } = {}): Iterable<string> {
    checkIsRoot(this.#own.top, "Export");
    return linesOf(redact || hide.length > 0 ? redacted(this.history, hide) : this.history);
  }
}
