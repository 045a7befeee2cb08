import { lazy, type ReactNode, Suspense } from "react";
import { Health } from "./health/health.tsx";
import { Inbox } from "./inbox/inbox.tsx";
import { Knowledge } from "./knowledge/knowledge.tsx";
import { Lessons } from "./knowledge/lessons.tsx";
import { Boundary, Empty, Loading } from "./parts/notices.tsx";
import { Page } from "./parts/page.tsx";
import { usePlace } from "./parts/place.ts";
import { Compare } from "./run/compare.tsx";
import { RunPage } from "./run/page.tsx";
import { Runs } from "./runs/runs.tsx";
import { SignedIn } from "./session/signed-in.tsx";
import { Shell } from "./shell.tsx";
import { Start } from "./start/start.tsx";
import { Workflows } from "./start/workflows.tsx";

const Editor = lazy(() => import("./editor/editor.tsx"));

export function App(): ReactNode {
  const { path } = usePlace();

  return (
    <SignedIn>
      <Shell>
        <Boundary resetsOn={path.join("/")}>
          <Suspense fallback={<Loading />}>{pageAt(path)}</Suspense>
        </Boundary>
      </Shell>
    </SignedIn>
  );
}

function pageAt([section = "runs", name, view]: string[]): ReactNode {
  switch (section) {
    case "runs":
      return name === undefined ? <Runs /> : <RunPage key={name} id={name} view={view} />;
    case "new":
      return <Start kind={name} />;
    case "compare":
      return <Compare />;
    case "inbox":
      return <Inbox />;
    case "workflows":
      return name === undefined ? <Workflows /> : <Editor key={name} name={name} />;
    case "knowledge":
      return <Knowledge base={name} />;
    case "lessons":
      return <Lessons />;
    case "health":
      return <Health />;
    default:
      return (
        <Page title="Not found">
          <Empty title="There is no such page" />
        </Page>
      );
  }
}
