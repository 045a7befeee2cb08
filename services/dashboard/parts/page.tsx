import type { ReactNode } from "react";

interface PageProps {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  width?: "narrow" | "full";
  children: ReactNode;
}

export function Page({ title, lead, actions, width, children }: PageProps): ReactNode {
  return (
    <div className={`page ${width ?? ""}`}>
      <title>{`${title} · Troupe`}</title>
      <div className="heading">
        <div>
          <h1>{title}</h1>
          {lead && <div className="lead">{lead}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="card stack">
      <div className="row apart">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

interface Tab {
  label: string;
  link: string;
  isCurrent: boolean;
  count?: number;
}

export function Tabs({
  label,
  tabs,
  look = "tabs",
}: {
  label: string;
  tabs: Tab[];
  look?: "tabs" | "segments";
}): ReactNode {
  return (
    <nav className={look} aria-label={label}>
      {tabs.map(({ label: name, link, isCurrent, count = 0 }) => (
        <a key={name} href={link} aria-current={isCurrent ? "page" : undefined}>
          {name}
          {count > 0 && <small>{count.toLocaleString()}</small>}
        </a>
      ))}
    </nav>
  );
}

export function Figures({ items }: { items: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="figures">
      {items.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What scrolls must be in reach of the keyboard. */
export function Scroller({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <fieldset className={`scroller ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </fieldset>
  );
}

/** A heading that ends in `#` is of a column of numbers. */
export function Table({
  label,
  head,
  rows,
}: {
  label: string;
  head: string[];
  rows: { key: string; cells: ReactNode[] }[];
}): ReactNode {
  const classOf = (column: number): string | undefined => (head[column]?.endsWith("#") ? "number" : undefined);

  return (
    <Scroller label={label}>
      <table>
        <thead>
          <tr>
            {head.map((name, column) => (
              <th key={name} className={classOf(column)}>
                {name.replace("#", "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, cells }) => (
            <tr key={key}>
              {head.map((name, column) => (
                <td key={name} className={classOf(column)}>
                  {cells[column]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
