import { Command } from "../../commands/command.ts";
import type { Audience, Route } from "../../services/gateway/route.ts";
import { ROUTES } from "../../services/gateway/routes/all.ts";
import { RunSummary } from "../../services/runs/summary.ts";
import { fieldTable, shapeOf } from "./fields.ts";
import { anchorOf, code, page, table } from "./markdown.ts";

export function httpPage(): string {
  return page(
    "HTTP API",
    "The routes of `troupe serve`. [The guide](../guides/http.md) shows them at work, and a running gateway gives " +
      "every request's and answer's schema at `/openapi.json`.",
    table(["Route", "Token", "Does"], ROUTES.map(rowOf)),
    ...ROUTES.filter(hasInput).flatMap(sectionOf),
    "## A run's summary",
    "The gateway, the library and `--json` all describe a run in this way.",
    fieldTable(shapeOf(RunSummary), "optional"),
  );
}

function nameOf({ method, path }: Route): string {
  return `${method} ${path}`;
}

function hasInput({ query, body }: Route): boolean {
  return Boolean(query ?? body);
}

function rowOf(route: Route): string[] {
  const name = code(nameOf(route));
  return [hasInput(route) ? `[${name}](#${anchorOf(nameOf(route))})` : name, tokenFor(route.audience), route.summary];
}

function tokenFor(audience: Audience): string {
  if (audience === "anyone") return "None";
  return audience === "scoped" ? "Any, within its roles" : `${code(audience)}, unscoped`;
}

function sectionOf(route: Route): string[] {
  const { query, body, statuses = {} } = route;
  const bodyBlocks =
    body === Command ? ["The body is [a command](commands.md)."] : body && ["Body:", fieldTable(shapeOf(body))];

  return [
    `## ${nameOf(route)}`,
    ...(query ? ["Query:", fieldTable(shapeOf(query))] : []),
    ...(bodyBlocks ?? []),
    table(["Status", "Meaning"], Object.entries(statuses)),
  ];
}
