// `troupe/client`: for Node and for browsers.
export type { SearchResult } from "../../commands/knowledge.ts";
export { Problem } from "../../commands/problem.ts";
export type { Accepted } from "../../commands/reply.ts";
export type { Grant, Role } from "../../events/access.ts";
export type { Envelope } from "../../events/envelope.ts";
export type { Delta } from "../models/deltas.ts";
export type { RunStatus, RunSummary } from "../runs/summary.ts";
export type { Wait } from "../runs/waits.ts";
export { type Client, createClient, type RemoteStart } from "./client.ts";
export type { CommandOf } from "./commands.ts";
export type { ClientOptions } from "./connection.ts";
export type { FeedOptions, Update } from "./feed.ts";
export type { RemoteRun } from "./run.ts";
