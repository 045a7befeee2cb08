// n8n saves static data when it activates a workflow, and when a poll gives items. An empty poll's place may be
// forgotten, which does no harm: reading that stretch of the log again finds nothing again.
import { type IPollFunctions, NodeOperationError } from "n8n-workflow";
import { readFeed, type TroupeEvent } from "../../gateway/feed.ts";
import { GatewayError } from "../../gateway/request.ts";
import type { Filter } from "./filter.ts";

/** Of one poll. The rest is left for the next. */
const MOST_EVENTS = 1000;
const MOST_CHARACTERS = 16_000_000;

interface Batch {
  events: TroupeEvent[];
  after: string;
}

/** The events since the last poll. The first poll only takes a place. */
export async function takeNews(context: IPollFunctions, filter: Filter): Promise<TroupeEvent[]> {
  const place: { after?: string } = context.getWorkflowStaticData("node");
  const from = place.after;
  const { events, after } = await (from === undefined ? present(context, filter) : batchAfter(context, filter, from));

  // A slow poll can be overtaken by the next, which has then given these events.
  if (place.after !== from) return [];

  place.after = after;
  return events;
}

/** For a test in the editor. It moves no place. */
export async function latest(context: IPollFunctions, { query, keeps }: Filter): Promise<TroupeEvent[]> {
  let found: TroupeEvent[] = [];
  for await (const { event } of readFeed(context, query)) if (event && (await keeps(event))) found = [event];

  return found;
}

/** Asked of the whole log, since the filter's run need not have started. */
async function present(context: IPollFunctions, { query: { types } }: Filter): Promise<Batch> {
  for await (const { id } of readFeed(context, { types, after: "now" })) return { events: [], after: id };

  throw new NodeOperationError(context.getNode(), "The address gave no feed of events. Is it a Troupe gateway?");
}

async function batchAfter(context: IPollFunctions, filter: Filter, after: string): Promise<Batch> {
  return readBatch(context, filter, after).catch((error: unknown) => {
    if (!(error instanceof GatewayError)) throw error;

    const hasNotStarted = filter.query.run !== undefined && error.errorCode === "not_found";
    if (hasNotStarted) return { events: [], after };

    if (error.httpCode === "400")
      error.description = "If the log was replaced, add the trigger again under a new name.";
    throw error;
  });
}

async function readBatch(context: IPollFunctions, { query, keeps }: Filter, after: string): Promise<Batch> {
  const batch: Batch = { events: [], after };
  let characters = 0;

  for await (const { id, event, size } of readFeed(context, { ...query, after })) {
    batch.after = id;
    if (!event || !(await keeps(event))) continue;

    batch.events.push(event);
    characters += size;
    if (batch.events.length >= MOST_EVENTS || characters >= MOST_CHARACTERS) break;
  }

  return batch;
}
