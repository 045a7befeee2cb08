// The token is in local storage, and not in a cookie: it must never go along with another page's request.
import { useSyncExternalStore } from "react";

const KEY = "troupe.token";
const listeners = new Set<() => void>();

export function useToken(): string | null {
  return useSyncExternalStore(subscribe, () => localStorage.getItem(KEY));
}

export function keepToken(token: string | null): void {
  if (token === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, token);

  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);

  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

/** Takes it from the link that `troupe serve` prints, and out of the address bar. */
function takeFromLink(): void {
  const [, token] = /^#token=([!-~]+)$/.exec(location.hash) ?? [];
  if (!token) return;

  history.replaceState(null, "", "#/runs");
  keepToken(token);
}

takeFromLink();
addEventListener("hashchange", takeFromLink);
