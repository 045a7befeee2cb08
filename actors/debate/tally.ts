import type { Motion, Resolution } from "../../events/debate.ts";
import { canonical, isObject, type Json } from "../../events/json.ts";
import type { Opinion } from "../../events/plan.ts";
import { isVeto } from "../plans/verdict.ts";
import type { Debate } from "./machine.ts";

interface Veto {
  member: string;
  opinion: Opinion;
}

/** A veto stands until the proposal changes in substance. Otherwise asking again would be a way round it. */
export function standingVeto({ record, proposal }: Debate, motion: Motion): Veto | undefined {
  const substance = (of: Json): string => canonical(motion.matter.type === "plan" && isObject(of) ? of.steps : of);

  return record.find(
    (said) => vetoes(said, motion) && !said.opinion.unreadable && substance(said.proposal) === substance(proposal),
  );
}

export function tallyVotes(debate: Debate, motion: Motion): Resolution {
  const { proposal: result, reviews, votes } = debate;
  const subject = motion.matter.type === "plan" ? "plan" : "proposal";

  const said = [...Object.entries(votes), ...Object.entries(reviews)].map(([member, opinion]) => ({ member, opinion }));
  const veto = said.find((each) => vetoes(each, motion)) ?? standingVeto(debate, motion);
  if (veto) {
    const who = subject === "plan" ? veto.member.replace(/^./, (first) => first.toUpperCase()) : `"${veto.member}"`;
    const cause = veto.opinion.unreadable
      ? `${who}'s verdict could not be read, which is a no.`
      : `${who} vetoed the ${subject}:`;
    return { approved: false, by: "veto", reason: `${cause} ${veto.opinion.reason}`, result, votes };
  }

  const against = Object.entries(votes).filter(([, vote]) => !vote.approve);
  const ayes = Object.keys(votes).length - against.length;
  const { quorum } = motion.definition;
  if (ayes >= quorum) {
    return { approved: true, by: "vote", reason: `Approved by ${ayes} votes to ${against.length}.`, result, votes };
  }

  const reasons = against.map(([member, vote]) => `\n${member}: ${vote.reason}`).join("");
  const reason = `The ${subject} was rejected: it had ${ayes} of the ${quorum} votes that it needed.${reasons}`;
  return { approved: false, by: "vote", reason, result, votes };
}

/** An option wins with a quorum, and more votes than any other. */
export function tallyBallots({ ballots: votes }: Debate, { definition: { quorum, members } }: Motion): Resolution {
  const counts = new Map<string, number>();
  for (const { choice } of Object.values(votes)) if (choice !== null) counts.set(choice, (counts.get(choice) ?? 0) + 1);

  const ranking = [...counts].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1));
  const [[result, most] = [null, 0], [, nextMost] = [null, 0]] = ranking;
  if (most >= quorum && most > nextMost) {
    return { approved: true, by: "vote", reason: `${result} won ${most} of ${members.length} votes.`, result, votes };
  }

  const standings = ranking.map(([option, count]) => `${option} had ${count}`).join(", ") || "no vote could be read";
  const reason = `No option had a lead and ${quorum} votes: ${standings}.`;
  return { approved: false, by: "vote", reason, result: null, votes };
}

function vetoes({ member, opinion }: Veto, { definition }: Motion): boolean {
  return isVeto(opinion) && definition.members.some(({ name, hasVeto }) => hasVeto && name === member);
}
