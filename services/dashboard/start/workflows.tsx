import { Pencil, Play, Plus, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { Form } from "../parts/forms.tsx";
import { Answered, Empty } from "../parts/notices.tsx";
import { Page } from "../parts/page.tsx";
import { go, linkTo } from "../parts/place.ts";
import { Badge } from "../parts/status.tsx";
import { useCatalogue } from "../session/queries.ts";
import { useSession } from "../session/session.ts";

export function Workflows(): ReactNode {
  const { can } = useSession();

  const creation = can("admin") && (
    <Form className="row" onSubmit={({ name = "" }) => go(linkTo(["workflows", name]))}>
      <input
        name="name"
        aria-label="Name of a new workflow"
        placeholder="name-of-workflow"
        required
        pattern="[\p{L}\p{N}][\p{L}\p{N}_\-]{0,63}"
        title="Letters, digits, - and _"
      />
      <button type="submit" className="primary">
        <Plus /> New workflow
      </button>
    </Form>
  );

  return (
    <Page
      title="Workflows"
      lead="Steps that are laid down in advance. Each is a file in workflows/."
      actions={creation}
    >
      <Answered query={useCatalogue()}>
        {({ workflows, broken }) =>
          workflows.length + broken.length === 0 ? (
            <Empty Icon={Workflow} title="No workflows yet">
              {can("admin") ? "Name one above, and draw it." : "An admin can draw one here."}
            </Empty>
          ) : (
            <ul className="tiles">
              {workflows.map(({ name, description }) => (
                <Tile key={name} name={name} description={description} />
              ))}
              {broken.map((name) => (
                <Tile key={name} name={name} isBroken />
              ))}
            </ul>
          )
        }
      </Answered>
    </Page>
  );
}

function Tile({ name, description, isBroken }: { name: string; description?: string; isBroken?: boolean }): ReactNode {
  const { can } = useSession();

  return (
    <li className="card stack">
      <div className="row apart">
        <h2>{name}</h2>
        {isBroken && <Badge status="failed">not loaded</Badge>}
      </div>
      <p className="muted">{description}</p>
      <div className="row">
        {!isBroken && can("operator", name) && (
          <a className="button" href={linkTo(["new", "workflow"], { name })} aria-label={`Run ${name}`}>
            <Play /> Run
          </a>
        )}
        {can("viewer") && (
          <a className="button" href={linkTo(["workflows", name])} aria-label={`Open ${name}`}>
            <Pencil /> Open
          </a>
        )}
        <a href={linkTo(["runs"], { name })}>Its runs</a>
      </div>
    </li>
  );
}
