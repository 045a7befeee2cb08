import type { Statement } from "../../sqlite/database.ts";
import { Disposable } from "../../sqlite/disposable.ts";

/** One open file, with its prepared statements. */
export class Connection extends Disposable {
  readonly #statements = new Map<string, Statement>();

  constructor(file: string, setup: string, onRemade: () => void) {
    super(file, setup, () => {
      this.#statements.clear();
      onRemade();
    });
  }

  get<Row>(text: string, ...values: unknown[]): Row | undefined {
    return this.#prepared(text).get(...values) as Row | undefined;
  }

  all<Row>(text: string, ...values: unknown[]): Row[] {
    return this.#prepared(text).all(...values) as Row[];
  }

  /** Gives the id of the row that was inserted last. */
  run(text: string, ...values: unknown[]): number {
    return Number(this.#prepared(text).run(...values).lastInsertRowid);
  }

  /** All that the work reads is of one moment, whatever other processes write meanwhile. */
  reading<Result>(work: () => Result): Result {
    return this.use(() => this.database.transaction(work).deferred());
  }

  writing<Result>(work: () => Result): Result {
    return this.use(() => this.database.transaction(work).immediate());
  }

  /** Deleted pages stay in the write-ahead log until it is emptied. False if another process is using it. */
  emptyWal(): boolean {
    const patience = this.database.pragma("busy_timeout", { simple: true });
    this.database.pragma("busy_timeout = 50");

    try {
      return this.database.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0;
    } finally {
      this.database.pragma(`busy_timeout = ${patience}`);
    }
  }

  #prepared(text: string): Statement {
    const statement = this.#statements.get(text) ?? this.database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }
}
