BEGIN TRANSACTION;
CREATE TABLE _pawl_columns (
  table_name TEXT NOT NULL COLLATE NOCASE,
  field TEXT NOT NULL,
  shadowed INTEGER NOT NULL,
  column_name TEXT NOT NULL,
  kinds INTEGER NOT NULL DEFAULT 0,
  staged_kinds INTEGER NOT NULL DEFAULT 0,
  UNIQUE (table_name, field, shadowed)
);
INSERT INTO "_pawl_columns" VALUES('plain','id',0,'id',3,0);
INSERT INTO "_pawl_columns" VALUES('plain','_raw',0,'_raw',1,0);
INSERT INTO "_pawl_columns" VALUES('plain','price',0,'price',4,0);
INSERT INTO "_pawl_columns" VALUES('plain','name',0,'name',8,0);
INSERT INTO "_pawl_columns" VALUES('plain','thousands',0,'thousands',8,0);
INSERT INTO "_pawl_columns" VALUES('plain','day',0,'day',8,0);
INSERT INTO "_pawl_columns" VALUES('plain','gained',0,'gained',10,0);
INSERT INTO "_pawl_columns" VALUES('mixed','id',0,'id',9,0);
INSERT INTO "_pawl_columns" VALUES('mixed','_raw',0,'_raw',1,0);
INSERT INTO "_pawl_columns" VALUES('mixed','v',0,'v',14,0);
INSERT INTO "_pawl_columns" VALUES('mixed','w',0,'w',10,0);
INSERT INTO "_pawl_columns" VALUES('hashed','_hash',0,'_hash',9,0);
INSERT INTO "_pawl_columns" VALUES('hashed','_raw',0,'_raw',1,0);
INSERT INTO "_pawl_columns" VALUES('hashed','a',0,'a',6,0);
INSERT INTO "_pawl_columns" VALUES('hashed','b',0,'b',8,0);
INSERT INTO "_pawl_columns" VALUES('hashed','c',0,'c',4,0);
INSERT INTO "_pawl_columns" VALUES('nested','id',0,'id',3,0);
INSERT INTO "_pawl_columns" VALUES('nested','_raw',0,'_raw',1,0);
INSERT INTO "_pawl_columns" VALUES('nested','n',0,'n',6,0);
INSERT INTO "_pawl_columns" VALUES('nested','o',0,'o',8,0);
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
  item TEXT NOT NULL,
  mark TEXT NOT NULL,
  PRIMARY KEY (table_name, item)
) WITHOUT ROWID;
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
  server_start INTEGER NOT NULL DEFAULT 0,
  item_definition INTEGER NOT NULL,
  parent_round INTEGER NOT NULL DEFAULT 0,
  changed_only INTEGER NOT NULL DEFAULT 0,
  edited INTEGER NOT NULL DEFAULT 0,
  marked INTEGER NOT NULL DEFAULT 0,
  staged INTEGER NOT NULL DEFAULT 0,
  walks INTEGER NOT NULL DEFAULT 0,
  walks_ended INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE _pawl_runs (
  id INTEGER PRIMARY KEY,
  table_name TEXT NOT NULL COLLATE NOCASE,
  started_at TEXT NOT NULL,
  ended_at TEXT,
  outcome TEXT NOT NULL DEFAULT 'running',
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
CREATE TABLE _pawl_seen (
  table_name TEXT NOT NULL COLLATE NOCASE,
  walk INTEGER NOT NULL,
  key INTEGER NOT NULL,
  PRIMARY KEY (table_name, walk, key)
) WITHOUT ROWID;
CREATE TABLE _pawl_tables (
  name TEXT NOT NULL COLLATE NOCASE PRIMARY KEY,
  key TEXT NOT NULL,
  definition INTEGER NOT NULL,
  round INTEGER NOT NULL DEFAULT 0,
  rows INTEGER NOT NULL DEFAULT 0,
  promoted_at TEXT,
  stale_round INTEGER NOT NULL DEFAULT 0,
  has_history INTEGER NOT NULL DEFAULT 0,
  parent_round INTEGER NOT NULL DEFAULT 0,
  ahead INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO "_pawl_tables" VALUES('hashed','"_hash"',-1406241888553472268,2,2,'2027-01-04T17:17:44.866Z',0,0,0,0);
INSERT INTO "_pawl_tables" VALUES('mixed','["id"]',2817740057474091644,2,4,'2027-01-04T17:17:44.845Z',0,0,0,0);
INSERT INTO "_pawl_tables" VALUES('nested','["id"]',6272115130401577592,2,2,'2027-01-04T17:17:44.893Z',0,0,0,0);
INSERT INTO "_pawl_tables" VALUES('plain','["id"]',3626482394025643511,2,2,'2027-01-04T17:17:44.807Z',0,1,0,0);
CREATE TABLE _pawl_walks (
  table_name TEXT NOT NULL COLLATE NOCASE,
  id INTEGER NOT NULL,
  items TEXT NOT NULL,
  each TEXT,
  mark TEXT,
  next_mark TEXT,
  state TEXT NOT NULL DEFAULT 'open',
  cursor TEXT,
  pages INTEGER NOT NULL DEFAULT 0,
  received INTEGER NOT NULL DEFAULT 0,
  page_size INTEGER NOT NULL DEFAULT 0,
  total INTEGER NOT NULL DEFAULT -1,
  least_total INTEGER NOT NULL DEFAULT -1,
  shifted INTEGER NOT NULL DEFAULT 0,
  rereading INTEGER NOT NULL DEFAULT 0,
  keys INTEGER NOT NULL DEFAULT 0,
  stale_pages INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (table_name, id)
) WITHOUT ROWID;
CREATE TABLE "hashed" (
  "_hash" TEXT NOT NULL,
  "a" NUMERIC,
  "b" TEXT,
  "c" REAL,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("_hash")
);
INSERT INTO "hashed" VALUES('b1b4f251adf34f4e20526b22ea78c413',1.5,'007',1000.0,'2027-01-04T17:17:44.574Z','2027-01-04T17:17:44.574Z',1,NULL);
INSERT INTO "hashed" VALUES('1c1297be46df5eb78005f2c6dd32f630',2,'7',1.23456789012345677369e-01,'2027-01-04T17:17:44.574Z','2027-01-04T17:17:44.574Z',1,'[2,"7",0.1234567890123456789012]');
CREATE TABLE "mixed" (
  "id" TEXT NOT NULL,
  "v",
  "w",
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO "mixed" VALUES('1.0',15.1,'7','2027-01-04T17:17:44.500Z','2027-01-04T17:17:44.500Z',1,137001677196462615,'["1.0",15.10,"7"]');
INSERT INTO "mixed" VALUES('x',2,'y','2027-01-04T17:17:44.500Z','2027-01-04T17:17:44.500Z',1,893457914004448338,'["x",2,"y"]');
INSERT INTO "mixed" VALUES('a','15.10',1,'2027-01-04T17:17:44.502Z','2027-01-04T17:17:44.502Z',1,5010995197640319182,'["a","15.10",1]');
INSERT INTO "mixed" VALUES('b','beta',2,'2027-01-04T17:17:44.502Z','2027-01-04T17:17:44.502Z',1,1865053362133549618,'["b","beta",2]');
CREATE TABLE "nested" (
  "id" INTEGER NOT NULL,
  "n" NUMERIC,
  "o" TEXT,
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO "nested" VALUES(1,1.5,'{"p":"7","q":1.10}','2027-01-04T17:17:44.602Z','2027-01-04T17:17:44.602Z',1,7872944705850784933,NULL);
INSERT INTO "nested" VALUES(2,2,'{"p":"007","q":2}','2027-01-04T17:17:44.602Z','2027-01-04T17:17:44.602Z',1,-5615824244561293622,NULL);
CREATE TABLE "plain" (
  "id" INTEGER NOT NULL,
  "price" REAL,
  "name" TEXT,
  "thousands" TEXT,
  "day" TEXT,
  "gained",
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  PRIMARY KEY ("id")
);
INSERT INTO "plain" VALUES(1,1.5,'7','2,100,050','3 Jan 2027','9','2027-01-04T17:17:44.454Z','2027-01-04T17:17:44.807Z',2,8340049426420038816,NULL);
INSERT INTO "plain" VALUES(2,2.5,'Ann','950','14 Feb 2026','n/a','2027-01-04T17:17:44.454Z','2027-01-04T17:17:44.807Z',2,2201468338919334544,NULL);
CREATE TABLE "plain_history" (
  "id" INTEGER NOT NULL,
  "price" REAL,
  "name" TEXT,
  "thousands" TEXT,
  "day" TEXT,
  "gained",
  "_first_seen_at" TEXT,
  "_fetched_at" TEXT,
  "_round" INTEGER,
  "_hash" INTEGER,
  "_raw" TEXT,
  "_valid_from" TEXT,
  "_valid_to" TEXT,
  "_to_round" INTEGER
);
INSERT INTO "plain_history" VALUES(1,1.5,'7','2,100,050','3 Jan 2027',9,'2027-01-04T17:17:44.454Z','2027-01-04T17:17:44.454Z',1,-1823448149558984712,NULL,'2027-01-04T17:17:44.454Z','2027-01-04T17:17:44.807Z',2);
INSERT INTO "plain_history" VALUES(2,2.5,'Ann','950','14 Feb 2026',10,'2027-01-04T17:17:44.454Z','2027-01-04T17:17:44.454Z',1,4716101404194575218,NULL,'2027-01-04T17:17:44.454Z','2027-01-04T17:17:44.807Z',2);
CREATE INDEX _pawl_walks_open ON _pawl_walks (table_name, id) WHERE state = 'open';
CREATE INDEX _pawl_runs_by_table ON _pawl_runs (table_name, id);
CREATE INDEX "_pawl_keys_plain_history" ON "plain_history" ("id");
COMMIT;
