import { Case } from "../events/diagnosis.ts";
import type { Typed } from "../events/schemas.ts";
import { cancelCommands, delayCommands, signedCommands } from "./run.ts";

export const diagnosisCommands = { "diagnosis.launch": Case, ...cancelCommands, ...delayCommands, ...signedCommands };

export type DiagnosisCommand = Typed<typeof diagnosisCommands>;
