// Where a host of tools hands in outcomes. It is not trusted with letters, since one of those can be any command.
import { z } from "zod";
import type { Receipt, ResultLetter } from "../../commands/letter.ts";
import { mayServe, resultsFor } from "../../commands/ranks.ts";
import { parsed } from "../../commands/validation.ts";
import { Failure } from "../../events/failure.ts";
import { Json } from "../../events/json.ts";
import type { Bus } from "../../infra/bus/port.ts";

const Outcome = z.discriminatedUnion("status", [
  z.object({ status: z.literal("done"), value: Json }),
  z.object({ status: z.literal("failed"), error: Failure }),
  z.object({ status: z.literal("unknown") }),
]);

const HandedIn = z.object({
  stream: z.string(),
  key: z.string(),
  opened: z.int(),
  attempt: z.int(),
  callTo: z.string().refine((subject) => mayServe("tools", subject), "is not served by a host of tools"),
  outcome: Outcome,
});

export function serveResults(kind: string, bus: Bus, receive: (letter: ResultLetter) => Promise<Receipt>): void {
  bus.serve(resultsFor(kind), (given) => receive({ ...parsed(HandedIn, given, "result"), type: "result", kind }));
}
