import { Problem } from "../../commands/problem.ts";

export type Stop = () => void;

export interface RequestOptions {
  signal?: AbortSignal;
  /** It must not be made twice, so it is waited for longer, and a host that is leaving sees it through. */
  isUnsafe?: boolean;
  /** If it is given a function, the serving host keeps the reply until that is called. */
  onHeld?(release: Stop): void;
}

/** Carries JSON values between the parts of a system. It only saves work: the log holds the truth. */
export interface Bus {
  /** Answers the requests for a subject. Aborting a request aborts the handler's signal. */
  serve<Request>(subject: string, handler: (request: Request, signal: AbortSignal) => Promise<unknown>): Stop;

  isServed(subject: string): boolean;

  /**
   * Resolves with the handler's reply, even after an abort, and rejects with what it throws. The problem
   * `unavailable` means that it did not run. After an error that is no `Problem`, it may have.
   */
  request<Reply>(subject: string, request: unknown, options?: RequestOptions): Promise<Reply>;

  /** Tells those who listen now, in order. Nothing is kept for later. */
  publish(topic: string, message: unknown): void;

  /** A topic that ends at its first colon, such as `deltas:`, stands for all that begin so. */
  subscribe<Message>(topic: string, listener: (message: Message) => void): Stop;
}

/** A bus whose requests go to `intercept` first. Those for which it gives nothing go on as they are. */
export function intercepted(
  bus: Bus,
  intercept: (subject: string, request: unknown, options?: RequestOptions) => Promise<unknown> | undefined | false,
): Bus {
  return {
    serve: (subject, handler) => bus.serve(subject, handler),
    isServed: (subject) => bus.isServed(subject),
    publish: (topic, message) => bus.publish(topic, message),
    subscribe: (topic, listener) => bus.subscribe(topic, listener),
    request: <Reply>(subject: string, request: unknown, options?: RequestOptions) =>
      (intercept(subject, request, options) || bus.request(subject, request, options)) as Promise<Reply>,
  };
}

export function unserved(subject: string): Problem {
  return new Problem("unavailable", `Nothing serves "${subject}".`);
}
