import type { Writable } from "node:stream";

/** All that a command can reach, besides the system's programs and a home and /tmp of its own. Paths are absolute. */
export interface Confinement {
  writable: readonly string[];
  /** One that does not exist is left out. */
  readable?: readonly string[];
  network?: boolean;
  guard?: Guard;
}

/**
 * What is kept from a command within a writable folder. A pattern is a name with `*` in it or not, in any case,
 * at any depth. One that starts with a slash matches only at the top.
 */
export interface Guard {
  /** Free of links, as are the other paths. */
  folder: string;
  /** Patterns of what can be neither read nor changed. Sockets are hidden too. */
  hidden: readonly string[];
  /** Readable folders in which those patterns are hidden as well. */
  alsoHiddenIn: readonly string[];
  /** Opening a hidden file fails. Otherwise it seems empty. */
  isSealed: boolean;
  /** Patterns of what cannot be changed. */
  frozen: readonly string[];
  /** More paths that cannot be changed. */
  frozenPaths: readonly string[];
  /** For a frozen folder's name, the folders in it that a command gets empty and writable, and that are not kept. */
  scratch: Readonly<Record<string, readonly string[]>>;
  /** Names at the top that cannot be created even for a moment. An empty folder holds the place meanwhile. */
  reserved: readonly string[];
  /** Whatever else matches a pattern at the end, and did not at the start, is moved here. */
  store: string;
}

/** For one command. It must be started in a new session, and the cell closed once that process group has gone. */
export interface Cell {
  /** The command's own program and arguments follow these. */
  launcher: readonly [program: string, ...args: string[]];
  /** To be passed as descriptors 3 and up. */
  descriptors: readonly (number | Writable)[];
  /** Gives some of the paths that were moved to the guard's store. If this process dies, the same is done without it. */
  close(): Promise<string[]>;
}

export interface Start {
  dir: string;
  /** The command's whole environment. Its PATH says which programs it needs, and its HOME where the home goes. */
  env: Readonly<NodeJS.ProcessEnv>;
}

export interface Sandbox {
  /** Why nothing can be confined on this machine, as a clause, or undefined if it can. It is tried once. */
  obstacle(): Promise<string | undefined>;
  open(confinement: Confinement, start: Start): Promise<Cell>;
}
