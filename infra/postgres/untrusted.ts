// How a statement that nobody has vouched for is held to its bounds by the server.
import type pg from "pg";

/** The server keeps the time. A client waits this much longer, in case the server has gone. */
export const GRACE = 5000;

export function beginning(access: "READ ONLY" | "READ WRITE", milliseconds: number): string {
  return `
    BEGIN ${access};
    SET LOCAL statement_timeout = ${milliseconds};
    SET LOCAL idle_in_transaction_session_timeout = ${milliseconds + GRACE};`;
}

/** The extended protocol takes one statement. */
export function alone(text: string, values: unknown[]): pg.QueryConfig {
  return { text, values, queryMode: "extended" } as pg.QueryConfig;
}

/** A cursor takes only a statement that reads: no COPY, DO, CALL or SET. */
export function cursorFor(text: string): string {
  return `DECLARE answer NO SCROLL CURSOR FOR ${text}`;
}

/** One row more than is wanted shows whether there are more. */
export function fetching(rows: number): string {
  return `FETCH ${rows + 1} FROM answer`;
}
