import { Motion } from "../events/debate.ts";
import type { Typed } from "../events/schemas.ts";
import { cancelCommands } from "./run.ts";

export const debateCommands = { "debate.launch": Motion, ...cancelCommands };

export type DebateCommand = Typed<typeof debateCommands>;
