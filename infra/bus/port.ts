export type Stop = () => void;

/** Carries JSON values between the parts of a system. It only saves work: the log holds the truth. */
export interface Bus {
  /** Answers the requests for a subject. Aborting a request aborts the handler's signal. */
  serve<Request>(subject: string, handler: (request: Request, signal: AbortSignal) => Promise<unknown>): Stop;

  isServed(subject: string): boolean;

  /** Resolves with the handler's reply, even after an abort, and rejects with what it throws. */
  request<Reply>(subject: string, request: unknown, signal?: AbortSignal): Promise<Reply>;

  /** Tells those who listen now, in order. Nothing is kept for later. */
  publish(topic: string, message: unknown): void;

  subscribe<Message>(topic: string, listener: (message: Message) => void): Stop;
}
