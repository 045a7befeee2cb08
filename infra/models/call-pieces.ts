import type { CallPart } from "../../events/model.ts";
import { MOST_CALLS, spelledCall } from "./draft.ts";
import { parseObject } from "./parse-object.ts";

/** A piece of a call in a chat completions stream. Servers differ in what they leave out, or repeat. */
export interface CallPiece {
  index?: number;
  id?: string;
  name?: string;
  arguments: string;
}

export function joinCalls(pieces: readonly CallPiece[]): CallPart[] {
  const calls: CallPiece[] = [];

  for (const piece of pieces) {
    // The reply is refused anyway, and each further call would be sought among all the others.
    if (calls.length > MOST_CALLS) break;

    const call = candidate(calls, piece);

    if (call && !startsAnother(piece, call)) {
      call.id ||= piece.id;
      call.name ||= piece.name;
      call.arguments += piece.arguments;
    } else {
      calls.push({ ...piece });
    }
  }

  return calls.map((call) => spelledCall(call.id, call.name ?? "", call.arguments));
}

function candidate(calls: readonly CallPiece[], { index, id }: CallPiece): CallPiece | undefined {
  const here = calls.filter((call) => index === undefined || call.index === index);
  return here.findLast((call) => id && call.id === id) ?? here.at(-1);
}

/** Some servers put every call at index 0, so an index alone does not tell calls apart. */
function startsAnother(piece: CallPiece, call: CallPiece): boolean {
  if (!piece.name || !call.name) return false;
  if (piece.name !== call.name || (piece.id && call.id && piece.id !== call.id)) return true;

  const isEcho = !piece.arguments.trim() && (piece.id || piece.index !== undefined);

  // Some name the tool in every piece, and reading all the arguments again for each would be slow.
  return !isEcho && /^\s*(\{|$)/.test(piece.arguments) && parseObject(call.arguments) !== undefined;
}
