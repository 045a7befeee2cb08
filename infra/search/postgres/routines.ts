// The functions that change the index. A page of changes is one call, so that a frozen client holds no lock.
// They look rows up by one tagged column where they can: a plan made while a table was empty then stays a good one.

const TAGGED = `
  CREATE OR REPLACE FUNCTION troupe.search_tagged(collection bigint, name text) RETURNS text
  LANGUAGE sql IMMUTABLE AS $$ SELECT collection::text || ':' || name $$;`;

/** Gives the entry's keys, and the lexemes of those of its passages that have been counted: the ones up to `mark`. */
const REMOVE = `
  CREATE OR REPLACE FUNCTION troupe.search_remove(owner bigint, name text, mark bigint, OUT keys text[], OUT gone tsvector[])
  LANGUAGE plpgsql AS $$ DECLARE old bigint; ids bigint[]; lost bigint; BEGIN
    DELETE FROM troupe.search_entries
    WHERE troupe.search_tagged(collection, left(source, 200)) = troupe.search_tagged(owner, left(name, 200)) AND source = name
    RETURNING id INTO old;
    IF old IS NULL THEN RETURN; END IF;

    WITH deleted AS (DELETE FROM troupe.search_passages WHERE entry = old RETURNING id, tagged_key)
    SELECT array_agg(id), array_agg(tagged_key) INTO ids, keys FROM deleted;

    WITH deleted AS (DELETE FROM troupe.search_postings WHERE passage = ANY (ids) RETURNING *)
    SELECT sum(length), array_agg(strip(lexemes)) FILTER (WHERE passage <= mark) INTO lost, gone FROM deleted;

    UPDATE troupe.search_collections SET passages = passages - cardinality(ids), words = words - lost WHERE id = owner;
  END $$;`;

/** Each lexeme arrives with `@` where its collection's tag belongs. */
const ADD = `
  CREATE OR REPLACE FUNCTION troupe.search_add(owner bigint, name text, labels text[], details text, pieces json)
  RETURNS void LANGUAGE plpgsql AS $$ DECLARE made bigint; BEGIN
    INSERT INTO troupe.search_entries (collection, source, tags, about) VALUES (owner, name, labels, details)
    RETURNING id INTO made;

    WITH given AS (
      SELECT * FROM json_to_recordset(pieces)
      AS piece (place integer, key text, length integer, terms text, passage text, lexemes text)
    ), stored AS (
      INSERT INTO troupe.search_passages (entry, place, tagged_key, terms, passage)
      SELECT made, place, troupe.search_tagged(owner, key), terms, passage FROM given RETURNING id, place
    ), posted AS (
      INSERT INTO troupe.search_postings
      SELECT id, made, length, replace(lexemes, '@', troupe.search_tagged(owner, ''))::tsvector
      FROM given JOIN stored USING (place)
    )
    UPDATE troupe.search_collections
    SET passages = passages + (SELECT count(*) FROM given), words = words + (SELECT sum(length) FROM given)
    WHERE id = owner;
  END $$;`;

const SHELVE = `
  CREATE OR REPLACE FUNCTION troupe.search_shelve(owner bigint, model text, name text, vector real[])
  RETURNS void LANGUAGE plpgsql AS $$ DECLARE tagged text := troupe.search_tagged(owner, name); BEGIN
    IF NOT EXISTS (SELECT FROM troupe.search_passages WHERE tagged_key = tagged) THEN RETURN; END IF;

    DELETE FROM troupe.search_vectors WHERE tagged_key = tagged AND space = model;
    INSERT INTO troupe.search_vectors (collection, space, dimensions, key, tagged_key, exact)
    VALUES (owner, model, cardinality(vector), name, tagged, vector);
  END $$;`;

