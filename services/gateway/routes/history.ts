// What is on record of one run.
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { idOf, rootOf } from "../../../events/address.ts";
import { Chart, chartOf } from "../../history/charts.ts";
import { readHistory } from "../../history/history.ts";
import { Outline, outlineOf } from "../../history/outline.ts";
import { RemoteStill, remoteStillAt } from "../../history/remote-still.ts";
import { LogLine } from "../../logging/logbook.ts";
import { type Route, route } from "../route.ts";

export const getStill: Route = route({
  name: "getStill",
  method: "GET",
  path: "/api/runs/{id}/still",
  summary: "Gives one event, the state that it left its actor in, and the request that its model had been sent.",
  audience: "scoped",
  query: z.strictObject({ at: z.int().min(1).describe("The event's number, from 1, over the whole tree.") }),
  answer: RemoteStill,
  handle: async ({ caller, param, query }, parts) =>
    remoteStillAt(query.at, (await parts.warden.find(caller, param)).id, parts),
});

export const getOutline: Route = route({
  name: "getOutline",
  method: "GET",
  path: "/api/runs/{id}/outline",
  summary: "Gives a run's path, calls, output, tokens, cost and time, to compare it with another.",
  audience: "scoped",
  answer: Outline,

  async handle({ caller, param }, parts) {
    const { id } = await parts.warden.find(caller, param);
    return outlineOf(await readHistory(id, parts), parts);
  },
});

export const getLogs: Route = route({
  name: "getLogs",
  method: "GET",
  path: "/api/runs/{id}/logs",
  summary: "Gives what this process has lately logged about a run's tree.",
  audience: "scoped",
  answer: z.array(LogLine),
  handle: async ({ caller, param }, { warden, logbook }) =>
    logbook.of(idOf(rootOf((await warden.find(caller, param)).id))),
});

export const getChart: Route = route({
  name: "getChart",
  method: "GET",
  path: "/api/charts/{kind}",
  summary: "Gives the statechart of a kind of actor.",
  audience: "scoped",
  answer: Chart,

  async handle({ param }, { actors }) {
    const actor = actors.get(param);

    if (!actor) throw new Problem("not_found", `There is no kind of actor "${param}".`);
    return chartOf(actor.machine);
  },
});
