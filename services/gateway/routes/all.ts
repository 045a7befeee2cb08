import { z } from "zod";
import { JsonObject } from "../../../events/json.ts";
import packageJson from "../../../package.json" with { type: "json" };
import { BUILT_IN_COMMANDS, catalogueOf } from "../../dispatch/catalogue.ts";
import { type Route, route } from "../route.ts";
import { sendCommand } from "./commands.ts";
import { followEvents } from "./events.ts";
import { getLiveness, getMetrics, getReadiness } from "./health.ts";
import { openApiOf } from "./openapi.ts";
import { getCatalogue, getStats, listBases, listDocuments } from "./project.ts";
import { getRun, listRuns } from "./runs.ts";
import { createToken, getIdentity, listTokens, revokeToken } from "./tokens.ts";

const getIndex: Route = route({
  name: "getIndex",
  method: "GET",
  path: "/",
  summary: "Says what this is.",
  audience: "anyone",
  answer: z.object({ name: z.string(), version: z.string(), openapi: z.string() }),
  handle: async () => ({ name: "troupe", version: packageJson.version, openapi: "/openapi.json" }),
});

const getOpenApi: Route = route({
  name: "getOpenApi",
  method: "GET",
  path: "/openapi.json",
  summary: "Gives this document. With a token, it has the commands of the project's own actors too.",
  audience: "anyone",
  answer: JsonObject,
  handle: async ({ caller }, { project }) => openApiOf(ROUTES, caller ? catalogueOf(project) : BUILT_IN_COMMANDS),
});

export const ROUTES: readonly Route[] = [
  ...[sendCommand, listRuns, getRun, followEvents],
  ...[getCatalogue, listBases, listDocuments, getStats],
  ...[getIdentity, listTokens, createToken, revokeToken],
  ...[getIndex, getOpenApi, getLiveness, getReadiness, getMetrics],
];
