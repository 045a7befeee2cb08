// Where the user is. It is all in the fragment, so each view has a link, under any proxy's path.
import { useMemo, useSyncExternalStore } from "react";

type Query = Record<string, string | number | undefined>;

export interface Place {
  path: string[];
  query: Record<string, string | undefined>;
}

export function usePlace(): Place {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => placeIn(hash), [hash]);
}

export function linkTo(path: string[], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, String(value)]] : []));
  return `#/${path.map(encodeURIComponent).join("/")}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

export function linkToRun(id: string, view?: string, query?: Query): string {
  return linkTo(["runs", id, ...(view ? [view] : [])], query);
}

export function go(link: string): void {
  location.hash = link;
}

/** Changes part of the query, and adds nothing to the browser's history. */
export function amend(changes: Query): void {
  const { path, query } = placeIn(location.hash);

  history.replaceState(null, "", linkTo(path, { ...query, ...changes }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

function placeIn(hash: string): Place {
  const [path = "", query] = hash.replace(/^#\/?/, "").split("?");
  return { path: path.split("/").filter(Boolean).map(decoded), query: Object.fromEntries(new URLSearchParams(query)) };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}
