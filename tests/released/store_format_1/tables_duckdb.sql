-- The tables that release 0.1.0 made on DuckDB, from its catalog. See rows.sql. This file never changes.
create schema _preflight;
create schema crm;
create schema raw;

create table _preflight.batches (
  "batch_id" varchar not null,
  "dataset" varchar not null,
  "version" varchar not null,
  "source" varchar not null,
  "verdict" varchar not null,
  "rows_total" bigint not null,
  "rows_accepted" bigint not null,
  "rows_held" bigint not null,
  "loaded_at" timestamp with time zone not null,
  "findings" json not null,
  "rows_good_held" bigint not null,
  "rows_discarded" bigint not null,
  "table_name" varchar not null,
  "path" varchar,
  "digest" varchar not null,
  "sequence" bigint not null,
  "replaces" varchar,
  "superseded_by" varchar,
  "profile" json not null,
  "starts_baseline" boolean not null,
  "reading" json not null
);

create table _preflight.columns (
  "table_name" varchar not null,
  "column_name" varchar not null,
  "origin" varchar not null,
  "unit" varchar,
  "replaced_by" varchar
);

create table _preflight.files (
  "batch_id" varchar not null,
  "part" integer not null,
  "zlib_base64" varchar not null
);

create table _preflight.quarantine (
  "batch_id" varchar not null,
  "dataset" varchar not null,
  "version" varchar not null,
  "owner" varchar not null,
  "system" varchar,
  "source" varchar not null,
  "row_number" bigint,
  "reasons" json not null,
  "record" json not null,
  "status" varchar not null,
  "held_at" timestamp with time zone not null,
  "settled_at" timestamp with time zone
);

create table _preflight.store (
  "format_version" integer not null
);

create table crm.people (
  "id" bigint,
  "name" varchar,
  "age" smallint,
  "phone" varchar,
  "mobile" varchar,
  "address" json,
  "_batch_id" varchar,
  "age__v_text" varchar,
  "tier" varchar
);

create table raw.meters (
  "reading" bigint,
  "_batch_id" varchar
);

create table raw.orders (
  "id" bigint,
  "amount" decimal(10,2),
  "day" date,
  "_batch_id" varchar
);

create table raw.stock (
  "item" varchar,
  "units" integer,
  "_batch_id" varchar
);

create table raw.typed (
  "id" integer,
  "exact" decimal(38,9),
  "ratio" double,
  "weight" float,
  "is_gift" boolean,
  "day" date,
  "clock" time,
  "placed_at" timestamp,
  "paid_at" timestamp with time zone,
  "token" uuid,
  "photo" blob,
  "extras" json,
  "tags" json,
  "address" json,
  "_batch_id" varchar
);
