-- A KB of format version 2 with the optional column added_aliases. Never change this file.
PRAGMA application_id = 1314082885;
PRAGMA user_version = 2;
PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE codes (code TEXT NOT NULL, entity INTEGER NOT NULL, PRIMARY KEY (code, entity)) WITHOUT ROWID;
CREATE TABLE cores (core TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (core, key)) WITHOUT ROWID;
CREATE TABLE "entities" (
   "number" INTEGER PRIMARY KEY,
   "id" TEXT NOT NULL,
   "name" TEXT NOT NULL,
   "aliases" TEXT NOT NULL,
   "description" TEXT NOT NULL,
   "summary" TEXT NOT NULL,
   "facts" TEXT NOT NULL,
   "type" TEXT NOT NULL,
   "popularity" REAL NOT NULL
, parent TEXT NOT NULL DEFAULT '', relations TEXT NOT NULL DEFAULT '[]', examples TEXT NOT NULL DEFAULT '[]', added_aliases TEXT);
INSERT INTO "entities" VALUES(1,'007','李娜','["娜姐","小娜"]','','','[]','',0.0,'','[]','[]','["小娜"]');
CREATE TABLE forms (
    letters TEXT NOT NULL, key TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (letters, key)
) WITHOUT ROWID;
INSERT INTO "forms" VALUES('娜姐','娜姐',34);
INSERT INTO "forms" VALUES('小娜','小娜',98);
INSERT INTO "forms" VALUES('李娜','李娜',66);
CREATE TABLE grams (gram INTEGER PRIMARY KEY, count INTEGER NOT NULL, numbers BLOB);
INSERT INTO "grams" VALUES(22992,1,X'22000000');
INSERT INTO "grams" VALUES(23068,3,X'220000004200000062000000');
INSERT INTO "grams" VALUES(23567,1,X'62000000');
INSERT INTO "grams" VALUES(26446,1,X'42000000');
INSERT INTO "grams" VALUES(48377125328,1,X'22000000');
INSERT INTO "grams" VALUES(49423604252,1,X'62000000');
INSERT INTO "grams" VALUES(55461304860,1,X'42000000');
CREATE TABLE index_state (version TEXT NOT NULL, key_count INTEGER NOT NULL);
INSERT INTO "index_state" VALUES('1.2',3);
CREATE TABLE keys (number INTEGER PRIMARY KEY, key TEXT NOT NULL);
INSERT INTO "keys" VALUES(34,'娜姐');
INSERT INTO "keys" VALUES(66,'李娜');
INSERT INTO "keys" VALUES(98,'小娜');
CREATE TABLE names (
    key TEXT NOT NULL, popularity REAL NOT NULL, entity INTEGER NOT NULL,
    PRIMARY KEY (key, popularity DESC, entity)
) WITHOUT ROWID;
INSERT INTO "names" VALUES('娜姐',0.0,1);
INSERT INTO "names" VALUES('小娜',0.0,1);
INSERT INTO "names" VALUES('李娜',0.0,1);
CREATE TABLE relations (
    target TEXT NOT NULL, relation TEXT NOT NULL, entity INTEGER NOT NULL,
    PRIMARY KEY (target, relation, entity)
) WITHOUT ROWID;
CREATE UNIQUE INDEX "idx_entities_id"
    ON "entities" ("id");
CREATE INDEX "idx_entities_type"
    ON "entities" ("type");
CREATE INDEX idx_names_entity ON names (entity);
COMMIT;
