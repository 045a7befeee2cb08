// What a knowledge base asks of whoever can reach its sources: the host of the workspace, or a crawler.
import type { CrawlLimits } from "../events/document.ts";
import type { Passage } from "../events/passage.ts";

/** Raise it when the same file would give other passages. A sync then reads every document again. */
export const CHUNKER = 1;

export const LIST_FILES = "files:list";
export const READ_FILE = "files:read";
export const LIST_SITE = "crawler:list";
export const READ_PAGE = "crawler:read";

/** What became of a source's content. `hash` is of its bytes. */
export type Extraction =
  | { status: "extracted"; hash: string; format: string; title?: string; passages: Passage[] }
  /** There is nothing in it to index, such as an empty or a binary file. */
  | { status: "skipped"; reason: string }
  /** It should have had text, and that could not be got. With `isTransient`, a later sync may do better. */
  | { status: "failed"; reason: string; isTransient?: boolean };

/** `links` are the pages of the same site that a page leads to. */
export type Reading = (Extraction | { status: "unchanged" } | { status: "gone" }) & { links?: string[] };

export interface FileRequest {
  /** From the project's folder, with forward slashes, or absolute if it lies outside. */
  path: string;
  /** Only somebody at the machine itself may name what is outside the project's folder. */
  mayLeave: boolean;
}

/**
 * `files:list` takes a list of requests, and gives an outcome for each, with this as its value. A stamp changes
 * whenever its file may have. Null if there is no such path.
 */
export type FileListing = { source: string; stamp: string }[] | null;

/** With `known`, content that still has that hash is `unchanged`, and is not parsed. */
export type FileReadRequest = FileRequest & { known?: string };

export interface SiteRequest {
  /** A page, or a sitemap. Nothing of another origin is ever asked for. */
  site: string;
  limits: CrawlLimits;
}

/** The answer to `crawler:list`: the pages of a sitemap, whose links are not followed, or else the first page. */
export interface SiteListing {
  pages: string[];
  followsLinks: boolean;
}

export type PageRequest = SiteRequest & { url: string; known?: string };
