import {
  Ban,
  Check,
  Circle,
  CirclePause,
  Clock,
  Hand,
  LoaderCircle,
  type LucideIcon,
  Minus,
  Play,
  ShieldAlert,
  X,
} from "lucide-react";
import type { ReactNode } from "react";

export type Tone = "good" | "bad" | "warn" | "busy" | "idle";

/** For runs, steps, documents, models and hosts. */
const LOOKS: Record<string, [Tone, LucideIcon]> = {
  running: ["busy", LoaderCircle],
  cancelling: ["busy", LoaderCircle],
  probing: ["busy", LoaderCircle],
  waiting: ["warn", Hand],
  interrupted: ["warn", CirclePause],
  draining: ["warn", CirclePause],
  sleeping: ["warn", Clock],
  cooling: ["warn", Clock],
  completed: ["good", Check],
  done: ["good", Check],
  indexed: ["good", Check],
  ready: ["good", Check],
  approved: ["good", Check],
  failed: ["bad", X],
  rejected: ["bad", Ban],
  disabled: ["bad", Ban],
  quarantined: ["bad", ShieldAlert],
  cancelled: ["idle", Ban],
  started: ["idle", Play],
  skipped: ["idle", Minus],
};

export function lookOf(status: string): [Tone, LucideIcon] {
  return LOOKS[status] ?? ["idle", Circle];
}

export function Badge({ status, children = status }: { status: string; children?: ReactNode }): ReactNode {
  const [tone, Icon] = lookOf(status);

  return (
    <span className={`badge ${tone}`}>
      <Icon className={tone === "busy" ? "spin" : undefined} /> {children}
    </span>
  );
}

export function Mark({ status }: { status: string }): ReactNode {
  const [tone, Icon] = lookOf(status);
  return <Icon role="img" aria-label={status} className={`mark ${tone} ${tone === "busy" ? "spin" : ""}`} />;
}
