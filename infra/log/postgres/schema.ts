import { createHash } from "node:crypto";
import type { Part } from "../../postgres/install.ts";
import { storedText } from "../../postgres/text.ts";

export const CHANNEL = "troupe_commits";

/** An index entry holds about 2,700 bytes, and a stored character takes up to seven. */
const LONGEST_KEY = 200;

/** A name as the tables index it: itself, or its beginning and a hash if it is too long. */
export function keyOf(name: string): string {
  if (name.length <= LONGEST_KEY) return storedText(name);
  return `${storedText(name.slice(0, LONGEST_KEY))}#${createHash("sha256").update(name, "utf16le").digest("hex")}`;
}

/** The whole name, unless its key holds all of it. */
export function longNameOf(name: string): string | null {
  return keyOf(name) === storedText(name) ? null : storedText(name);
}

// `long_stream` is the whole name, where `stream` could not hold it.
const TABLES = `
  CREATE TABLE troupe.log (id text PRIMARY KEY, head bigint NOT NULL);
  INSERT INTO troupe.log VALUES (gen_random_uuid(), 0);

  CREATE TABLE troupe.commits (
    position bigint PRIMARY KEY,
    id text NOT NULL,
    root text COLLATE "C" NOT NULL,
    stream text COLLATE "C" NOT NULL,
    long_stream text,
    version bigint NOT NULL,
    kind text NOT NULL,
    owner text,
    idle boolean NOT NULL,
    body text NOT NULL,
    UNIQUE (stream, version)
  );
  CREATE INDEX commits_by_root ON troupe.commits (root, position);

  CREATE TABLE troupe.blobs (root text COLLATE "C", hash text COLLATE "C", body text NOT NULL, PRIMARY KEY (root, hash));
`;

// The default compression is several times slower, and runs while every other writer waits.
const COMPRESSION = `
  IF EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)) THEN
    EXECUTE 'ALTER TABLE troupe.commits ALTER body SET COMPRESSION lz4';
    EXECUTE 'ALTER TABLE troupe.blobs ALTER body SET COMPRESSION lz4';
  END IF;
`;

// Writers take turns on the row in `log`, so positions become visible in order and have no gaps. It is a procedure
// so that it can commit by itself: a function would keep the lock until the client's next message had arrived.
// `positions` has a place for each commit, and 0 in it for a conflict.
const APPEND = `
  CREATE PROCEDURE troupe.append(
    writer text, ids text[], roots text[], streams text[], long_streams text[], befores bigint[], versions bigint[],
    kinds text[], owners text[], idles boolean[], body_lines text,
    blob_commits integer[], blob_hashes text[], blob_bodies text[], INOUT positions text DEFAULT NULL
  ) LANGUAGE plpgsql AS $append$
  DECLARE
    bodies text[] := string_to_array(body_lines, chr(10));
    item record;
    reserved bigint;
    last bigint;
    places bigint[] := '{}';
  BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
    UPDATE troupe.log SET head = head + cardinality(ids) RETURNING head, head - cardinality(ids) INTO reserved, last;

    FOR item IN
      SELECT * FROM unnest(ids, roots, streams, long_streams, befores, versions, kinds, owners, idles, bodies)
        AS batch (id, root, stream, long_stream, before, version, kind, owner, idle, body)
    LOOP
      INSERT INTO troupe.commits
      SELECT last + 1, item.id, item.root, item.stream, item.long_stream, item.version, item.kind, item.owner,
        item.idle, item.body
      WHERE item.before = coalesce(
        (SELECT version FROM troupe.commits WHERE stream = item.stream ORDER BY version DESC LIMIT 1), 0
      );

      IF FOUND THEN
        last := last + 1;
        places := places || last;
      ELSE
        places := places || coalesce(
          (SELECT position FROM troupe.commits WHERE stream = item.stream AND version = item.version AND id = item.id), 0
        );
      END IF;
    END LOOP;

    IF cardinality(blob_commits) > 0 THEN
      INSERT INTO troupe.blobs
      SELECT roots[place], hash, body FROM unnest(blob_commits, blob_hashes, blob_bodies) AS blob (place, hash, body)
      WHERE places[place] > 0 ON CONFLICT DO NOTHING;
    END IF;

    IF last < reserved THEN UPDATE troupe.log SET head = last; END IF;
    IF last > reserved - cardinality(ids) THEN PERFORM pg_notify('${CHANNEL}', writer); END IF;
    positions := array_to_string(places, ',');
    COMMIT;
  END $append$;
`;

// The trigger makes a commit in an erased tree a conflict, for a process that was started before this step too.
// `erase` takes its turn as a writer, so no commit comes between a tombstone and the deletion of its tree.
const ERASURE = `
  CREATE TABLE troupe.erased (position bigint PRIMARY KEY, root text COLLATE "C" NOT NULL UNIQUE);

  CREATE FUNCTION troupe.refuse_erased() RETURNS trigger LANGUAGE plpgsql AS $refuse$
  BEGIN
    IF EXISTS (SELECT FROM troupe.erased WHERE root = NEW.root) THEN RETURN NULL; END IF;
    RETURN NEW;
  END $refuse$;
  CREATE TRIGGER refuse_erased BEFORE INSERT ON troupe.commits FOR EACH ROW EXECUTE FUNCTION troupe.refuse_erased();

  CREATE PROCEDURE troupe.erase(commit_id text, tree text, long_name text, actor_kind text, tombstone text)
  LANGUAGE plpgsql AS $erase$
  DECLARE
    place bigint;
  BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
    PERFORM FROM troupe.log FOR UPDATE;

    IF NOT EXISTS (SELECT FROM troupe.erased WHERE root = tree) THEN
      UPDATE troupe.log SET head = head + 1 RETURNING head INTO place;
      INSERT INTO troupe.commits
      SELECT place, commit_id, tree, tree, long_name, coalesce(max(version), 0) + 1, actor_kind, NULL, true, tombstone
      FROM troupe.commits WHERE stream = tree;

      INSERT INTO troupe.erased VALUES (place, tree);
      DELETE FROM troupe.commits WHERE root = tree AND position < place;
      DELETE FROM troupe.blobs WHERE root = tree;
      PERFORM pg_notify('${CHANNEL}', '');
    END IF;
    COMMIT;
  END $erase$;
`;

export const LOG: Part = { name: "log", steps: [TABLES + COMPRESSION + APPEND, ERASURE] };
