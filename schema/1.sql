-- Format 1: pawl's own tables. N.sql takes a database from format N - 1 to N.
-- The collected tables, their _staging and their _history follow the data, so code creates them.
-- Times are ISO 8601 in UTC unless they say otherwise.

CREATE TABLE _pawl_tables (
  name TEXT NOT NULL COLLATE NOCASE PRIMARY KEY,
  key TEXT NOT NULL,                        -- the key's definition, as JSON
  definition INTEGER NOT NULL,              -- a hash of the settings that define the data
  round INTEGER NOT NULL DEFAULT 0,         -- the last one promoted; never goes back
  rows INTEGER NOT NULL DEFAULT 0,
  promoted_at TEXT,                         -- null while pawl has no table of this name
  stale_round INTEGER NOT NULL DEFAULT 0,   -- rows up to this round have lost a column
  has_history INTEGER NOT NULL DEFAULT 0,
  parent_round INTEGER NOT NULL DEFAULT 0,  -- only_changed has walked the parent up to this round
  ahead INTEGER NOT NULL DEFAULT 0          -- promoted by a run that did not end: 1, or 2 if --full
) WITHOUT ROWID;

-- Which column holds which field.
CREATE TABLE _pawl_columns (
  table_name TEXT NOT NULL COLLATE NOCASE,
  field TEXT NOT NULL,
  shadowed INTEGER NOT NULL,                -- 1 if the job or pawl has a column of the field's name
  column_name TEXT NOT NULL,
  kinds INTEGER NOT NULL DEFAULT 0,         -- promoted so far: 1 null, 2 integer, 4 real, 8 text
  staged_kinds INTEGER NOT NULL DEFAULT 0,  -- the same for the unfinished round
  UNIQUE (table_name, field, shadowed)
);

-- A table's unfinished round.
CREATE TABLE _pawl_rounds (
  table_name TEXT NOT NULL COLLATE NOCASE PRIMARY KEY,
  started_at TEXT NOT NULL,
  server_start INTEGER NOT NULL DEFAULT 0,  -- the same by the server's clock, in microseconds
  item_definition INTEGER NOT NULL,
  parent_round INTEGER NOT NULL DEFAULT 0,  -- the parent's round when the items were listed
  changed_only INTEGER NOT NULL DEFAULT 0,  -- only_changed left the parent's other rows out
  edited INTEGER NOT NULL DEFAULT 0,        -- steered by the cursor file, so it deletes nothing
  marked INTEGER NOT NULL DEFAULT 0,        -- some walk starts from a mark, so it is not full
  staged INTEGER NOT NULL DEFAULT 0,        -- distinct keys
  walks INTEGER NOT NULL DEFAULT 0,
  walks_ended INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- That round's chains of pages: one, or one for each for_each item.
CREATE TABLE _pawl_walks (
  table_name TEXT NOT NULL COLLATE NOCASE,
  id INTEGER NOT NULL,
  items TEXT NOT NULL,                      -- JSON array: its items, as _pawl_marks names them
  each TEXT,                                -- JSON: what {{each}} stands for
  mark TEXT,                                -- JSON: the watermark that it started from
  next_mark TEXT,                           -- JSON: the one that promotion will save
  state TEXT NOT NULL DEFAULT 'open',       -- open, done, or skipped (gone, or not modified)
  cursor TEXT,                              -- JSON: where the next page is; null for the first
  pages INTEGER NOT NULL DEFAULT 0,
  received INTEGER NOT NULL DEFAULT 0,      -- records before the cursor
  page_size INTEGER NOT NULL DEFAULT 0,
  total INTEGER NOT NULL DEFAULT -1,        -- the server's latest count
  least_total INTEGER NOT NULL DEFAULT -1,  -- its lowest, which keys must reach
  shifted INTEGER NOT NULL DEFAULT 0,       -- records moved, and paging could not step back
  rereading INTEGER NOT NULL DEFAULT 0,     -- this is the second pass
  keys INTEGER NOT NULL DEFAULT 0,
  stale_pages INTEGER NOT NULL DEFAULT 0,   -- in a row with no key new to this pass
  PRIMARY KEY (table_name, id)
) WITHOUT ROWID;
CREATE INDEX _pawl_walks_open ON _pawl_walks (table_name, id) WHERE state = 'open';

-- Hashes of the keys that an open walk has seen in this pass, where staging cannot tell.
CREATE TABLE _pawl_seen (
  table_name TEXT NOT NULL COLLATE NOCASE,
  walk INTEGER NOT NULL,
  key INTEGER NOT NULL,
  PRIMARY KEY (table_name, walk, key)
) WITHOUT ROWID;

-- Where the next round starts: a watermark, a resume_from value, or HTTP validators, as JSON.
CREATE TABLE _pawl_marks (
  table_name TEXT NOT NULL COLLATE NOCASE,
  item TEXT NOT NULL,                       -- JSON; '' for the table as a whole
  mark TEXT NOT NULL,
  PRIMARY KEY (table_name, item)
) WITHOUT ROWID;

-- Rows that the last full page or offset round did not see. A second miss deletes them.
CREATE TABLE _pawl_missed (
  table_name TEXT NOT NULL COLLATE NOCASE,
  key TEXT NOT NULL,
  PRIMARY KEY (table_name, key)
) WITHOUT ROWID;

-- Each distinct record that had no key, under "on_bad_record": "reject".
CREATE TABLE _pawl_rejects (
  table_name TEXT NOT NULL COLLATE NOCASE,
  hash INTEGER NOT NULL,
  record TEXT NOT NULL,
  reason TEXT NOT NULL,
  fetched_at TEXT NOT NULL,
  UNIQUE (table_name, hash)
);

-- Servers' waits and circuit breakers. Times are seconds since 1970; 0 for none.
CREATE TABLE _pawl_hosts (
  origin TEXT NOT NULL PRIMARY KEY,
  saved_at REAL NOT NULL,
  wait_until REAL NOT NULL,
  failures INTEGER NOT NULL,
  open_until REAL NOT NULL,
  pace REAL NOT NULL
) WITHOUT ROWID;

-- A row for each run and table; the latest 1,000 of each table are kept.
CREATE TABLE _pawl_runs (
  id INTEGER PRIMARY KEY,
  table_name TEXT NOT NULL COLLATE NOCASE,
  started_at TEXT NOT NULL,
  ended_at TEXT,
  outcome TEXT NOT NULL DEFAULT 'running',  -- running, done, paused, failed or killed
  exit_code INTEGER,
  pages INTEGER NOT NULL DEFAULT 0,
  records INTEGER NOT NULL DEFAULT 0,
  requests INTEGER NOT NULL DEFAULT 0,
  retries INTEGER NOT NULL DEFAULT 0,
  inserted INTEGER NOT NULL DEFAULT 0,
  updated INTEGER NOT NULL DEFAULT 0,
  unchanged INTEGER NOT NULL DEFAULT 0,
  deleted INTEGER NOT NULL DEFAULT 0,
  rejected INTEGER NOT NULL DEFAULT 0,
  skipped INTEGER NOT NULL DEFAULT 0,
  error TEXT
);
CREATE INDEX _pawl_runs_by_table ON _pawl_runs (table_name, id);
