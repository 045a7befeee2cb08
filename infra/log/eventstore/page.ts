import type { RecordedEvent } from "@eventstore/db-client";
import type { Position } from "../../../events/commit.ts";
import { PAGE } from "../port.ts";
import { positionOfEvent } from "./positions.ts";
import { type Header, headerOf } from "./records.ts";

export interface Found {
  header: Header;
  position: Position;
  /** The commit's events. The first ones are missing if the read began in its middle. */
  records: RecordedEvent[];
}

export function isFull(commits: number, characters: number): boolean {
  return commits >= PAGE.commits || characters > PAGE.characters;
}

/** Gathers events into commits. A commit counts only once its last event has come, so none is ever split. */
export class Page {
  readonly found: Found[] = [];
  #records: RecordedEvent[] = [];
  #characters = 0;

  /** Returns whether there is room for more. */
  add(record: RecordedEvent): boolean {
    const header = headerOf(record);
    this.#records.push(record);
    if (!header) return true;

    const own = this.#records.filter(({ streamId }) => streamId === record.streamId);
    this.found.push({ header, position: positionOfEvent(record), records: own.slice(-Math.max(1, header.events)) });
    this.#records = [];
    this.#characters += header.characters;

    return !isFull(this.found.length, this.#characters);
  }
}
