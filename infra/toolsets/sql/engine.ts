import type { Json } from "../../../events/json.ts";
import type { Page } from "../database/page.ts";
import type { MemberContext } from "../port.ts";

export interface Statement {
  text: string;
  values: Json[];
}

/** What differs between SQL databases. Each call is one statement in a transaction of its own. */
export interface Engine {
  name: string;
  /** Gives a row for each table and view. */
  tables: string;
  /** Gives a row for each part of the table named `$1`. */
  parts: string;
  read(statement: Statement, page: Page, context: MemberContext): Promise<void>;
  /** Gives the number of rows that changed. */
  write(statement: Statement, page: Page, context: MemberContext): Promise<number>;
  close?(): Promise<void>;
}
