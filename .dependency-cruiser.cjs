const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

const DRIVERS =
  "node_modules/(better-sqlite3|pg|nats|@eventstore|openai|@anthropic-ai|@google|@mistralai|mongodb|@grpc|protobufjs|undici|graphql|prom-client|@opentelemetry)/";

module.exports = {
  forbidden: [
    forbid("no-cycles", "Imports run one way.", {}, { circular: true }),
    { ...forbid("no-folder-cycles", "Between folders too.", {}, { circular: true }), scope: "folder" },
    forbid("resolvable", "Every import must exist.", {}, { couldNotResolve: true }),

    forbid("events", "Events stand on nothing.", { path: "^events/" }, { path: "^(commands|actors|infra|services)/" }),
    forbid("commands", "Commands know only events.", { path: "^commands/" }, { path: "^(actors|infra|services)/" }),
    forbid("actors", "Actors know no service and no port.", { path: "^actors/" }, { path: "^(infra|services)/" }),
    forbid("infra", "Adapters know no actor and no service.", { path: "^infra/" }, { path: "^(actors|services)/" }),

    forbid(
      "pure",
      "No Node built-ins below the ports.",
      { path: "^(events|commands|actors)/" },
      { dependencyTypes: ["core"] },
    ),
    forbid(
      "kernel",
      "The kernel knows no kind of actor.",
      { path: "^services/kernel/" },
      { path: ["^actors/[^/]+/", "^(events|commands)/(agent|workflow|debate|orchestrator|provider|run|tool)"] },
    ),
    forbid(
      "ports",
      "Only services/system picks adapters.",
      { path: "^services/", pathNot: "^services/system/" },
      { path: "^infra/", pathNot: "/port\\.ts$" },
    ),
    forbid(
      "dashboard",
      "The dashboard talks only to the gateway. It shares only code that is pure.",
      { path: "^services/dashboard/" },
      {
        path: "^(actors|infra|services)/",
        pathNot: "^services/(dashboard|client|progress|text)/|^services/access/rights",
        dependencyTypesNot: ["type-only"],
      },
    ),
    forbid("drivers", "A driver or an SDK appears only in its adapters.", { pathNot: "^infra/" }, { path: DRIVERS }),
    forbid(
      "lazy-sdks",
      "A start loads no SDK, and no client of a server.",
      { path: "^services/" },
      {
        path: ["^infra/(models|toolsets)/[^/]+/", "^infra/.*(postgres|eventstore|nats|prometheus|otlp)"],
        dynamic: false,
      },
    ),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
