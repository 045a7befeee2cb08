import type { Problem } from "../../commands/problem.ts";
import { Draft } from "./draft.ts";
import type { Host } from "./host.ts";
import { blankImage, type Image } from "./image.ts";
import { type Input, take } from "./inputs.ts";
import { type Claim, claim, isInOtherHands, ownerAfter } from "./ownership.ts";
import { orQuarantine } from "./quarantine.ts";

/** `proceed` may fill this many commits in a row before it is taken to be going round in circles. */
const MOST_UNFINISHED = 100;

export interface Situation {
  stream: string;
  /** Undefined while the stream is empty. */
  image: Image | undefined;
  inputs: readonly Input[];
  hasCalls: boolean;
  /** How many commits in a row `proceed` has filled. */
  unfinished: number;
}

export interface Round {
  draft: Draft | undefined;
  /** For each input that was taken, from the first: why it was refused, if it was. */
  answers: (Problem | undefined)[];
  claim: Claim | undefined;
  owner: string | undefined;
}

/** Decides an actor's next commit from as many of its waiting inputs as fit. */
export function decideRound(host: Host, situation: Situation): Round {
  const { stream, image, inputs, hasCalls } = situation;
  const now = host.clock.now();
  const drives = (draft: Draft): boolean => host.drives(stream, draft.image.actor.kind);
  const answers: Round["answers"] = [];

  let draft = image && new Draft(image, now, host.scrub);
  if (draft && drives(draft)) review(draft, host, situation);

  for (const input of inputs) {
    if (draft?.isFull) break;

    // Only a command that is accepted gives an empty stream its kind.
    const target = draft ?? firstDraft(host, input, now);
    answers.push(target && take(target, input, host.newId));
    if (target && !target.isEmpty) draft = target;
  }

  if (!draft) return { draft, answers, claim: undefined, owner: undefined };

  const { defect, quarantine } = draft.image;
  const made = drives(draft) && !defect && !quarantine ? claim(draft, host, hasCalls) : undefined;
  return { draft, answers, claim: made, owner: ownerAfter(draft, host, made) };
}

function firstDraft({ actors, scrub }: Host, input: Input, now: number): Draft | undefined {
  const actor = input.type === "command" && actors.get(input.kind);
  return actor ? new Draft(blankImage(actor, input.stream, input.origin), now, scrub) : undefined;
}

/** Imposes a quarantine, and goes on with whatever an earlier commit had no room for. */
function review(draft: Draft, host: Host, { unfinished }: Situation): void {
  const { defect, quarantine, owner, wake } = draft.image;

  if (defect) {
    // A live owner may have code that does fit.
    if (!quarantine && !isInOtherHands(owner, host)) draft.note("actor.quarantined", { reason: defect });
    return;
  }

  if (quarantine || wake !== 0) return;

  orQuarantine(draft, "its next step", () => {
    if (unfinished >= MOST_UNFINISHED) throw new Error("proceed never comes to rest");
    draft.decide({}, []);
  });
}
