import { createHash } from "node:crypto";

const PLAIN = /^[\w./:%@-]{1,200}$/;

/** The server's names for one log's streams. A prefix holds no ".", so two logs never share a name. */
export class Names {
  /** The stream that holds the log's id and format. */
  readonly identity: string;
  /** What the name of every stream of commits begins with. */
  readonly commits: string;
  /** And of every blob's. */
  readonly blobs: string;
  /** The stream that lists the roots which have been erased. */
  readonly erased: string;

  constructor(prefix: string) {
    this.identity = `${prefix}.log`;
    this.commits = `${prefix}.stream-`;
    this.blobs = `${prefix}.blob-`;
    this.erased = `${prefix}.erased`;
  }

  stream(stream: string): string {
    return this.commits + plain(stream);
  }

  blob(root: string, hash: string): string {
    return this.blobs + plain(`${root}/${hash}`);
  }
}

/** The same parts always give the same UUID, which is how the server knows a resent event. */
export function uuidOf(...parts: (string | number)[]): string {
  return digest(parts).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

/** An odd or long name keeps a readable start, and is told apart by its digest. No plain name holds a "~". */
function plain(name: string): string {
  return PLAIN.test(name) ? name : `${name.slice(0, 100).replace(/[^\w./:%@-]/g, "_")}~${digest(name)}`;
}

/** JSON keeps lone surrogates apart, which UTF-8 does not. */
function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
