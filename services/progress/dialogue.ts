// A conversation is shown turn by turn, though one Coder stays for all of it.
import { type Node, set } from "./node.ts";
import type { Change } from "./scene.ts";

const USER = "you";
const CODER = "coder";

export const ofDialogue: Change = ({ type, data }, { run, add }) => {
  const coder = run.children.findLast(({ key }) => key.startsWith(CODER));
  const user = run.children.findLast(({ label }) => label === USER);

  switch (type) {
    case "conversation.replied":
      if (coder && coder.mark !== "failed") coder.gist = data.text;
      return undefined;
    case "question.asked":
      set(add(data.call, USER), "waiting");
      return coder?.mark === "running" ? set(coder, "done") : undefined;
    case "request.withdrawn":
      return void (user && set(user, "cancelled"));
    case "message.queued":
      return set(Object.assign(user?.gist === "" ? user : add(USER, USER), { gist: data.text }), "done");

    // One that has failed is followed by a new run, which gets its node as any does.
    case "conversation.routed":
      if (data.next === "coder" && coder?.mark === "done") add(coder.key, CODER);
      return undefined;
  }
};

/** What has been done about the user's latest message, and whether it is their turn again. */
export function latestTurn({ children }: Node): { work: Node[]; isOver: boolean } {
  const start = children.findLastIndex(({ label, mark }) => label === USER && mark === "done") + 1;
  const nodes = children.slice(start);

  return { work: nodes.filter(({ label }) => label !== USER), isOver: nodes.some(({ label }) => label === USER) };
}
