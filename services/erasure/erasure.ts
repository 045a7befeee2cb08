export type Forgettable = string | { subject: string } | { olderThan: string };
export type ForgetOptions = { dryRun?: boolean };
export type Forgotten = { runs: string[] };

export class Erasure {
  forget(_target: Forgettable, _options: ForgetOptions): Promise<Forgotten> {
    throw new Error("not built");
  }

  async close(): Promise<void> {}
}
