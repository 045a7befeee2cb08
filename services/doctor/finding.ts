import { messageOf } from "../../events/failure.ts";

export interface Finding {
  check: string;
  /** With a warning, runs can still be made. */
  status: "ok" | "warning" | "problem";
  detail: string;
  /** Every fault has one. */
  fix?: string;
}

export function ok(check: string, detail: string): Finding {
  return { check, status: "ok", detail };
}

export function warning(check: string, detail: string, fix: string): Finding {
  return { check, status: "warning", detail, fix };
}

export function problem(check: string, detail: string, fix: string): Finding {
  return { check, status: "problem", detail, fix };
}

/** Troupe's own errors give the cause in their first sentence, and then the way out. `otherwise` is for the rest. */
export function problemFrom(check: string, error: unknown, otherwise: string): Finding {
  const message = messageOf(error);
  const [, cause = message, fix = otherwise] = /^(.*?\.) ([A-Z].*)$/s.exec(message) ?? [];
  return problem(check, cause, fix);
}
