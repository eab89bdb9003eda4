-- The tables that release 0.1.0 made on PostgreSQL, from its catalog. See rows.sql. This file never changes.
create schema _preflight;
create schema crm;
create schema raw;

create table _preflight.batches (
  "batch_id" text not null,
  "dataset" text not null,
  "version" text not null,
  "source" text not null,
  "verdict" text not null,
  "rows_total" bigint not null,
  "rows_accepted" bigint not null,
  "rows_held" bigint not null,
  "loaded_at" timestamp with time zone not null,
  "findings" json not null,
  "rows_good_held" bigint not null,
  "rows_discarded" bigint not null,
  "table_name" text not null,
  "path" text,
  "digest" text not null,
  "sequence" bigint not null,
  "replaces" text,
  "superseded_by" text,
  "profile" json not null,
  "starts_baseline" boolean not null,
  "reading" json not null
);

create table _preflight.columns (
  "table_name" text not null,
  "column_name" text not null,
  "origin" text not null,
  "unit" text,
  "replaced_by" text
);

create table _preflight.files (
  "batch_id" text not null,
  "part" integer not null,
  "zlib_base64" text not null
);

create table _preflight.quarantine (
  "batch_id" text not null,
  "dataset" text not null,
  "version" text not null,
  "owner" text not null,
  "system" text,
  "source" text not null,
  "row_number" bigint,
  "reasons" json not null,
  "record" json not null,
  "status" text not null,
  "held_at" timestamp with time zone not null,
  "settled_at" timestamp with time zone
);

create table _preflight.store (
  "format_version" integer not null
);

create table crm.people (
  "id" bigint,
  "name" text,
  "age" smallint,
  "phone" text,
  "mobile" text,
  "address" jsonb,
  "_batch_id" text,
  "age__v_text" text,
  "tier" text
);

create table raw.meters (
  "reading" bigint,
  "_batch_id" text
);

create table raw.orders (
  "id" bigint,
  "amount" numeric(10,2),
  "day" date,
  "_batch_id" text
);

create table raw.stock (
  "item" text,
  "units" integer,
  "_batch_id" text
);

create table raw.typed (
  "id" integer,
  "exact" numeric(38,9),
  "ratio" double precision,
  "weight" real,
  "is_gift" boolean,
  "day" date,
  "clock" time without time zone,
  "placed_at" timestamp without time zone,
  "paid_at" timestamp with time zone,
  "token" uuid,
  "photo" bytea,
  "extras" jsonb,
  "tags" jsonb,
  "address" jsonb,
  "_batch_id" text
);

CREATE INDEX batches_batch_id_idx ON _preflight.batches USING btree (batch_id);
CREATE INDEX quarantine_batch_id_idx ON _preflight.quarantine USING btree (batch_id);
