// What `describe` asks. A name is given as a query would write it, with its schema and quotes where it needs them.

export const TABLES = `
  SELECT c.oid::regclass::text AS name,
    CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind,
    obj_description(c.oid, 'pg_class') AS comment
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition
    AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE')
  ORDER BY 1`;

export const PARTS = `
  SELECT kind, name, definition, comment FROM (
    SELECT 1 AS part, attnum AS place, 'column' AS kind, attname AS name,
      concat_ws(' ',
        format_type(atttypid, atttypmod),
        (SELECT '(' || string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) || ')'
          FROM pg_enum WHERE enumtypid = atttypid),
        CASE WHEN attnotnull THEN 'NOT NULL' END,
        CASE WHEN attidentity <> '' OR attgenerated <> '' THEN 'GENERATED'
          ELSE 'DEFAULT ' || pg_get_expr(adbin, adrelid) END
      ) AS definition,
      col_description(attrelid, attnum) AS comment
    FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT 2, 0, 'constraint', conname, pg_get_constraintdef(oid), NULL
    FROM pg_constraint WHERE conrelid = to_regclass($1)
    UNION ALL
    SELECT 3, 0, 'index', relname, pg_get_indexdef(indexrelid), NULL
    FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = to_regclass($1) AND NOT indisprimary
  ) parts ORDER BY part, place, name`;
