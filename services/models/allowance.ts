import type { ModelCall } from "../../commands/model.ts";
import type { Shortfall } from "../../events/budget.ts";
import { worstCase } from "../../events/price.ts";
import type { Books } from "./books.ts";

/** In tokens: the output limit that is worth having while other calls may free more, and the least that is of use. */
const FAIR_OUTPUT = 4096;
const LEAST_OUTPUT = 256;

/** What a reply may write. Undefined if it must ask again. */
type Allowance = { maxTokens: number | undefined } | { shortfall: Shortfall } | undefined;

export function isPaid({ price, caps }: ModelCall): boolean {
  return Boolean(price?.length) && caps.length > 0;
}

/** Nothing may be sent until this gives a limit. */
export async function reserveReply(call: ModelCall, books: Books): Promise<Allowance> {
  const { request, tokens, price, caps, insists, hasWebhook } = call;
  if (!isPaid(call)) return { maxTokens: request.maxTokens };

  const { reading, eachWritten } = worstCase(price ?? [], tokens.most);
  const wanted = request.maxTokens ?? 0;
  const priceOf = (output: number): number => reading + eachWritten * (insists ? wanted : Math.min(output, wanted));

  const amounts = { most: priceOf(wanted), fair: priceOf(FAIR_OUTPUT), least: priceOf(LEAST_OUTPUT) };
  const grant = await books.reserve({ caps, hasWebhook, ...amounts });
  if (!grant || "shortfall" in grant) return grant;

  return { maxTokens: grant.amount >= amounts.most ? wanted : Math.floor((grant.amount - reading) / eachWritten) };
}
