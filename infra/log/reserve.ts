import { rmSync, statSync, writeFileSync } from "node:fs";

const BYTES = 512 * 1024;

/**
 * Room on the disk that is set aside before a call starts. If the disk then fills up, the call's result can
 * still be recorded, and its outcome does not become unknown.
 */
export class Reserve {
  readonly #file: string;
  #isHeld = false;

  constructor(file: string) {
    this.#file = file;
  }

  /** Throws if the disk has no room for it. */
  hold(): void {
    this.#isHeld = true;
    if (statSync(this.#file, { throwIfNoEntry: false })?.size !== BYTES) writeFileSync(this.#file, Buffer.alloc(BYTES));
  }

  /** Gives the room back, unless this process never asked for it. Another that needs it makes it again. */
  leave(): void {
    if (this.#isHeld) this.free();
  }

  free(): void {
    rmSync(this.#file, { force: true });
  }
}
