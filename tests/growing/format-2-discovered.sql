-- A KB of format version 2 with the optional tables of `kb discover`, and 李建明 deleted. Never change this file.
PRAGMA application_id = 1314082885;
PRAGMA user_version = 2;
PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE codes (code TEXT NOT NULL, entity INTEGER NOT NULL, PRIMARY KEY (code, entity)) WITHOUT ROWID;
CREATE TABLE cores (core TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (core, key)) WITHOUT ROWID;
CREATE TABLE discovered (id, name, aliases, description, summary, facts, type, popularity, parent, relations, examples, PRIMARY KEY (id));
INSERT INTO "discovered" VALUES('new:宁德时代','宁德时代','[]','','','[]','Organization',1.0,'','[]','["宁德时代扩产"]');
INSERT INTO "discovered" VALUES('new:李建明','李建明','[]','杭州的牙医','','[]','Person',1.0,'','[]','["杭州的牙医李建明开了诊所"]');
CREATE TABLE discovered_texts (fingerprint INTEGER PRIMARY KEY);
INSERT INTO "discovered_texts" VALUES(5476997700949641350);
INSERT INTO "discovered_texts" VALUES(6463364775262599987);
CREATE TABLE discovered_uses (use TEXT NOT NULL);
INSERT INTO "discovered_uses" VALUES('{"key":"李建明","text":6463364775262599987,"spellings":{"李建明":1},"types":{"Person":1},"roles":["杭州的牙医"],"homes":[],"examples":[["杭州的牙医","李建明","开了诊所"]],"stands_for":"","listed_with":[],"full_name":"","entity_id":"new:李建明"}');
INSERT INTO "discovered_uses" VALUES('{"key":"宁德时代","text":5476997700949641350,"spellings":{"宁德时代":1},"types":{"Organization":1},"roles":[],"homes":[],"examples":[["","宁德时代","扩产"]],"stands_for":"","listed_with":[],"full_name":"","entity_id":"new:宁德时代"}');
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
INSERT INTO "entities" VALUES(1,'new:宁德时代','宁德时代','[]','','','[]','Organization',1.0,'','[]','["宁德时代扩产"]','[]');
CREATE TABLE forms (
    letters TEXT NOT NULL, key TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (letters, key)
) WITHOUT ROWID;
INSERT INTO "forms" VALUES('宁德时代','宁德时代',36);
CREATE TABLE grams (gram INTEGER PRIMARY KEY, count INTEGER NOT NULL, numbers BLOB);
INSERT INTO "grams" VALUES(20195,1,X'24000000');
INSERT INTO "grams" VALUES(23425,1,X'24000000');
INSERT INTO "grams" VALUES(24503,1,X'24000000');
INSERT INTO "grams" VALUES(26102,1,X'24000000');
INSERT INTO "grams" VALUES(49125810103,1,X'24000000');
INSERT INTO "grams" VALUES(51386541558,1,X'24000000');
INSERT INTO "grams" VALUES(54739881699,1,X'24000000');
CREATE TABLE index_state (version TEXT NOT NULL, key_count INTEGER NOT NULL);
INSERT INTO "index_state" VALUES('2.2',1);
CREATE TABLE keys (number INTEGER PRIMARY KEY, key TEXT NOT NULL);
INSERT INTO "keys" VALUES(36,'宁德时代');
CREATE TABLE merged (kept TEXT NOT NULL, id TEXT PRIMARY KEY, name, aliases, description, summary, facts, type, popularity, parent, relations, examples);
CREATE TABLE names (
    key TEXT NOT NULL, popularity REAL NOT NULL, entity INTEGER NOT NULL,
    PRIMARY KEY (key, popularity DESC, entity)
) WITHOUT ROWID;
INSERT INTO "names" VALUES('宁德时代',1.0,1);
CREATE TABLE relations (
    target TEXT NOT NULL, relation TEXT NOT NULL, entity INTEGER NOT NULL,
    PRIMARY KEY (target, relation, entity)
) WITHOUT ROWID;
CREATE UNIQUE INDEX "idx_entities_id"
    ON "entities" ("id");
CREATE INDEX "idx_entities_type"
    ON "entities" ("type");
CREATE INDEX idx_merged_kept ON merged (kept);
CREATE INDEX idx_names_entity ON names (entity);
COMMIT;
