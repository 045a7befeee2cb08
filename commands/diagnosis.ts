import { Case } from "../events/diagnosis.ts";
import type { Typed } from "../events/schemas.ts";
import { cancelCommands, signedCommands } from "./run.ts";

export const diagnosisCommands = { "diagnosis.launch": Case, ...cancelCommands, ...signedCommands };

export type DiagnosisCommand = Typed<typeof diagnosisCommands>;
