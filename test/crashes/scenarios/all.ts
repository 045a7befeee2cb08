import { AGENTS } from "./agents.ts";
import { CONVERSATIONS } from "./conversations.ts";
import { DEBATES } from "./debates.ts";
import { DIAGNOSES } from "./diagnoses.ts";
import { SERVICES } from "./services.ts";
import { WORKFLOWS } from "./workflows.ts";

export const SCENARIOS = [...WORKFLOWS, ...AGENTS, ...DIAGNOSES, ...CONVERSATIONS, ...DEBATES, ...SERVICES];
