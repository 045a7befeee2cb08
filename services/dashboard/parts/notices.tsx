import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "../../../events/failure.ts";

export function Loading(): ReactNode {
  return (
    <output className="loading">
      <LoaderCircle className="spin" /> Loading…
    </output>
  );
}

export function Failure({ error }: { error: unknown }): ReactNode {
  return (
    Boolean(error) && (
      <p className="notice bad" role="alert">
        <CircleAlert /> <span>{messageOf(error)}</span>
      </p>
    )
  );
}

export function Warning({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="notice warn">
      <CircleAlert /> <span>{children}</span>
    </p>
  );
}

export function Empty({
  Icon,
  title,
  children,
}: {
  Icon?: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      {Icon && <Icon />}
      <b>{title}</b>
      {children}
    </div>
  );
}

/** The last answer stays while the gateway is away, but not once it has been refused. */
export function Answered<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  const { data, error } = query;
  const isPassing = ["unavailable", "busy", "closed"].includes(Object(error).code);

  if (data !== undefined && (!error || isPassing)) return children(data);
  return error ? <Failure error={error} /> : <Loading />;
}

interface BoundaryProps {
  resetsOn: string;
  children: ReactNode;
}

/** A view that fails takes no other with it. */
export class Boundary extends Component<BoundaryProps, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error };
  }

  override componentDidUpdate({ resetsOn }: BoundaryProps): void {
    if (resetsOn !== this.props.resetsOn && this.state.error) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? (
      <Failure error={`This view cannot be shown: ${messageOf(error)}. Load the page again.`} />
    ) : (
      this.props.children
    );
  }
}