/** GIN does not say how many rows hold a lexeme, and BM25 must know. Passages after `mark` are new. */
const RECOUNT = `
  CREATE OR REPLACE FUNCTION troupe.search_recount(mark bigint, gone tsvector[])
  RETURNS void LANGUAGE plpgsql AS $$ DECLARE unused text[]; BEGIN
    WITH differences AS (
      SELECT unnest(tsvector_to_array(lexemes)) AS term, 1 AS step FROM troupe.search_postings WHERE passage > mark
      UNION ALL SELECT unnest(tsvector_to_array(lexemes)), -1 FROM unnest(gone) AS lexemes
    ), counted AS (
      INSERT INTO troupe.search_vocabulary AS known SELECT term, sum(step) FROM differences GROUP BY term HAVING sum(step) <> 0
      ON CONFLICT (term) DO UPDATE SET holders = known.holders + excluded.holders RETURNING term, holders
    )
    SELECT array_agg(term) INTO unused FROM counted WHERE holders <= 0;

    DELETE FROM troupe.search_vocabulary WHERE term = ANY (unused);
  END $$;`;

/** Gives NULL if the index has another origin. The components of all the page's vectors are in `floats`. */
const WRITE = `
  CREATE OR REPLACE FUNCTION troupe.search_write(made_for text, since text, until text, changes json, floats real[])
  RETURNS boolean LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
  DECLARE stored record; change record; removed record; piece record; owner bigint; mark bigint; lexemes tsvector;
    gone tsvector[] := '{}';
  BEGIN
    -- What a crash takes from the index comes back from the log.
    SET LOCAL synchronous_commit = off;

    SELECT * INTO stored FROM troupe.search_checkpoint FOR UPDATE;
    IF stored.origin <> made_for THEN RETURN NULL; END IF;
    IF stored.position <> since THEN RETURN false; END IF;

    UPDATE troupe.search_checkpoint SET position = until;
    IF changes IS NULL THEN RETURN true; END IF;
    SELECT coalesce(max(passage), 0) INTO mark FROM troupe.search_postings;

    FOR change IN SELECT * FROM json_to_recordset(changes)
      AS given (type text, collection text, source text, tags text[], about text, passages json, space text, vectors json)
    LOOP
      SELECT id INTO owner FROM troupe.search_collections WHERE name = change.collection;
      IF NOT FOUND THEN INSERT INTO troupe.search_collections (name) VALUES (change.collection) RETURNING id INTO owner; END IF;

      IF change.type IN ('put', 'remove') THEN
        removed := troupe.search_remove(owner, change.source, mark);
        IF change.type = 'put' THEN PERFORM troupe.search_add(owner, change.source, change.tags, change.about, change.passages); END IF;

        FOREACH lexemes IN ARRAY coalesce(removed.gone, '{}') LOOP gone := array_append(gone, lexemes); END LOOP;
        DELETE FROM troupe.search_vectors WHERE tagged_key = ANY (ARRAY(
          SELECT key FROM unnest(removed.keys) AS key
          WHERE (SELECT id FROM troupe.search_passages WHERE tagged_key = key LIMIT 1) IS NULL
        ));
      ELSIF change.type = 'vectors' THEN
        FOR piece IN SELECT * FROM json_to_recordset(change.vectors) AS given (key text, first integer, last integer) LOOP
          PERFORM troupe.search_shelve(owner, change.space, piece.key, floats[piece.first:piece.last]);
        END LOOP;
      ELSE
        UPDATE troupe.search_collections SET space = change.space WHERE id = owner;
        DELETE FROM troupe.search_vectors WHERE collection = owner AND space IS DISTINCT FROM change.space;
      END IF;

      DELETE FROM troupe.search_collections WHERE id = owner AND passages = 0 AND space IS NULL;
    END LOOP;

    PERFORM troupe.search_recount(mark, gone);
    -- Every search reads the whole of GIN's list of recent rows, until they are moved into its tree.
    PERFORM gin_clean_pending_list('troupe.search_postings_by_lexeme');
    RETURN true;
  END $$;`;

export const ROUTINES: string = [TAGGED, REMOVE, ADD, SHELVE, RECOUNT, WRITE].join("\n");
