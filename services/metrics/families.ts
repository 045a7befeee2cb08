// What a host shows to Prometheus.
import type { Family } from "../../infra/metrics/port.ts";

const COMMIT_SECONDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5];
const CALL_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 600];
const RUN_SECONDS = [0.1, 1, 5, 15, 60, 300, 1800, 3600, 28_800, 86_400, 604_800];

const counter = (help: string, labels: string[]): Family => ({ type: "counter", help, labels });
const gauge = (help: string): Family => ({ type: "gauge", help, labels: [] });
const histogram = (help: string, labels: string[], buckets: number[]): Family => ({
  type: "histogram",
  help,
  labels,
  buckets,
});

const MODEL = ["provider", "model", "agent"];
const EMBEDDING = ["provider", "model"];

export const FAMILIES = {
  troupe_run_seconds: histogram("Runs that ended, waits included.", ["kind", "name", "status"], RUN_SECONDS),

  troupe_tool_call_seconds: histogram("Calls to tools.", ["tool", "agent", "status"], CALL_SECONDS),
  troupe_tool_failures_total: counter("Calls to tools that failed, by cause.", ["tool", "agent", "code"]),

  troupe_model_call_seconds: histogram("Calls to models, queueing included.", [...MODEL, "status"], CALL_SECONDS),
  troupe_model_failures_total: counter("Calls to models that failed, by cause.", [...MODEL, "code"]),
  troupe_model_input_tokens_total: counter("Tokens read, cached ones included.", MODEL),
  troupe_model_output_tokens_total: counter("Tokens written, thinking included.", MODEL),
  troupe_model_cost_dollars_total: counter("The cost of replies whose price is known.", MODEL),

  troupe_embedding_call_seconds: histogram("Requests for vectors.", [...EMBEDDING, "status"], CALL_SECONDS),
  troupe_embedding_tokens_total: counter("Tokens embedded.", EMBEDDING),
  troupe_embedding_cost_dollars_total: counter("The cost of vectors whose price is known.", EMBEDDING),

  troupe_commit_decide_seconds: histogram("Deciding, folding and encoding a commit.", ["kind"], COMMIT_SECONDS),
  troupe_commit_append_seconds: histogram("Waiting for the log to store a commit.", ["kind"], COMMIT_SECONDS),
  troupe_commit_conflicts_total: counter("Commits that lost a race for their stream.", ["kind"]),

  troupe_actors_in_memory: gauge("Actors that this host has loaded, idle ones included."),
  troupe_effects_in_flight: gauge("Calls and deliveries that this host is carrying out."),
  troupe_slots_free: gauge("How many more actors this host could start on. Below 0, some wait."),
  troupe_projection_lag_seconds: gauge("The age of the oldest commit that the views lack."),
} satisfies Record<string, Family>;

export type FamilyName = keyof typeof FAMILIES;
