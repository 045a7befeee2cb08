import type { ModelFailure } from "../../infra/models/port.ts";
import { type Item, ordersIn } from "./embedding-order.ts";
import { cautiousTokens, cutTo } from "./embedding-size.ts";

/** In tokens. A model that refuses less than this is not refusing it for its length. */
const SHORTEST_CUT = 64;

/**
 * What to send in place of a batch that was refused, or nothing if the refusal stands. The services seldom say which
 * text they mean, so it is found by halving.
 */
export function smallerBatches(items: Item[], { code }: ModelFailure): Item[][] {
  if (code === "overflow") return items.length > 1 ? halves(items) : items.flatMap(shortened);

  const orders = ordersIn(items);
  if (code !== "bad_request" || orders.length === 1) return [];
  return halves(orders).map((half) => items.filter(({ order }) => half.includes(order)));
}

function halves<Element>(list: Element[]): Element[][] {
  const middle = Math.ceil(list.length / 2);
  return [list.slice(0, middle), list.slice(middle)];
}

function shortened(item: Item): Item[][] {
  const tokens = Math.floor(cautiousTokens(item.text) / 2);
  return tokens < SHORTEST_CUT ? [] : [[{ ...item, text: cutTo(tokens, item.text) }]];
}
