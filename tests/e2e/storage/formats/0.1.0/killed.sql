PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO _pawl_tables VALUES('batch_replace','["id"]',2946971291067441233,1,9,'2027-01-04T16:23:23.125Z',0,0,0,0);
INSERT INTO _pawl_tables VALUES('chain','["id"]',-1140094615117534263,2,5,'2027-01-04T16:23:23.158Z',0,0,0,1);
INSERT INTO _pawl_tables VALUES('csv','["id"]',-4263189842599941442,2,5,'2027-01-04T16:23:23.171Z',0,0,0,1);
INSERT INTO _pawl_tables VALUES('etag','["id"]',4734944666275653187,2,5,'2027-01-04T16:23:23.174Z',0,0,0,1);
INSERT INTO _pawl_tables VALUES('hashed','"_hash"',846054980402368829,2,4,'2027-01-04T16:23:23.168Z',0,0,0,1);
INSERT INTO _pawl_tables VALUES('item_replace','["group","id"]',2849368601854490652,1,9,'2027-01-04T16:23:23.120Z',0,0,0,0);
INSERT INTO _pawl_tables VALUES('item_watermarks','["id"]',-6420192885229071689,1,9,'2027-01-04T16:23:23.115Z',0,0,0,0);
INSERT INTO _pawl_tables VALUES('last_modified','["id"]',-8350516015427872684,2,5,'2027-01-04T16:23:23.177Z',0,0,0,1);
INSERT INTO _pawl_tables VALUES('literal_key','["id"]',-2562879041590968074,1,3,'2027-01-04T16:23:23.134Z',0,0,0,0);
INSERT INTO _pawl_tables VALUES('numbered','["id"]',-4050560267763793645,2,5,'2027-01-04T16:23:23.162Z',0,0,0,1);
INSERT INTO _pawl_tables VALUES('only_changed','["id"]',-6342953625216543279,1,9,'2027-01-04T16:23:23.107Z',0,0,1,0);
INSERT INTO _pawl_tables VALUES('only_changed_replace','["id"]',94241009002336688,1,9,'2027-01-04T16:23:23.111Z',0,0,1,0);
INSERT INTO _pawl_tables VALUES('parents','["id"]',-4080210538678132972,2,5,'2027-01-04T16:23:23.180Z',0,0,0,1);
INSERT INTO _pawl_tables VALUES('sealed_link','["id"]',7102546398637488511,1,3,'2027-01-04T16:23:23.138Z',0,0,0,0);
INSERT INTO _pawl_tables VALUES('versions','["id"]',656451870572015618,2,4,'2027-01-04T16:23:23.164Z',0,1,0,1);
INSERT INTO _pawl_tables VALUES('windows','["id"]',9205172649889933593,1,3,'2027-01-04T16:23:23.130Z',0,0,0,0);
CREATE TABLE _pawl_columns (
  table_name TEXT NOT NULL COLLATE NOCASE,
  field TEXT NOT NULL,
  shadowed INTEGER NOT NULL,                -- 1 if the job or pawl has a column of the field's name
  column_name TEXT NOT NULL,
  kinds INTEGER NOT NULL DEFAULT 0,         -- promoted so far: 1 null, 2 integer, 4 real, 8 text
  staged_kinds INTEGER NOT NULL DEFAULT 0,  -- the same for the unfinished round
  UNIQUE (table_name, field, shadowed)
);
INSERT INTO _pawl_columns VALUES('chain','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('chain','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('chain','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('chain','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('chain','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('chain','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('chain','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('numbered','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('numbered','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('numbered','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('numbered','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('numbered','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('numbered','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('numbered','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('versions','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('versions','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('versions','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('versions','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('versions','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('versions','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('versions','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('hashed','_hash',0,'_hash',9,0);
INSERT INTO _pawl_columns VALUES('hashed','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('hashed','id',0,'id',2,0);
INSERT INTO _pawl_columns VALUES('hashed','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('hashed','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('hashed','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('hashed','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('hashed','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('csv','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('csv','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('csv','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('csv','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('csv','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('csv','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('csv','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('etag','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('etag','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('etag','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('etag','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('etag','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('etag','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('etag','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('last_modified','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('last_modified','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('last_modified','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('last_modified','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('last_modified','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('last_modified','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('last_modified','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('parents','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('parents','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('parents','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('parents','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('parents','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('parents','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('parents','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('only_changed','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('only_changed','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('only_changed','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('only_changed','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('only_changed','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('only_changed','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('only_changed','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('only_changed_replace','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('only_changed_replace','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('only_changed_replace','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('only_changed_replace','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('only_changed_replace','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('only_changed_replace','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('only_changed_replace','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('item_watermarks','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('item_watermarks','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('item_watermarks','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('item_watermarks','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('item_watermarks','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('item_watermarks','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('item_watermarks','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('item_replace','group',0,'group',3,0);
INSERT INTO _pawl_columns VALUES('item_replace','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('item_replace','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('item_replace','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('item_replace','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('item_replace','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('item_replace','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('batch_replace','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('batch_replace','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('batch_replace','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('batch_replace','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('batch_replace','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('batch_replace','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('batch_replace','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('windows','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('windows','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('windows','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('windows','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('windows','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('windows','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('windows','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('literal_key','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('literal_key','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('literal_key','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('literal_key','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('literal_key','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('literal_key','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('literal_key','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('sealed_link','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('sealed_link','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('sealed_link','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('sealed_link','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('sealed_link','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('sealed_link','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('sealed_link','at',0,'at',8,0);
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
INSERT INTO _pawl_rounds VALUES('only_changed','2027-01-04T16:23:23.181Z',0,8240548127466863242,2,1,0,0,7,3,1);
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
INSERT INTO _pawl_walks VALUES('only_changed',1,'[["1"]]','{"id":1}',NULL,NULL,'done',NULL,3,5,2,-1,-1,0,0,5,0);
INSERT INTO _pawl_walks VALUES('only_changed',2,'[["4"]]','{"id":4}',NULL,NULL,'open','"k402"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('only_changed',3,'[["5"]]','{"id":5}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
CREATE TABLE _pawl_seen (
  table_name TEXT NOT NULL COLLATE NOCASE,
  walk INTEGER NOT NULL,
  key INTEGER NOT NULL,
  PRIMARY KEY (table_name, walk, key)
) WITHOUT ROWID;
INSERT INTO _pawl_seen VALUES('only_changed',2,-8464436868498343421);
INSERT INTO _pawl_seen VALUES('only_changed',2,-6653381154126693814);
CREATE TABLE _pawl_marks (
  table_name TEXT NOT NULL COLLATE NOCASE,
  item TEXT NOT NULL,                       -- JSON; '' for the table as a whole
  mark TEXT NOT NULL,
  PRIMARY KEY (table_name, item)
) WITHOUT ROWID;
INSERT INTO _pawl_marks VALUES('chain','','"2020-01-02T05:00:00Z"');
INSERT INTO _pawl_marks VALUES('etag','','{"etag":"\"edition-2\""}');
INSERT INTO _pawl_marks VALUES('item_watermarks','1','"2020-01-01T03:10:00Z"');
INSERT INTO _pawl_marks VALUES('item_watermarks','2','"2020-01-01T03:20:00Z"');
INSERT INTO _pawl_marks VALUES('item_watermarks','3','"2020-01-01T03:30:00Z"');
INSERT INTO _pawl_marks VALUES('last_modified','','{"last_modified":"Mon, 06 Jan 2020 02:00:00 GMT"}');
INSERT INTO _pawl_marks VALUES('literal_key','','"2020-01-01T03:00:00Z"');
INSERT INTO _pawl_marks VALUES('parents','','"2020-01-02T05:00:00Z"');
INSERT INTO _pawl_marks VALUES('sealed_link','','"2020-01-01T03:00:00Z"');
INSERT INTO _pawl_marks VALUES('windows','','"2020-01-01T03:00:00Z"');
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
CREATE TABLE _pawl_hosts (
  origin TEXT NOT NULL PRIMARY KEY,
  saved_at REAL NOT NULL,
  wait_until REAL NOT NULL,
  failures INTEGER NOT NULL,
  open_until REAL NOT NULL,
  pace REAL NOT NULL
) WITHOUT ROWID;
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
INSERT INTO _pawl_runs VALUES(1,'chain','2027-01-04T16:23:23.077Z','2027-01-04T16:23:23.082Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(2,'numbered','2027-01-04T16:23:23.082Z','2027-01-04T16:23:23.085Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(3,'versions','2027-01-04T16:23:23.085Z','2027-01-04T16:23:23.088Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(4,'hashed','2027-01-04T16:23:23.088Z','2027-01-04T16:23:23.091Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(5,'csv','2027-01-04T16:23:23.091Z','2027-01-04T16:23:23.095Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(6,'etag','2027-01-04T16:23:23.095Z','2027-01-04T16:23:23.098Z','done',0,1,3,1,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(7,'last_modified','2027-01-04T16:23:23.098Z','2027-01-04T16:23:23.101Z','done',0,1,3,1,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(8,'parents','2027-01-04T16:23:23.101Z','2027-01-04T16:23:23.104Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(9,'only_changed','2027-01-04T16:23:23.104Z','2027-01-04T16:23:23.108Z','done',0,6,9,6,0,9,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(10,'only_changed_replace','2027-01-04T16:23:23.109Z','2027-01-04T16:23:23.113Z','done',0,6,9,6,0,9,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(11,'item_watermarks','2027-01-04T16:23:23.113Z','2027-01-04T16:23:23.117Z','done',0,6,9,6,0,9,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(12,'item_replace','2027-01-04T16:23:23.117Z','2027-01-04T16:23:23.122Z','done',0,6,9,6,0,9,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(13,'batch_replace','2027-01-04T16:23:23.122Z','2027-01-04T16:23:23.127Z','done',0,5,9,5,0,9,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(14,'windows','2027-01-04T16:23:23.127Z','2027-01-04T16:23:23.132Z','done',0,4,3,4,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(15,'literal_key','2027-01-04T16:23:23.132Z','2027-01-04T16:23:23.136Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(16,'sealed_link','2027-01-04T16:23:23.136Z','2027-01-04T16:23:23.140Z','done',0,2,3,2,0,3,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(17,'chain','2027-01-04T16:23:23.155Z','2027-01-04T16:23:23.160Z','done',0,2,4,2,0,2,1,1,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(18,'numbered','2027-01-04T16:23:23.160Z','2027-01-04T16:23:23.163Z','done',0,3,5,3,0,2,1,2,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(19,'versions','2027-01-04T16:23:23.163Z','2027-01-04T16:23:23.166Z','done',0,2,4,2,0,2,1,1,1,0,0,NULL);
INSERT INTO _pawl_runs VALUES(20,'hashed','2027-01-04T16:23:23.166Z','2027-01-04T16:23:23.169Z','done',0,2,4,2,0,3,0,1,2,0,0,NULL);
INSERT INTO _pawl_runs VALUES(21,'csv','2027-01-04T16:23:23.169Z','2027-01-04T16:23:23.173Z','done',0,3,5,3,0,2,1,2,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(22,'etag','2027-01-04T16:23:23.173Z','2027-01-04T16:23:23.175Z','done',0,1,5,1,0,2,1,2,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(23,'last_modified','2027-01-04T16:23:23.175Z','2027-01-04T16:23:23.178Z','done',0,1,5,1,0,2,1,2,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(24,'parents','2027-01-04T16:23:23.178Z','2027-01-04T16:23:23.181Z','done',0,2,4,2,0,2,1,1,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(25,'only_changed','2027-01-04T16:23:23.181Z',NULL,'running',NULL,4,7,4,0,0,0,0,0,0,0,NULL);
CREATE TABLE IF NOT EXISTS "chain" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO chain VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.079Z','2027-01-04T16:23:23.157Z',2,-4419174766400952806,NULL);
INSERT INTO chain VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.079Z','2027-01-04T16:23:23.079Z',1,4339087958284997615,NULL);
INSERT INTO chain VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.079Z','2027-01-04T16:23:23.079Z',1,-4916741057269957657,NULL);
INSERT INTO chain VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.157Z','2027-01-04T16:23:23.157Z',2,5353930284945552525,NULL);
INSERT INTO chain VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.157Z','2027-01-04T16:23:23.157Z',2,4652629819469759173,NULL);
CREATE TABLE IF NOT EXISTS "numbered" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO numbered VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.083Z','2027-01-04T16:23:23.161Z',2,-4419174766400952806,NULL);
INSERT INTO numbered VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.083Z','2027-01-04T16:23:23.083Z',1,4339087958284997615,NULL);
INSERT INTO numbered VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.083Z','2027-01-04T16:23:23.083Z',1,-4916741057269957657,NULL);
INSERT INTO numbered VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.161Z','2027-01-04T16:23:23.161Z',2,5353930284945552525,NULL);
INSERT INTO numbered VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.161Z','2027-01-04T16:23:23.161Z',2,4652629819469759173,NULL);
CREATE TABLE IF NOT EXISTS "versions" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO versions VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.086Z','2027-01-04T16:23:23.164Z',2,-4419174766400952806,NULL);
INSERT INTO versions VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.086Z','2027-01-04T16:23:23.086Z',1,-4916741057269957657,NULL);
INSERT INTO versions VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.164Z','2027-01-04T16:23:23.164Z',2,5353930284945552525,NULL);
INSERT INTO versions VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.164Z','2027-01-04T16:23:23.164Z',2,4652629819469759173,NULL);
CREATE TABLE IF NOT EXISTS "versions_history" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  "_valid_from" TEXT,
  "_valid_to" TEXT,
  "_to_round" INTEGER
);
INSERT INTO versions_history VALUES(1,0,'é1',1.5,'001','2020-01-01T01:00:00Z','2027-01-04T16:23:23.086Z','2027-01-04T16:23:23.086Z',1,7034374999158023905,NULL,'2027-01-04T16:23:23.086Z','2027-01-04T16:23:23.164Z',2);
INSERT INTO versions_history VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.086Z','2027-01-04T16:23:23.086Z',1,4339087958284997615,NULL,'2027-01-04T16:23:23.086Z','2027-01-04T16:23:23.164Z',2);
CREATE TABLE IF NOT EXISTS "hashed" (
  "_hash" TEXT NOT NULL,
  "id" INTEGER,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("_hash")
);
INSERT INTO hashed VALUES('bbc43a0ef4d87be7ac4b963c48bd7bc5',3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.089Z','2027-01-04T16:23:23.089Z',1,NULL);
INSERT INTO hashed VALUES('c2abeff6b84d261a2366f44a40dbc022',1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.167Z','2027-01-04T16:23:23.167Z',2,NULL);
INSERT INTO hashed VALUES('4a4cfb3a5262b48d4bba5abd7e516e3b',4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.167Z','2027-01-04T16:23:23.167Z',2,NULL);
INSERT INTO hashed VALUES('4091762b8ce282c50a842dd1a5305b79',5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.167Z','2027-01-04T16:23:23.167Z',2,NULL);
CREATE TABLE IF NOT EXISTS "csv" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO csv VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.092Z','2027-01-04T16:23:23.170Z',2,-4419174766400952806,NULL);
INSERT INTO csv VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.092Z','2027-01-04T16:23:23.092Z',1,4339087958284997615,NULL);
INSERT INTO csv VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.093Z','2027-01-04T16:23:23.093Z',1,-4916741057269957657,NULL);
INSERT INTO csv VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.171Z','2027-01-04T16:23:23.171Z',2,5353930284945552525,NULL);
INSERT INTO csv VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.171Z','2027-01-04T16:23:23.171Z',2,4652629819469759173,NULL);
CREATE TABLE IF NOT EXISTS "etag" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO etag VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.096Z','2027-01-04T16:23:23.174Z',2,-4419174766400952806,NULL);
INSERT INTO etag VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.096Z','2027-01-04T16:23:23.096Z',1,4339087958284997615,NULL);
INSERT INTO etag VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.096Z','2027-01-04T16:23:23.096Z',1,-4916741057269957657,NULL);
INSERT INTO etag VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.174Z','2027-01-04T16:23:23.174Z',2,5353930284945552525,NULL);
INSERT INTO etag VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.174Z','2027-01-04T16:23:23.174Z',2,4652629819469759173,NULL);
CREATE TABLE IF NOT EXISTS "last_modified" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO last_modified VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.099Z','2027-01-04T16:23:23.176Z',2,-4419174766400952806,NULL);
INSERT INTO last_modified VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.099Z','2027-01-04T16:23:23.099Z',1,4339087958284997615,NULL);
INSERT INTO last_modified VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.099Z','2027-01-04T16:23:23.099Z',1,-4916741057269957657,NULL);
INSERT INTO last_modified VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.176Z','2027-01-04T16:23:23.176Z',2,5353930284945552525,NULL);
INSERT INTO last_modified VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.176Z','2027-01-04T16:23:23.176Z',2,4652629819469759173,NULL);
CREATE TABLE IF NOT EXISTS "parents" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO parents VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:23.101Z','2027-01-04T16:23:23.179Z',2,-4419174766400952806,NULL);
INSERT INTO parents VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.101Z','2027-01-04T16:23:23.101Z',1,4339087958284997615,NULL);
INSERT INTO parents VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.102Z','2027-01-04T16:23:23.102Z',1,-4916741057269957657,NULL);
INSERT INTO parents VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:23.179Z','2027-01-04T16:23:23.179Z',2,5353930284945552525,NULL);
INSERT INTO parents VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:23.179Z','2027-01-04T16:23:23.179Z',2,4652629819469759173,NULL);
CREATE TABLE IF NOT EXISTS "only_changed" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO only_changed VALUES(101,1,'é1',1.5,'001','2020-01-01T01:10:00Z','2027-01-04T16:23:23.105Z','2027-01-04T16:23:23.105Z',1,1938184567546122635,NULL);
INSERT INTO only_changed VALUES(102,1,'é1',2.5,'002','2020-01-01T02:10:00Z','2027-01-04T16:23:23.105Z','2027-01-04T16:23:23.105Z',1,5338909429790543579,NULL);
INSERT INTO only_changed VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:23.106Z','2027-01-04T16:23:23.106Z',1,3235587952523639492,NULL);
INSERT INTO only_changed VALUES(201,2,'é1',1.5,'001','2020-01-01T01:20:00Z','2027-01-04T16:23:23.106Z','2027-01-04T16:23:23.106Z',1,-1551680237357393902,NULL);
INSERT INTO only_changed VALUES(202,2,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:23.106Z','2027-01-04T16:23:23.106Z',1,-3982852834476429933,NULL);
INSERT INTO only_changed VALUES(203,2,'é1',3.5,'003','2020-01-01T03:20:00Z','2027-01-04T16:23:23.106Z','2027-01-04T16:23:23.106Z',1,6805833652541148275,NULL);
INSERT INTO only_changed VALUES(301,3,'é1',1.5,'001','2020-01-01T01:30:00Z','2027-01-04T16:23:23.106Z','2027-01-04T16:23:23.106Z',1,-7980163204129454673,NULL);
INSERT INTO only_changed VALUES(302,3,'é1',2.5,'002','2020-01-01T02:30:00Z','2027-01-04T16:23:23.106Z','2027-01-04T16:23:23.106Z',1,-8100422132361115817,NULL);
INSERT INTO only_changed VALUES(303,3,'é1',3.5,'003','2020-01-01T03:30:00Z','2027-01-04T16:23:23.106Z','2027-01-04T16:23:23.106Z',1,-2713522583921723758,NULL);
CREATE TABLE IF NOT EXISTS "only_changed_replace" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  "_item" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO only_changed_replace VALUES(101,1,'é1',1.5,'001','2020-01-01T01:10:00Z','2027-01-04T16:23:23.109Z','2027-01-04T16:23:23.109Z',1,1938184567546122635,NULL,'[["1"]]');
INSERT INTO only_changed_replace VALUES(102,1,'é1',2.5,'002','2020-01-01T02:10:00Z','2027-01-04T16:23:23.109Z','2027-01-04T16:23:23.109Z',1,5338909429790543579,NULL,'[["1"]]');
INSERT INTO only_changed_replace VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:23.110Z','2027-01-04T16:23:23.110Z',1,3235587952523639492,NULL,'[["1"]]');
INSERT INTO only_changed_replace VALUES(201,2,'é1',1.5,'001','2020-01-01T01:20:00Z','2027-01-04T16:23:23.110Z','2027-01-04T16:23:23.110Z',1,-1551680237357393902,NULL,'[["2"]]');
INSERT INTO only_changed_replace VALUES(202,2,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:23.110Z','2027-01-04T16:23:23.110Z',1,-3982852834476429933,NULL,'[["2"]]');
INSERT INTO only_changed_replace VALUES(203,2,'é1',3.5,'003','2020-01-01T03:20:00Z','2027-01-04T16:23:23.110Z','2027-01-04T16:23:23.110Z',1,6805833652541148275,NULL,'[["2"]]');
INSERT INTO only_changed_replace VALUES(301,3,'é1',1.5,'001','2020-01-01T01:30:00Z','2027-01-04T16:23:23.110Z','2027-01-04T16:23:23.110Z',1,-7980163204129454673,NULL,'[["3"]]');
INSERT INTO only_changed_replace VALUES(302,3,'é1',2.5,'002','2020-01-01T02:30:00Z','2027-01-04T16:23:23.110Z','2027-01-04T16:23:23.110Z',1,-8100422132361115817,NULL,'[["3"]]');
INSERT INTO only_changed_replace VALUES(303,3,'é1',3.5,'003','2020-01-01T03:30:00Z','2027-01-04T16:23:23.111Z','2027-01-04T16:23:23.111Z',1,-2713522583921723758,NULL,'[["3"]]');
CREATE TABLE IF NOT EXISTS "item_watermarks" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO item_watermarks VALUES(101,1,'é1',1.5,'001','2020-01-01T01:10:00Z','2027-01-04T16:23:23.114Z','2027-01-04T16:23:23.114Z',1,1938184567546122635,NULL);
INSERT INTO item_watermarks VALUES(102,1,'é1',2.5,'002','2020-01-01T02:10:00Z','2027-01-04T16:23:23.114Z','2027-01-04T16:23:23.114Z',1,5338909429790543579,NULL);
INSERT INTO item_watermarks VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:23.115Z','2027-01-04T16:23:23.115Z',1,3235587952523639492,NULL);
INSERT INTO item_watermarks VALUES(201,2,'é1',1.5,'001','2020-01-01T01:20:00Z','2027-01-04T16:23:23.115Z','2027-01-04T16:23:23.115Z',1,-1551680237357393902,NULL);
INSERT INTO item_watermarks VALUES(202,2,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:23.115Z','2027-01-04T16:23:23.115Z',1,-3982852834476429933,NULL);
INSERT INTO item_watermarks VALUES(203,2,'é1',3.5,'003','2020-01-01T03:20:00Z','2027-01-04T16:23:23.115Z','2027-01-04T16:23:23.115Z',1,6805833652541148275,NULL);
INSERT INTO item_watermarks VALUES(301,3,'é1',1.5,'001','2020-01-01T01:30:00Z','2027-01-04T16:23:23.115Z','2027-01-04T16:23:23.115Z',1,-7980163204129454673,NULL);
INSERT INTO item_watermarks VALUES(302,3,'é1',2.5,'002','2020-01-01T02:30:00Z','2027-01-04T16:23:23.115Z','2027-01-04T16:23:23.115Z',1,-8100422132361115817,NULL);
INSERT INTO item_watermarks VALUES(303,3,'é1',3.5,'003','2020-01-01T03:30:00Z','2027-01-04T16:23:23.115Z','2027-01-04T16:23:23.115Z',1,-2713522583921723758,NULL);
CREATE TABLE IF NOT EXISTS "item_replace" (
  "group" INTEGER NOT NULL,
  "id" INTEGER NOT NULL,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  "_item" TEXT,
  PRIMARY KEY ("group", "id")
);
INSERT INTO item_replace VALUES(1,101,'é1',1.5,'001','2020-01-01T01:10:00Z','2027-01-04T16:23:23.119Z','2027-01-04T16:23:23.119Z',1,1938184567546122635,NULL,'[1]');
INSERT INTO item_replace VALUES(1,102,'é1',2.5,'002','2020-01-01T02:10:00Z','2027-01-04T16:23:23.119Z','2027-01-04T16:23:23.119Z',1,5338909429790543579,NULL,'[1]');
INSERT INTO item_replace VALUES(1,103,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:23.119Z','2027-01-04T16:23:23.119Z',1,3235587952523639492,NULL,'[1]');
INSERT INTO item_replace VALUES(2,201,'é1',1.5,'001','2020-01-01T01:20:00Z','2027-01-04T16:23:23.119Z','2027-01-04T16:23:23.119Z',1,-1551680237357393902,NULL,'[2]');
INSERT INTO item_replace VALUES(2,202,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:23.119Z','2027-01-04T16:23:23.119Z',1,-3982852834476429933,NULL,'[2]');
INSERT INTO item_replace VALUES(2,203,'é1',3.5,'003','2020-01-01T03:20:00Z','2027-01-04T16:23:23.120Z','2027-01-04T16:23:23.120Z',1,6805833652541148275,NULL,'[2]');
INSERT INTO item_replace VALUES(3,301,'é1',1.5,'001','2020-01-01T01:30:00Z','2027-01-04T16:23:23.120Z','2027-01-04T16:23:23.120Z',1,-7980163204129454673,NULL,'[3]');
INSERT INTO item_replace VALUES(3,302,'é1',2.5,'002','2020-01-01T02:30:00Z','2027-01-04T16:23:23.120Z','2027-01-04T16:23:23.120Z',1,-8100422132361115817,NULL,'[3]');
INSERT INTO item_replace VALUES(3,303,'é1',3.5,'003','2020-01-01T03:30:00Z','2027-01-04T16:23:23.120Z','2027-01-04T16:23:23.120Z',1,-2713522583921723758,NULL,'[3]');
CREATE TABLE IF NOT EXISTS "batch_replace" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  "_item" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO batch_replace VALUES(101,1,'é1',1.5,'001','2020-01-01T01:10:00Z','2027-01-04T16:23:23.123Z','2027-01-04T16:23:23.123Z',1,1938184567546122635,NULL,'[1,2]');
INSERT INTO batch_replace VALUES(102,1,'é1',2.5,'002','2020-01-01T02:10:00Z','2027-01-04T16:23:23.123Z','2027-01-04T16:23:23.123Z',1,5338909429790543579,NULL,'[1,2]');
INSERT INTO batch_replace VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:23.124Z','2027-01-04T16:23:23.124Z',1,3235587952523639492,NULL,'[1,2]');
INSERT INTO batch_replace VALUES(201,2,'é1',1.5,'001','2020-01-01T01:20:00Z','2027-01-04T16:23:23.124Z','2027-01-04T16:23:23.124Z',1,-1551680237357393902,NULL,'[1,2]');
INSERT INTO batch_replace VALUES(202,2,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:23.124Z','2027-01-04T16:23:23.124Z',1,-3982852834476429933,NULL,'[1,2]');
INSERT INTO batch_replace VALUES(203,2,'é1',3.5,'003','2020-01-01T03:20:00Z','2027-01-04T16:23:23.124Z','2027-01-04T16:23:23.124Z',1,6805833652541148275,NULL,'[1,2]');
INSERT INTO batch_replace VALUES(301,3,'é1',1.5,'001','2020-01-01T01:30:00Z','2027-01-04T16:23:23.124Z','2027-01-04T16:23:23.124Z',1,-7980163204129454673,NULL,'[3]');
INSERT INTO batch_replace VALUES(302,3,'é1',2.5,'002','2020-01-01T02:30:00Z','2027-01-04T16:23:23.124Z','2027-01-04T16:23:23.124Z',1,-8100422132361115817,NULL,'[3]');
INSERT INTO batch_replace VALUES(303,3,'é1',3.5,'003','2020-01-01T03:30:00Z','2027-01-04T16:23:23.125Z','2027-01-04T16:23:23.125Z',1,-2713522583921723758,NULL,'[3]');
CREATE TABLE IF NOT EXISTS "windows" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO windows VALUES(1,0,'é1',1.5,'001','2020-01-01T01:00:00Z','2027-01-04T16:23:23.129Z','2027-01-04T16:23:23.129Z',1,7034374999158023905,NULL);
INSERT INTO windows VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.129Z','2027-01-04T16:23:23.129Z',1,4339087958284997615,NULL);
INSERT INTO windows VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.130Z','2027-01-04T16:23:23.130Z',1,-4916741057269957657,NULL);
CREATE TABLE IF NOT EXISTS "literal_key" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO literal_key VALUES(1,0,'é1',1.5,'001','2020-01-01T01:00:00Z','2027-01-04T16:23:23.133Z','2027-01-04T16:23:23.133Z',1,7034374999158023905,NULL);
INSERT INTO literal_key VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.133Z','2027-01-04T16:23:23.133Z',1,4339087958284997615,NULL);
INSERT INTO literal_key VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.134Z','2027-01-04T16:23:23.134Z',1,-4916741057269957657,NULL);
CREATE TABLE IF NOT EXISTS "sealed_link" (
  "id" INTEGER NOT NULL,
  "group" INTEGER,
  "v" TEXT,
  "price" REAL,
  "code" TEXT,
  "at" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO sealed_link VALUES(1,0,'é1',1.5,'001','2020-01-01T01:00:00Z','2027-01-04T16:23:23.137Z','2027-01-04T16:23:23.137Z',1,7034374999158023905,NULL);
INSERT INTO sealed_link VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:23.137Z','2027-01-04T16:23:23.137Z',1,4339087958284997615,NULL);
INSERT INTO sealed_link VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:23.137Z','2027-01-04T16:23:23.137Z',1,-4916741057269957657,NULL);
CREATE TABLE IF NOT EXISTS "only_changed_staging" (
  "id" INTEGER NOT NULL,
  "group",
  "v",
  "price",
  "code",
  "at",
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO only_changed_staging VALUES(101,1,'é2',1.5,'001','2020-01-02T01:10:00Z','2027-01-04T16:23:23.105Z','2027-01-04T16:23:23.182Z',2,3871732513254614992,NULL);
INSERT INTO only_changed_staging VALUES(102,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO only_changed_staging VALUES(103,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO only_changed_staging VALUES(104,1,'é2',4.5,'004','2020-01-02T04:10:00Z','2027-01-04T16:23:23.182Z','2027-01-04T16:23:23.182Z',2,3248624059965194450,NULL);
INSERT INTO only_changed_staging VALUES(105,1,'é2',5.5,'005','2020-01-02T05:10:00Z','2027-01-04T16:23:23.183Z','2027-01-04T16:23:23.183Z',2,2573519344580274763,NULL);
INSERT INTO only_changed_staging VALUES(401,4,'é2',1.5,'001','2020-01-02T01:40:00Z','2027-01-04T16:23:23.183Z','2027-01-04T16:23:23.183Z',2,5666169700366702467,NULL);
INSERT INTO only_changed_staging VALUES(402,4,'é1',2.5,'002','2020-01-01T02:40:00Z','2027-01-04T16:23:23.183Z','2027-01-04T16:23:23.183Z',2,-755366079269710260,NULL);
CREATE INDEX _pawl_walks_open ON _pawl_walks (table_name, id) WHERE state = 'open';
CREATE INDEX _pawl_runs_by_table ON _pawl_runs (table_name, id);
CREATE INDEX "_pawl_index chain(v)" ON "chain" ("v");
CREATE INDEX "_pawl_keys_versions_history" ON "versions_history" ("id");
CREATE INDEX "_pawl_index parents(_round)" ON "parents" ("_round");
CREATE INDEX "_pawl_index only_changed_replace(_item)" ON "only_changed_replace" ("_item");
COMMIT;
