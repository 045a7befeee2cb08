// Every subject that Troupe uses. Text that a user chose appears only as one `token`.

export const COMMANDS = "troupe.cmd";
export const EVENTS = "troupe.evt";
export const WORK = "troupe.work";
export const DEAD = "troupe.dead";
export const CALLS = "troupe.call";
export const BEATS = "troupe.hosts.beat";
export const ROLL_CALL = "troupe.hosts.roll";

/** Letters, digits, `-` and `_` stand as they are. Each other byte of the UTF-8 is `%XX`. */
export function token(text: string): string {
  return text.replace(/[^\w-]+/g, (run) => Buffer.from(run).toString("hex").toUpperCase().replace(/../g, "%$&"));
}

/** A name on the bus, such as `tool:refund` or `refused`, as one or two tokens. */
export function tokensOf(name: string): string {
  const colon = name.indexOf(":");
  return colon < 0 ? token(name) : `${token(name.slice(0, colon))}.${token(name.slice(colon + 1))}`;
}

export function topicSubject(topic: string): string {
  return `troupe.${tokensOf(topic)}`.replace(/\.$/, ".*");
}
