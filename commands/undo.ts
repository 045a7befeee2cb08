import type { Typed } from "../events/schemas.ts";
import { undoEvents } from "../events/undo.ts";
import { cancelCommands, signedCommands } from "./run.ts";

export const undoCommands = {
  "undo.launch": undoEvents["undo.started"],
  "run.resolve": signedCommands["run.resolve"],
  ...cancelCommands,
};

export type UndoCommand = Typed<typeof undoCommands>;
