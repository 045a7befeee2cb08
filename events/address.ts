// A stream's name is its root's name, then one key for each level of child: `ticket-9/execute-1/refund`.
// Commits name streams only by `pathOf`, so that a whole tree can be copied under another root unchanged.

/** Makes any text one level of a stream's name. */
export function escapeName(name: string): string {
  return name.replace(/[%/:\0]/g, (character) => encodeURIComponent(character));
}

function unescapeName(name: string): string {
  return name.replace(/%(25|2F|3A|00)/g, (escaped) => decodeURIComponent(escaped));
}

/** Runs share one set of ids, and their streams bear those alone. Every other kind of actor has its own. */
export function actorStream(kind: string, id: string): string {
  return `${kind}:${escapeName(id)}`;
}

/** Whether a stream is `top`, or lies anywhere below it. */
export function isWithin(stream: string, top: string): boolean {
  return stream === top || stream.startsWith(`${top}/`);
}

export function childOf(stream: string, key: string): string {
  return `${stream}/${escapeName(key)}`;
}

export function parentOf(stream: string): string | undefined {
  const end = stream.lastIndexOf("/");
  return end < 0 ? undefined : stream.slice(0, end);
}

export function rootOf(stream: string): string {
  const end = stream.indexOf("/");
  return end < 0 ? stream : stream.slice(0, end);
}

/** Whether a stream's root is a run, and not another kind of actor. */
export function isInRun(stream: string): boolean {
  return !rootOf(stream).includes(":");
}

/** Where a stream stands below its root: empty for the root itself. */
export function pathOf(stream: string): string {
  return stream.slice(rootOf(stream).length);
}

/** The id that users know a stream by: what they chose for a root, and the whole name for a child. */
export function idOf(stream: string): string {
  return stream.includes("/") ? stream : unescapeName(stream);
}

/** The `to` of commands for a stream's root: a run's id, or another actor's id without its kind. */
export function addresseeOf(stream: string): string {
  const root = rootOf(stream);
  return unescapeName(root.slice(root.indexOf(":") + 1));
}

/** The stream of a tree's budget. It lies in the tree, under a name that no child's key can have. */
export function budgetOf(stream: string): string {
  return `${rootOf(stream)}/:budget`;
}
