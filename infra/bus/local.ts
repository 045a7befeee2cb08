import { type Bus, type RequestOptions, unserved } from "./port.ts";

type Handler = (request: never, signal: AbortSignal) => Promise<unknown>;
type Listener = (message: never) => void;

/** The bus of a single process, where a request is a function call. */
export function localBus(): Bus {
  const handlers = new Map<string, Handler>();
  const topics = new Map<string, Set<Listener>>();
  const neverAborted = new AbortController().signal;

  return {
    serve(subject, handler) {
      handlers.set(subject, handler);
      return () => handlers.delete(subject);
    },

    isServed: (subject) => handlers.has(subject),

    async request<Reply>(subject: string, request: unknown, options?: RequestOptions): Promise<Reply> {
      const handler = handlers.get(subject);
      if (!handler) throw unserved(subject);
      return (await handler(request as never, options?.signal ?? neverAborted)) as Reply;
    },

    publish(topic, message) {
      for (const listener of topics.get(topic) ?? []) listener(message as never);
      for (const listener of topics.get(topic.slice(0, topic.indexOf(":") + 1)) ?? []) listener(message as never);
    },

    subscribe(topic, listener) {
      const listeners = topics.get(topic) ?? new Set();
      topics.set(topic, listeners.add(listener));

      return () => {
        if (listeners.delete(listener) && listeners.size === 0) topics.delete(topic);
      };
    },
  };
}
