// Every subject that Troupe uses. Text that a user chose appears only as one `token`.
// server.conf grants them by rank, so each that ranks share says which it is for, and which it is from.
import { createHash } from "node:crypto";
import { unescape as decoded } from "node:querystring";
import { RANKS, type Rank } from "../../../commands/ranks.ts";

export const COMMANDS = "troupe.cmd";
export const SIGNED_COMMANDS = "troupe.as";
export const EVENTS = "troupe.evt";
export const WORK = "troupe.work";
export const DEAD = "troupe.dead";

/** Any id fits. A server hangs up on a line of 4,096 bytes, which holds a subject and its reply's. */
const LONGEST_TOKEN = 2400;

export function callsTo(host: string, from: Rank): string {
  return `troupe.call.${rankOf(host)}.${from}.${host}`;
}

export function repliesTo(rank: Rank, from: Rank): string {
  return `troupe.reply.${rank}.${from}`;
}

export function rollCallOf(rank: Rank, from: Rank): string {
  return `troupe.roll.${rank}.${from}`;
}

export function beatsOf(rank: Rank): string {
  return `troupe.beat.${rank}`;
}

/** A host's id begins with its rank, unless that is `host`. So no rank can speak under another's ids. */
export function rankOf(host: string): Rank {
  return RANKS.find((rank) => host.startsWith(`${rank}_`)) ?? "host";
}

/** The lower ranks have no dealings with each other. */
export function ranksHeardBy(rank: Rank): readonly Rank[] {
  return rank === "host" ? RANKS : ["host"];
}

/** Letters, digits, `-` and `_` stand as they are. Each other byte of the UTF-8 is `%XX`. Too long a text is hashed. */
export function token(text: string): string {
  const spelled = text.replace(/[^\w-]+/g, escaped);
  return spelled.length <= LONGEST_TOKEN ? spelled : `%%${createHash("sha256").update(text).digest("hex")}`;
}

function escaped(text: string): string {
  return Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");
}

/** Undefined unless `token` gives exactly this, so that no text has two spellings. */
export function textOf(given: string): string | undefined {
  const text = decoded(given);
  return token(text) === given ? text : undefined;
}

/** A name on the bus, such as `tool:refund` or `refused`, as one or two tokens. */
export function tokensOf(name: string): string {
  const colon = name.indexOf(":");
  return colon < 0 ? token(name) : `${token(name.slice(0, colon))}.${token(name.slice(colon + 1))}`;
}

export function nameIn(tokens: string): string {
  return decoded(tokens.replace(".", ":"));
}

export function topicSubject(topic: string): string {
  return `troupe.${tokensOf(topic)}`.replace(/\.$/, ".*");
}
