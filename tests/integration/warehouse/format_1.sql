-- A warehouse as format 1 of the store left it. Every release must go on from it, so this file never changes.
create schema raw;
create schema _preflight;

create table raw.t (n decimal(9,3), _batch_id text);
insert into raw.t values ('2.500', '000001-3e616bb9');

create table _preflight.store (format_version integer not null);
insert into _preflight.store values ('1');

create table _preflight.batches (batch_id text not null, dataset text not null, version text not null, source text not
    null, verdict text not null, rows_total bigint not null, rows_accepted bigint not null, rows_held bigint not null,
    loaded_at timestamptz not null, findings json not null, rows_good_held bigint not null, rows_discarded bigint not
    null, table_name text not null, path text, digest text not null, sequence bigint not null, replaces text,
    superseded_by text, profile json not null, starts_baseline boolean not null, reading json not null);
insert into _preflight.batches values ('000001-3e616bb9', 't', '1.0.0', 'a.csv', 'quarantine', '2', '1', '1', '2026-01-22 03:00:00+00', '[{"check": "max", "subject": "n", "action": "quarantine", "rows": 1, "message": "1 row (50%) is above 5 kg", "remedy": "Have them fixed; or, if they are right, change the rule at contracts/t.yml:5.", "examples": [{"row": 2, "value": "9,125", "line": 3}], "position": {"file": "contracts/t.yml", "line": 5}}, {"check": "extra", "subject": "note", "action": "warn", "rows": null, "message": "note is not in the contract", "remedy": "To keep new columns, declare them in contracts/t.yml.", "examples": [], "position": {"file": "contracts/t.yml", "line": 5}}, {"check": "spelling", "subject": "n", "action": "warn", "rows": null, "message": "n was read with a decimal comma, as in 9,125", "remedy": "To make that certain, add `read: {decimal: \",\"}` to contracts/t.yml.", "examples": [], "position": {"file": "contracts/t.yml", "line": 5}}]', '0', '0', 'raw.t', 'a.csv', 'd6d93fc63d0b331e270622d019620452249dab0b130b6642c8a2a175bf059b29', '1', null, null, '{"n": {"count": 2, "median": 5.8125, "low": 2.5, "high": 9.125}}', 'false', '{"fields": [{"name": "n", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "note", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {"n": {"decimal": ",", "formats": []}}, "params": {"least": "1"}}');
insert into _preflight.batches values ('000002-c6a3b07c', 't', '1.0.0', 'b.parquet', 'block', '1', '0', '1', '2026-01-22 03:00:00+00', '[{"check": "missing", "subject": "n", "action": "block", "rows": null, "message": "n is missing. The batch has m, which looks like its new name", "remedy": "If so, add `aliases: [m]` at contracts/t.yml:5.", "examples": [], "position": {"file": "contracts/t.yml", "line": 5}}, {"check": "extra", "subject": "m", "action": "warn", "rows": null, "message": "m is not in the contract; it probably replaces n", "remedy": null, "examples": [], "position": {"file": "contracts/t.yml", "line": 5}}, {"check": "max", "subject": "n", "action": "skipped", "rows": null, "message": "max of n did not run: n is missing", "remedy": null, "examples": [], "position": {"file": "contracts/t.yml", "line": 5}}, {"check": "expect", "subject": "enough", "action": "skipped", "rows": null, "message": "enough did not run: n is missing", "remedy": null, "examples": [], "position": {"file": "contracts/t.yml", "line": 6}}]', '0', '0', 'raw.t', 'b.parquet', '215cdd86e4808d83f432cbaf905bb02f3930e99ffd6390505fac8b930690d99d', '2', null, null, '{}', 'false', '{"fields": [{"name": "m", "kind": "typed", "type": {"family": "numeric", "bits": null, "precision": 9, "scale": 3, "length": null}, "sql_type": "DECIMAL(9,3)"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}');
insert into _preflight.batches values ('000003-ab4a8e51', 't', '1.0.0', 'c.csv', 'block', '0', '0', '0', '2026-01-22 03:00:00+00', '[{"check": "unreadable", "subject": null, "action": "block", "rows": null, "message": "the file holds JSON, not CSV: it starts with {\"n\": 3}", "remedy": "If that is the data, set `read: {format: json}`. If not, ask for it to be sent again.", "examples": [], "position": null}]', '0', '0', 'raw.t', 'c.csv', 'db94355d10e1de34d0e6adcfe72499a2fb4df87fc73840d60c57194f35e8264b', '3', null, null, '{}', 'false', '{"fields": [], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}');

create table _preflight.quarantine (batch_id text not null, dataset text not null, version text not null, owner text not
    null, system text, source text not null, row_number bigint, reasons json not null, record json not null, status text
    not null, held_at timestamptz not null, settled_at timestamptz);
insert into _preflight.quarantine values ('000001-3e616bb9', 't', '1.0.0', 'a-team', null, 'a.csv', '2', '["max:n"]', '{"n":"9,125","note":"y"}', 'held', '2026-01-22 03:00:00+00', null);
insert into _preflight.quarantine values ('000002-c6a3b07c', 't', '1.0.0', 'a-team', null, 'b.parquet', '1', '["missing:n"]', '{"m":4.5}', 'held', '2026-01-22 03:00:00+00', null);
insert into _preflight.quarantine values ('000003-ab4a8e51', 't', '1.0.0', 'a-team', null, 'c.csv', null, '["unreadable"]', '{"file": "c.csv", "bytes": 9, "sha256": "db94355d10e1de34d0e6adcfe72499a2fb4df87fc73840d60c57194f35e8264b"}', 'held', '2026-01-22 03:00:00+00', null);

create table _preflight.files (batch_id text not null, part integer not null, zlib_base64 text not null);
insert into _preflight.files values ('000003-ab4a8e51', '0', 'eAGrVspTslIwruUCAAx5AkI=');

create table _preflight.columns (table_name text not null, column_name text not null, origin text not null, unit text,
    replaced_by text);
insert into _preflight.columns values ('raw.t', 'n', 'declared', 'kg', null);
