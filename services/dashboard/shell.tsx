import { Activity, BookOpen, Inbox, Lightbulb, List, LogOut, Plus, SunMoon, WifiOff, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import icon from "./icon.svg";
import { useInbox } from "./inbox/inbox.tsx";
import { linkTo, usePlace } from "./parts/place.ts";
import { useLive } from "./session/live.ts";
import { useSession } from "./session/session.ts";
import { keepToken } from "./session/token.ts";
import { switchTheme } from "./theme.ts";

const SECTIONS = [
  { name: "runs", label: "Runs", Icon: List, isScoped: true },
  { name: "inbox", label: "Inbox", Icon: Inbox, isScoped: true },
  { name: "workflows", label: "Workflows", Icon: Workflow, isScoped: true },
  { name: "knowledge", label: "Knowledge", Icon: BookOpen, isScoped: false },
  { name: "lessons", label: "Lessons", Icon: Lightbulb, isScoped: false },
  { name: "health", label: "Health", Icon: Activity, isScoped: false },
];

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { me, can, canEver } = useSession();
  const [current = "runs"] = usePlace().path;
  const outage = useLive();
  const asked = useInbox().data?.length ?? 0;

  return (
    <div className="shell">
      <button type="button" className="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the page
      </button>

      <header className="side">
        <a className="brand" href={linkTo(["runs"])}>
          <img src={icon} alt="" /> Troupe
        </a>
        {canEver("operator") && (
          <a className="button primary" href={linkTo(["new"])}>
            <Plus /> New run
          </a>
        )}

        <nav aria-label="Sections">
          {SECTIONS.filter(({ isScoped }) => isScoped || can("viewer")).map(({ name, label, Icon }) => (
            <a key={name} href={linkTo([name])} aria-current={name === current ? "page" : undefined}>
              <Icon /> {label}
              {name === "inbox" && asked > 0 && <span className="count">{asked}</span>}
            </a>
          ))}
        </nav>

        <div className="who">
          <span>
            <b>{me.name}</b>
            <small>{[...new Set(me.grants.map(({ role }) => role))].join(", ")}</small>
          </span>
          <button type="button" className="icon" aria-label="Switch between light and dark" onClick={switchTheme}>
            <SunMoon />
          </button>
          <button type="button" className="icon" aria-label="Sign out" onClick={() => keepToken(null)}>
            <LogOut />
          </button>
        </div>
      </header>

      <main tabIndex={-1}>
        {outage && (
          <p className="outage" role="alert">
            <WifiOff /> The gateway cannot be reached. This page will catch up when it is back.
          </p>
        )}
        {children}
      </main>
    </div>
  );
}
