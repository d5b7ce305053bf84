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
INSERT INTO _pawl_tables VALUES('batch_replace','["id"]',2946971291067441233,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('chain','["id"]',-1140094615117534263,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('csv','["id"]',-4263189842599941442,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('hashed','"_hash"',846054980402368829,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('item_replace','["group","id"]',2849368601854490652,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('item_watermarks','["id"]',-6420192885229071689,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('literal_key','["id"]',-2562879041590968074,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('numbered','["id"]',-4050560267763793645,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('only_changed','["id"]',-6342953625216543279,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('only_changed_replace','["id"]',94241009002336688,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('parents','["id"]',-4080210538678132972,1,5,'2027-01-04T16:23:22.771Z',0,0,0,0);
INSERT INTO _pawl_tables VALUES('sealed_link','["id"]',7102546398637488511,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('versions','["id"]',656451870572015618,0,0,NULL,0,0,0,0);
INSERT INTO _pawl_tables VALUES('windows','["id"]',9205172649889933593,0,0,NULL,0,0,0,0);
CREATE TABLE _pawl_columns (
  table_name TEXT NOT NULL COLLATE NOCASE,
  field TEXT NOT NULL,
  shadowed INTEGER NOT NULL,                -- 1 if the job or pawl has a column of the field's name
  column_name TEXT NOT NULL,
  kinds INTEGER NOT NULL DEFAULT 0,         -- promoted so far: 1 null, 2 integer, 4 real, 8 text
  staged_kinds INTEGER NOT NULL DEFAULT 0,  -- the same for the unfinished round
  UNIQUE (table_name, field, shadowed)
);
INSERT INTO _pawl_columns VALUES('chain','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('chain','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('chain','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('chain','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('chain','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('chain','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('chain','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('numbered','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('numbered','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('numbered','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('numbered','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('numbered','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('numbered','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('numbered','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('versions','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('versions','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('versions','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('versions','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('versions','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('versions','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('versions','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('hashed','_hash',0,'_hash',0,9);
INSERT INTO _pawl_columns VALUES('hashed','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('hashed','id',0,'id',0,2);
INSERT INTO _pawl_columns VALUES('hashed','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('hashed','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('hashed','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('hashed','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('hashed','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('csv','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('csv','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('csv','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('csv','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('csv','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('csv','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('csv','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('parents','id',0,'id',3,0);
INSERT INTO _pawl_columns VALUES('parents','_raw',0,'_raw',1,0);
INSERT INTO _pawl_columns VALUES('parents','group',0,'group',2,0);
INSERT INTO _pawl_columns VALUES('parents','v',0,'v',8,0);
INSERT INTO _pawl_columns VALUES('parents','price',0,'price',4,0);
INSERT INTO _pawl_columns VALUES('parents','code',0,'code',8,0);
INSERT INTO _pawl_columns VALUES('parents','at',0,'at',8,0);
INSERT INTO _pawl_columns VALUES('only_changed','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('only_changed','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('only_changed','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('only_changed','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('only_changed','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('only_changed','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('only_changed','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('only_changed_replace','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('only_changed_replace','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('only_changed_replace','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('only_changed_replace','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('only_changed_replace','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('only_changed_replace','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('only_changed_replace','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('item_watermarks','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('item_watermarks','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('item_watermarks','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('item_watermarks','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('item_watermarks','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('item_watermarks','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('item_watermarks','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('item_replace','group',0,'group',0,3);
INSERT INTO _pawl_columns VALUES('item_replace','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('item_replace','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('item_replace','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('item_replace','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('item_replace','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('item_replace','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('batch_replace','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('batch_replace','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('batch_replace','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('batch_replace','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('batch_replace','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('batch_replace','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('batch_replace','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('windows','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('windows','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('windows','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('windows','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('windows','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('windows','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('windows','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('literal_key','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('literal_key','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('literal_key','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('literal_key','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('literal_key','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('literal_key','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('literal_key','at',0,'at',0,8);
INSERT INTO _pawl_columns VALUES('sealed_link','id',0,'id',0,3);
INSERT INTO _pawl_columns VALUES('sealed_link','_raw',0,'_raw',0,1);
INSERT INTO _pawl_columns VALUES('sealed_link','group',0,'group',0,2);
INSERT INTO _pawl_columns VALUES('sealed_link','v',0,'v',0,8);
INSERT INTO _pawl_columns VALUES('sealed_link','price',0,'price',0,4);
INSERT INTO _pawl_columns VALUES('sealed_link','code',0,'code',0,8);
INSERT INTO _pawl_columns VALUES('sealed_link','at',0,'at',0,8);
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
INSERT INTO _pawl_rounds VALUES('batch_replace','2027-01-04T16:23:22.853Z',0,4960399762393156779,0,0,0,0,10,2,1);
INSERT INTO _pawl_rounds VALUES('chain','2027-01-04T16:23:22.691Z',1799079801998340,0,0,0,0,0,2,1,0);
INSERT INTO _pawl_rounds VALUES('csv','2027-01-04T16:23:22.754Z',0,0,0,0,0,0,2,1,0);
INSERT INTO _pawl_rounds VALUES('hashed','2027-01-04T16:23:22.738Z',0,0,0,0,0,0,2,1,0);
INSERT INTO _pawl_rounds VALUES('item_replace','2027-01-04T16:23:22.837Z',0,4960399762393156779,0,0,0,0,6,3,1);
INSERT INTO _pawl_rounds VALUES('item_watermarks','2027-01-04T16:23:22.820Z',1799079801997659,4960399762393156779,0,0,0,0,7,3,1);
INSERT INTO _pawl_rounds VALUES('literal_key','2027-01-04T16:23:22.887Z',1799079801998543,0,0,0,0,0,2,1,0);
INSERT INTO _pawl_rounds VALUES('numbered','2027-01-04T16:23:22.706Z',0,0,0,0,0,0,2,1,0);
INSERT INTO _pawl_rounds VALUES('only_changed','2027-01-04T16:23:22.787Z',0,8240548127466863242,1,0,0,0,7,5,1);
INSERT INTO _pawl_rounds VALUES('only_changed_replace','2027-01-04T16:23:22.804Z',0,8240548127466863242,1,0,0,0,6,5,1);
INSERT INTO _pawl_rounds VALUES('sealed_link','2027-01-04T16:23:22.903Z',1799079801998414,0,0,0,0,0,2,1,0);
INSERT INTO _pawl_rounds VALUES('versions','2027-01-04T16:23:22.722Z',0,0,0,0,0,0,2,1,0);
INSERT INTO _pawl_rounds VALUES('windows','2027-01-04T16:23:22.870Z',1799079801998039,7475729082850321966,0,0,0,0,4,3,1);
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
INSERT INTO _pawl_walks VALUES('batch_replace',1,'[1,2]','[1,2]',NULL,NULL,'done',NULL,4,8,2,-1,-1,0,0,8,0);
INSERT INTO _pawl_walks VALUES('batch_replace',2,'[3]','[3]',NULL,NULL,'open','"k303"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('chain',1,'[]',NULL,NULL,'"2020-01-02T01:00:00Z"','open','"k2"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('csv',1,'[]',NULL,NULL,NULL,'open','"http://127.0.0.1:1/csv?after=k2"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('hashed',1,'[]',NULL,NULL,NULL,'open','"k3"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('item_replace',1,'[1]','1',NULL,NULL,'done',NULL,2,4,2,-1,-1,0,0,4,0);
INSERT INTO _pawl_walks VALUES('item_replace',2,'[2]','2',NULL,NULL,'open','"k203"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('item_replace',3,'[3]','3',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('item_watermarks',1,'[1]','1',NULL,'"2020-01-02T05:10:00Z"','done',NULL,3,5,2,-1,-1,0,0,5,0);
INSERT INTO _pawl_walks VALUES('item_watermarks',2,'[2]','2',NULL,'"2020-01-02T01:20:00Z"','open','"k202"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('item_watermarks',3,'[3]','3',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('literal_key',1,'[]',NULL,NULL,'"2020-01-02T01:00:00Z"','open','"http://127.0.0.1:1/literal_key?api_key=written-out-in-the-job&region=north&after=k2"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('numbered',1,'[]',NULL,NULL,NULL,'open','2',1,2,2,5,5,0,0,2,0);
INSERT INTO _pawl_walks VALUES('only_changed',1,'[["1"]]','{"id":1}',NULL,NULL,'done',NULL,3,5,2,-1,-1,0,0,5,0);
INSERT INTO _pawl_walks VALUES('only_changed',2,'[["2"]]','{"id":2}',NULL,NULL,'open','"k202"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('only_changed',3,'[["3"]]','{"id":3}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('only_changed',4,'[["4"]]','{"id":4}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('only_changed',5,'[["5"]]','{"id":5}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('only_changed_replace',1,'[["1"]]','{"id":1}',NULL,NULL,'done',NULL,2,4,2,-1,-1,0,0,4,0);
INSERT INTO _pawl_walks VALUES('only_changed_replace',2,'[["2"]]','{"id":2}',NULL,NULL,'open','"k202"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('only_changed_replace',3,'[["3"]]','{"id":3}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('only_changed_replace',4,'[["4"]]','{"id":4}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('only_changed_replace',5,'[["5"]]','{"id":5}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
INSERT INTO _pawl_walks VALUES('sealed_link',1,'[]',NULL,NULL,'"2020-01-02T01:00:00Z"','open','"http://127.0.0.1:1/sealed_link?key={{secret.SOURCE_KEY}}&after=k2"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('versions',1,'[]',NULL,NULL,NULL,'open','"k3"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('windows',1,'[]','{"from":"2020-01-01T00:00:00Z","to":"2020-01-02T00:00:00Z"}',NULL,'"2020-01-01T03:00:00Z"','done',NULL,1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('windows',2,'[]','{"from":"2020-01-02T00:00:00Z","to":"2020-01-03T00:00:00Z"}',NULL,'"2020-01-02T04:00:00Z"','open','"k4"',1,2,2,-1,-1,0,0,2,0);
INSERT INTO _pawl_walks VALUES('windows',3,'[]','{"from":"2020-01-03T00:00:00Z","to":"2020-01-04T00:00:00Z"}',NULL,NULL,'open',NULL,0,0,0,-1,-1,0,0,0,0);
CREATE TABLE _pawl_seen (
  table_name TEXT NOT NULL COLLATE NOCASE,
  walk INTEGER NOT NULL,
  key INTEGER NOT NULL,
  PRIMARY KEY (table_name, walk, key)
) WITHOUT ROWID;
INSERT INTO _pawl_seen VALUES('batch_replace',2,-8575541578817646101);
INSERT INTO _pawl_seen VALUES('batch_replace',2,-6997077448696034094);
INSERT INTO _pawl_seen VALUES('item_replace',2,2981040110559566468);
INSERT INTO _pawl_seen VALUES('item_replace',2,7611780024642273220);
INSERT INTO _pawl_seen VALUES('item_watermarks',2,-7537979018084082633);
INSERT INTO _pawl_seen VALUES('item_watermarks',2,6248032200594598963);
INSERT INTO _pawl_seen VALUES('only_changed',2,-7537979018084082633);
INSERT INTO _pawl_seen VALUES('only_changed',2,6248032200594598963);
INSERT INTO _pawl_seen VALUES('only_changed_replace',2,-7537979018084082633);
INSERT INTO _pawl_seen VALUES('only_changed_replace',2,6248032200594598963);
INSERT INTO _pawl_seen VALUES('windows',2,2659086781019350944);
INSERT INTO _pawl_seen VALUES('windows',2,8050406052426541054);
CREATE TABLE _pawl_marks (
  table_name TEXT NOT NULL COLLATE NOCASE,
  item TEXT NOT NULL,                       -- JSON; '' for the table as a whole
  mark TEXT NOT NULL,
  PRIMARY KEY (table_name, item)
) WITHOUT ROWID;
INSERT INTO _pawl_marks VALUES('parents','','"2020-01-02T05:00:00Z"');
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
INSERT INTO _pawl_runs VALUES(1,'chain','2027-01-04T16:23:22.691Z','2027-01-04T16:23:22.693Z','paused',75,1,2,1,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(2,'numbered','2027-01-04T16:23:22.705Z','2027-01-04T16:23:22.708Z','paused',75,1,2,1,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(3,'versions','2027-01-04T16:23:22.721Z','2027-01-04T16:23:22.724Z','paused',75,1,2,1,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(4,'hashed','2027-01-04T16:23:22.737Z','2027-01-04T16:23:22.740Z','paused',75,1,2,1,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(5,'csv','2027-01-04T16:23:22.753Z','2027-01-04T16:23:22.756Z','paused',75,1,2,1,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(6,'parents','2027-01-04T16:23:22.768Z','2027-01-04T16:23:22.773Z','done',0,3,5,3,0,5,0,0,0,0,0,NULL);
INSERT INTO _pawl_runs VALUES(7,'only_changed','2027-01-04T16:23:22.786Z','2027-01-04T16:23:22.789Z','paused',75,4,7,4,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(8,'only_changed_replace','2027-01-04T16:23:22.803Z','2027-01-04T16:23:22.806Z','paused',75,3,6,3,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(9,'item_watermarks','2027-01-04T16:23:22.819Z','2027-01-04T16:23:22.823Z','paused',75,4,7,4,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(10,'item_replace','2027-01-04T16:23:22.836Z','2027-01-04T16:23:22.839Z','paused',75,3,6,3,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(11,'batch_replace','2027-01-04T16:23:22.852Z','2027-01-04T16:23:22.856Z','paused',75,5,10,5,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(12,'windows','2027-01-04T16:23:22.869Z','2027-01-04T16:23:22.872Z','paused',75,2,4,2,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(13,'literal_key','2027-01-04T16:23:22.886Z','2027-01-04T16:23:22.889Z','paused',75,1,2,1,0,0,0,0,0,0,0,'reached --max-pages');
INSERT INTO _pawl_runs VALUES(14,'sealed_link','2027-01-04T16:23:22.902Z','2027-01-04T16:23:22.905Z','paused',75,1,2,1,0,0,0,0,0,0,0,'reached --max-pages');
CREATE TABLE IF NOT EXISTS "chain_staging" (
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
INSERT INTO chain_staging VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.692Z','2027-01-04T16:23:22.692Z',1,-4419174766400952806,NULL);
INSERT INTO chain_staging VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:22.692Z','2027-01-04T16:23:22.692Z',1,4339087958284997615,NULL);
CREATE TABLE IF NOT EXISTS "numbered_staging" (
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
INSERT INTO numbered_staging VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.707Z','2027-01-04T16:23:22.707Z',1,-4419174766400952806,NULL);
INSERT INTO numbered_staging VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:22.707Z','2027-01-04T16:23:22.707Z',1,4339087958284997615,NULL);
CREATE TABLE IF NOT EXISTS "versions_staging" (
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
INSERT INTO versions_staging VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.724Z','2027-01-04T16:23:22.724Z',1,-4419174766400952806,NULL);
INSERT INTO versions_staging VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:22.724Z','2027-01-04T16:23:22.724Z',1,-4916741057269957657,NULL);
CREATE TABLE IF NOT EXISTS "hashed_staging" (
  "_hash" TEXT NOT NULL,
  "id",
  "group",
  "v",
  "price",
  "code",
  "at",
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("_hash")
);
INSERT INTO hashed_staging VALUES('c2abeff6b84d261a2366f44a40dbc022',1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.739Z','2027-01-04T16:23:22.739Z',1,NULL);
INSERT INTO hashed_staging VALUES('bbc43a0ef4d87be7ac4b963c48bd7bc5',3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:22.739Z','2027-01-04T16:23:22.739Z',1,NULL);
CREATE TABLE IF NOT EXISTS "csv_staging" (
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
INSERT INTO csv_staging VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.755Z','2027-01-04T16:23:22.755Z',1,-4419174766400952806,NULL);
INSERT INTO csv_staging VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:22.755Z','2027-01-04T16:23:22.755Z',1,4339087958284997615,NULL);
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
INSERT INTO parents VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.770Z','2027-01-04T16:23:22.770Z',1,-4419174766400952806,NULL);
INSERT INTO parents VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:22.770Z','2027-01-04T16:23:22.770Z',1,4339087958284997615,NULL);
INSERT INTO parents VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:22.771Z','2027-01-04T16:23:22.771Z',1,-4916741057269957657,NULL);
INSERT INTO parents VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:22.771Z','2027-01-04T16:23:22.771Z',1,5353930284945552525,NULL);
INSERT INTO parents VALUES(5,0,'é2',5.5,'005','2020-01-02T05:00:00Z','2027-01-04T16:23:22.771Z','2027-01-04T16:23:22.771Z',1,4652629819469759173,NULL);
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
INSERT INTO only_changed_staging VALUES(101,1,'é2',1.5,'001','2020-01-02T01:10:00Z','2027-01-04T16:23:22.789Z','2027-01-04T16:23:22.789Z',1,3871732513254614992,NULL);
INSERT INTO only_changed_staging VALUES(102,1,'é1',2.5,'002','2020-01-01T02:10:00Z','2027-01-04T16:23:22.789Z','2027-01-04T16:23:22.789Z',1,5338909429790543579,NULL);
INSERT INTO only_changed_staging VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:22.789Z','2027-01-04T16:23:22.789Z',1,3235587952523639492,NULL);
INSERT INTO only_changed_staging VALUES(104,1,'é2',4.5,'004','2020-01-02T04:10:00Z','2027-01-04T16:23:22.789Z','2027-01-04T16:23:22.789Z',1,3248624059965194450,NULL);
INSERT INTO only_changed_staging VALUES(105,1,'é2',5.5,'005','2020-01-02T05:10:00Z','2027-01-04T16:23:22.789Z','2027-01-04T16:23:22.789Z',1,2573519344580274763,NULL);
INSERT INTO only_changed_staging VALUES(201,2,'é1',1.5,'001','2020-01-01T01:20:00Z','2027-01-04T16:23:22.789Z','2027-01-04T16:23:22.789Z',1,-1551680237357393902,NULL);
INSERT INTO only_changed_staging VALUES(202,2,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:22.789Z','2027-01-04T16:23:22.789Z',1,-3982852834476429933,NULL);
CREATE TABLE IF NOT EXISTS "only_changed_replace_staging" (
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
  "_item" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO only_changed_replace_staging VALUES(101,1,'é2',1.5,'001','2020-01-02T01:10:00Z','2027-01-04T16:23:22.805Z','2027-01-04T16:23:22.805Z',1,3871732513254614992,NULL,'[["1"]]');
INSERT INTO only_changed_replace_staging VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:22.805Z','2027-01-04T16:23:22.805Z',1,3235587952523639492,NULL,'[["1"]]');
INSERT INTO only_changed_replace_staging VALUES(104,1,'é2',4.5,'004','2020-01-02T04:10:00Z','2027-01-04T16:23:22.806Z','2027-01-04T16:23:22.806Z',1,3248624059965194450,NULL,'[["1"]]');
INSERT INTO only_changed_replace_staging VALUES(105,1,'é2',5.5,'005','2020-01-02T05:10:00Z','2027-01-04T16:23:22.806Z','2027-01-04T16:23:22.806Z',1,2573519344580274763,NULL,'[["1"]]');
INSERT INTO only_changed_replace_staging VALUES(201,2,'é1',1.5,'001','2020-01-01T01:20:00Z','2027-01-04T16:23:22.806Z','2027-01-04T16:23:22.806Z',1,-1551680237357393902,NULL,'[["2"]]');
INSERT INTO only_changed_replace_staging VALUES(202,2,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:22.806Z','2027-01-04T16:23:22.806Z',1,-3982852834476429933,NULL,'[["2"]]');
CREATE TABLE IF NOT EXISTS "item_watermarks_staging" (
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
INSERT INTO item_watermarks_staging VALUES(101,1,'é2',1.5,'001','2020-01-02T01:10:00Z','2027-01-04T16:23:22.822Z','2027-01-04T16:23:22.822Z',1,3871732513254614992,NULL);
INSERT INTO item_watermarks_staging VALUES(102,1,'é1',2.5,'002','2020-01-01T02:10:00Z','2027-01-04T16:23:22.822Z','2027-01-04T16:23:22.822Z',1,5338909429790543579,NULL);
INSERT INTO item_watermarks_staging VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:22.822Z','2027-01-04T16:23:22.822Z',1,3235587952523639492,NULL);
INSERT INTO item_watermarks_staging VALUES(104,1,'é2',4.5,'004','2020-01-02T04:10:00Z','2027-01-04T16:23:22.822Z','2027-01-04T16:23:22.822Z',1,3248624059965194450,NULL);
INSERT INTO item_watermarks_staging VALUES(105,1,'é2',5.5,'005','2020-01-02T05:10:00Z','2027-01-04T16:23:22.822Z','2027-01-04T16:23:22.822Z',1,2573519344580274763,NULL);
INSERT INTO item_watermarks_staging VALUES(201,2,'é2',1.5,'001','2020-01-02T01:20:00Z','2027-01-04T16:23:22.822Z','2027-01-04T16:23:22.822Z',1,-3992640515659119930,NULL);
INSERT INTO item_watermarks_staging VALUES(202,2,'é1',2.5,'002','2020-01-01T02:20:00Z','2027-01-04T16:23:22.822Z','2027-01-04T16:23:22.822Z',1,-3982852834476429933,NULL);
CREATE TABLE IF NOT EXISTS "item_replace_staging" (
  "group" INTEGER NOT NULL,
  "id" INTEGER NOT NULL,
  "v",
  "price",
  "code",
  "at",
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  "_item" TEXT,
  PRIMARY KEY ("group", "id")
);
INSERT INTO item_replace_staging VALUES(1,101,'é2',1.5,'001','2020-01-02T01:10:00Z','2027-01-04T16:23:22.838Z','2027-01-04T16:23:22.838Z',1,3871732513254614992,NULL,'[1]');
INSERT INTO item_replace_staging VALUES(1,103,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:22.838Z','2027-01-04T16:23:22.838Z',1,3235587952523639492,NULL,'[1]');
INSERT INTO item_replace_staging VALUES(1,104,'é2',4.5,'004','2020-01-02T04:10:00Z','2027-01-04T16:23:22.839Z','2027-01-04T16:23:22.839Z',1,3248624059965194450,NULL,'[1]');
INSERT INTO item_replace_staging VALUES(1,105,'é2',5.5,'005','2020-01-02T05:10:00Z','2027-01-04T16:23:22.839Z','2027-01-04T16:23:22.839Z',1,2573519344580274763,NULL,'[1]');
INSERT INTO item_replace_staging VALUES(2,201,'é2',1.5,'001','2020-01-02T01:20:00Z','2027-01-04T16:23:22.839Z','2027-01-04T16:23:22.839Z',1,-3992640515659119930,NULL,'[2]');
INSERT INTO item_replace_staging VALUES(2,203,'é1',3.5,'003','2020-01-01T03:20:00Z','2027-01-04T16:23:22.839Z','2027-01-04T16:23:22.839Z',1,6805833652541148275,NULL,'[2]');
CREATE TABLE IF NOT EXISTS "batch_replace_staging" (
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
  "_item" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO batch_replace_staging VALUES(101,1,'é2',1.5,'001','2020-01-02T01:10:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,3871732513254614992,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(103,1,'é1',3.5,'003','2020-01-01T03:10:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,3235587952523639492,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(104,1,'é2',4.5,'004','2020-01-02T04:10:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,3248624059965194450,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(105,1,'é2',5.5,'005','2020-01-02T05:10:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,2573519344580274763,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(201,2,'é2',1.5,'001','2020-01-02T01:20:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,-3992640515659119930,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(203,2,'é1',3.5,'003','2020-01-01T03:20:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,6805833652541148275,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(204,2,'é2',4.5,'004','2020-01-02T04:20:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,7914078780780583808,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(205,2,'é2',5.5,'005','2020-01-02T05:20:00Z','2027-01-04T16:23:22.855Z','2027-01-04T16:23:22.855Z',1,-3967931946143471827,NULL,'[1,2]');
INSERT INTO batch_replace_staging VALUES(301,3,'é2',1.5,'001','2020-01-02T01:30:00Z','2027-01-04T16:23:22.856Z','2027-01-04T16:23:22.856Z',1,7031413610606262253,NULL,'[3]');
INSERT INTO batch_replace_staging VALUES(303,3,'é1',3.5,'003','2020-01-01T03:30:00Z','2027-01-04T16:23:22.856Z','2027-01-04T16:23:22.856Z',1,-2713522583921723758,NULL,'[3]');
CREATE TABLE IF NOT EXISTS "windows_staging" (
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
INSERT INTO windows_staging VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.872Z','2027-01-04T16:23:22.872Z',1,-4419174766400952806,NULL);
INSERT INTO windows_staging VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:22.871Z','2027-01-04T16:23:22.871Z',1,4339087958284997615,NULL);
INSERT INTO windows_staging VALUES(3,0,'é1',3.5,'003','2020-01-01T03:00:00Z','2027-01-04T16:23:22.871Z','2027-01-04T16:23:22.871Z',1,-4916741057269957657,NULL);
INSERT INTO windows_staging VALUES(4,0,'é2',4.5,'004','2020-01-02T04:00:00Z','2027-01-04T16:23:22.872Z','2027-01-04T16:23:22.872Z',1,5353930284945552525,NULL);
CREATE TABLE IF NOT EXISTS "literal_key_staging" (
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
INSERT INTO literal_key_staging VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.888Z','2027-01-04T16:23:22.888Z',1,-4419174766400952806,NULL);
INSERT INTO literal_key_staging VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:22.888Z','2027-01-04T16:23:22.888Z',1,4339087958284997615,NULL);
CREATE TABLE IF NOT EXISTS "sealed_link_staging" (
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
INSERT INTO sealed_link_staging VALUES(1,0,'é2',1.5,'001','2020-01-02T01:00:00Z','2027-01-04T16:23:22.904Z','2027-01-04T16:23:22.904Z',1,-4419174766400952806,NULL);
INSERT INTO sealed_link_staging VALUES(2,0,'é1',2.5,'002','2020-01-01T02:00:00Z','2027-01-04T16:23:22.904Z','2027-01-04T16:23:22.904Z',1,4339087958284997615,NULL);
CREATE INDEX _pawl_walks_open ON _pawl_walks (table_name, id) WHERE state = 'open';
CREATE INDEX _pawl_runs_by_table ON _pawl_runs (table_name, id);
CREATE INDEX "_pawl_index parents(_round)" ON "parents" ("_round");
COMMIT;
