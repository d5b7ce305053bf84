-- A database of format 1, from the job in 1.json: one round promoted, and one page of the next.
-- Users have such databases, so this file never changes. A new format gets a file of its own.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE _pawl_columns (
  table_name TEXT NOT NULL COLLATE NOCASE,
  field TEXT NOT NULL,
  shadowed INTEGER NOT NULL,                -- 1 if the job or pawl has a column of the field's name
  column_name TEXT NOT NULL,
  kinds INTEGER NOT NULL DEFAULT 0,         -- promoted so far: 1 null, 2 integer, 4 real, 8 text
  staged_kinds INTEGER NOT NULL DEFAULT 0,  -- the same for the unfinished round
  UNIQUE (table_name, field, shadowed)
);
INSERT INTO "_pawl_columns" VALUES('items','id',0,'id',3,0);
INSERT INTO "_pawl_columns" VALUES('items','_raw',0,'_raw',1,0);
INSERT INTO "_pawl_columns" VALUES('items','v',0,'v',8,0);
INSERT INTO "_pawl_columns" VALUES('items','at',0,'at',2,0);
CREATE TABLE _pawl_hosts (
  origin TEXT NOT NULL PRIMARY KEY,
  saved_at REAL NOT NULL,
  wait_until REAL NOT NULL,
  failures INTEGER NOT NULL,
  open_until REAL NOT NULL,
  pace REAL NOT NULL
) WITHOUT ROWID;
CREATE TABLE _pawl_marks (
  table_name TEXT NOT NULL COLLATE NOCASE,
  item TEXT NOT NULL,                       -- JSON; '' for the table as a whole
  mark TEXT NOT NULL,
  PRIMARY KEY (table_name, item)
) WITHOUT ROWID;
INSERT INTO "_pawl_marks" VALUES('items','','10');
CREATE TABLE _pawl_missed (
  table_name TEXT NOT NULL COLLATE NOCASE,
  key TEXT NOT NULL,
  PRIMARY KEY (table_name, key)
) WITHOUT ROWID;
CREATE TABLE _pawl_rejects (
  table_name TEXT NOT NULL COLLATE NOCASE,
  hash INTEGER NOT NULL,
  record TEXT NOT NULL,
  reason TEXT NOT NULL,
  fetched_at TEXT NOT NULL,
  UNIQUE (table_name, hash)
);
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
INSERT INTO "_pawl_rounds" VALUES('items','2027-01-02T18:35:40.498Z',1798914939995198,0,0,0,0,1,3,1,0);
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
INSERT INTO "_pawl_runs" VALUES(1,'items','2027-01-02T18:35:40.387Z','2027-01-02T18:35:40.412Z','done',0,2,6,2,0,6,0,0,0,0,0,NULL);
INSERT INTO "_pawl_runs" VALUES(2,'items','2027-01-02T18:35:40.490Z','2027-01-02T18:35:40.505Z','paused',75,1,3,1,0,0,0,0,0,0,0,'reached --max-pages');
CREATE TABLE _pawl_seen (
  table_name TEXT NOT NULL COLLATE NOCASE,
  walk INTEGER NOT NULL,
  key INTEGER NOT NULL,
  PRIMARY KEY (table_name, walk, key)
) WITHOUT ROWID;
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
INSERT INTO "_pawl_tables" VALUES('items','["id"]',-3170549787490387153,1,6,'2027-01-02T18:35:40.399Z',0,1,0,0);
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
INSERT INTO "_pawl_walks" VALUES('items',1,'[]',NULL,'10','70','open','3',1,3,3,-1,-1,0,0,3,0);
CREATE TABLE "items" (
  "id" INTEGER NOT NULL,
  "v" TEXT,
  "at" INTEGER,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO "items" VALUES(1,'old',10,'2027-01-02T18:35:40.395Z','2027-01-02T18:35:40.395Z',1,-4749352255568639784,NULL);
INSERT INTO "items" VALUES(2,'old',10,'2027-01-02T18:35:40.395Z','2027-01-02T18:35:40.395Z',1,3008989576302147573,NULL);
INSERT INTO "items" VALUES(3,'old',10,'2027-01-02T18:35:40.395Z','2027-01-02T18:35:40.395Z',1,-7643106113283973403,NULL);
INSERT INTO "items" VALUES(4,'old',10,'2027-01-02T18:35:40.399Z','2027-01-02T18:35:40.399Z',1,8306072546733721722,NULL);
INSERT INTO "items" VALUES(5,'old',10,'2027-01-02T18:35:40.399Z','2027-01-02T18:35:40.399Z',1,-8556970189640663519,NULL);
INSERT INTO "items" VALUES(6,'old',10,'2027-01-02T18:35:40.399Z','2027-01-02T18:35:40.399Z',1,-1535668651495200179,NULL);
CREATE TABLE "items_history" (
  "id" INTEGER NOT NULL,
  "v" TEXT,
  "at" INTEGER,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  "_valid_from" TEXT,
  "_valid_to" TEXT,
  "_to_round" INTEGER
);
CREATE TABLE "items_staging" (
  "id" INTEGER NOT NULL,
  "v",
  "at",
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO "items_staging" VALUES(1,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "items_staging" VALUES(2,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "items_staging" VALUES(3,'new',70,'2027-01-02T18:35:40.395Z','2027-01-02T18:35:40.502Z',2,6425933064889383775,NULL);
CREATE INDEX _pawl_walks_open ON _pawl_walks (table_name, id) WHERE state = 'open';
CREATE INDEX _pawl_runs_by_table ON _pawl_runs (table_name, id);
CREATE INDEX "_pawl_keys_items_history" ON "items_history" ("id");
COMMIT;
