import { JsonObject } from "../../../events/json.ts";
import { BUILT_IN_COMMANDS, catalogueOf } from "../../dispatch/catalogue.ts";
import { type Route, route } from "../route.ts";
import { sendCommand } from "./commands.ts";
import { checkWorkflow, getWorkflow, listTools, saveWorkflow } from "./editing.ts";
import { followEvents } from "./events.ts";
import { getLiveness, getMetrics, getReadiness, getVitals } from "./health.ts";
import { getChart, getLogs, getOutline, getStill } from "./history.ts";
import { listBases, listDocuments, listLessons, removeLesson } from "./knowledge.ts";
import { openApiOf } from "./openapi.ts";
import { getAsset, getPage } from "./page.ts";
import { getCatalogue, getStats, getTrends } from "./project.ts";
import { getInbox, getRun, listRuns } from "./runs.ts";
import { createToken, getIdentity, listTokens, revokeToken } from "./tokens.ts";

/** Making one takes long, and anyone may ask. A reload gives the project a new registry of actors. */
const documents = new WeakMap<object, string>();

const getOpenApi: Route = route({
  name: "getOpenApi",
  method: "GET",
  path: "/openapi.json",
  summary: "Gives this document. With a token, it has the commands of the project's own actors too.",
  audience: "anyone",
  answer: JsonObject,

  async handle({ caller }, { project }) {
    const source = caller ? project.actors : BUILT_IN_COMMANDS;
    const text =
      documents.get(source) ?? JSON.stringify(openApiOf(ROUTES, caller ? catalogueOf(project) : BUILT_IN_COMMANDS));

    documents.set(source, text);
    return new Response(text, { headers: { "content-type": "application/json; charset=utf-8" } });
  },
});

export const ROUTES: readonly Route[] = [
  ...[sendCommand, listRuns, getRun, getInbox, followEvents],
  ...[getStill, getOutline, getLogs, getChart],
  ...[getCatalogue, getStats, getTrends, getVitals],
  ...[listBases, listDocuments, listLessons, removeLesson],
  ...[listTools, getWorkflow, saveWorkflow, checkWorkflow],
  ...[getIdentity, listTokens, createToken, revokeToken],
  ...[getPage, getAsset, getOpenApi, getLiveness, getReadiness, getMetrics],
];
