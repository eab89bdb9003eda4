-- What release 0.1.0 stored, with each value cast to text. This file never changes, and nor does project/.
-- It ran in project/ with `--now 2026-01-22T03:00:00Z`. DuckDB and PostgreSQL got the same rows, but for `settled_at`.
--   load orders in/orders_[1-7]* --param least=1
--   load orders in/orders_8_correction.csv --replaces in/orders_5_superseded.csv --param least=1
--   quarantine discard orders --batch in/orders_6_discarded.csv
--   quarantine replay orders --batch in/orders_7_replayed.csv --enforce broken_rules=warn
--   load customers; load stock; load typed
--   preflight.load("meters", [{"reading": 1000}] * 30)
--   preflight.load("meters", [{"reading": 10}] * 30, accept_shift=True)

insert into _preflight.batches values
  ('000001-5c651edb', 'orders', '1.0.0', 'in/orders_1_passed.csv', 'pass', '2', '2', '0', '2026-01-22 03:00:00+00', '[]', '0', '0', 'raw.orders', 'in/orders_1_passed.csv', 'bb666f4fee4dac6d6578268ec6a1f03f91ae9dcbcc2244935099c567df179a6e', '1', null, null, '{"amount": {"count": 2, "median": 15.25, "low": 10.0, "high": 20.5}}', 'false', '{"fields": [{"name": "id", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "amount", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "day", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}'),
  ('000002-f7dfe259', 'orders', '1.0.0', 'in/orders_2_quarantined.csv', 'quarantine', '5', '1', '4', '2026-01-22 03:00:00+00', '[{"check": "malformed", "subject": null, "action": "quarantine", "rows": 1, "message": "1 row (20%) cannot be split into the columns", "remedy": "Have the producer mend them: a separator in a value needs quotes, and a JSON line must be one object.", "examples": [{"row": 4, "value": "6;7", "line": 5}], "position": null}, {"check": "type", "subject": "amount", "action": "quarantine", "rows": 1, "message": "1 row (20%) is not a valid numeric(10,2)", "remedy": "If none means empty, add `read: {null_values: [none]}` to contracts/orders.yml.", "examples": [{"row": 3, "value": "none", "line": 4}], "position": {"file": "contracts/orders.yml", "line": 8}}, {"check": "max", "subject": "amount", "action": "quarantine", "rows": 1, "message": "1 row (20%) is above 5000 USD", "remedy": "Have them mended; or, if they are right, change the rule at contracts/orders.yml:8.", "examples": [{"row": 2, "value": "9.000,25", "line": 3}], "position": {"file": "contracts/orders.yml", "line": 8}}, {"check": "expect", "subject": "enough", "action": "quarantine", "rows": 1, "message": "1 row (20%) breaks `amount >= $least`", "remedy": "Have them mended; or, if they are right, change the rule at contracts/orders.yml:10.", "examples": [{"row": 5, "value": "0,50", "line": 6}], "position": {"file": "contracts/orders.yml", "line": 10}}, {"check": "spelling", "subject": "day", "action": "warn", "rows": null, "message": "day was read as %d.%m.%Y, as in 02.01.2026", "remedy": "To make that certain, add `format: \"%d.%m.%Y\"` at contracts/orders.yml:9.", "examples": [], "position": {"file": "contracts/orders.yml", "line": 9}}, {"check": "spelling", "subject": "amount", "action": "warn", "rows": null, "message": "amount was read with a decimal comma, as in 9.000,25", "remedy": "To make that certain, add `read: {decimal: \",\"}` to contracts/orders.yml.", "examples": [], "position": {"file": "contracts/orders.yml", "line": 8}}]', '0', '0', 'raw.orders', 'in/orders_2_quarantined.csv', '3275b2686a37d39885fc2ff7acafb6e6b6b470a9e8e086f4796b63c465f9efa6', '2', null, null, '{"amount": {"count": 3, "median": 1.5, "low": 0.5, "high": 1.5}}', 'false', '{"fields": [{"name": "id", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "amount", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "day", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {"day": {"decimal": null, "formats": ["%d.%m.%Y"]}, "id": {"decimal": ",", "formats": []}, "amount": {"decimal": ",", "formats": []}}, "params": {"least": "1"}}'),
  ('000003-efe27f50', 'orders', '1.0.0', 'in/orders_3_blocked.csv', 'block', '2', '0', '2', '2026-01-22 03:00:00+00', '[{"check": "missing", "subject": "amount", "action": "block", "rows": null, "message": "amount is missing. The batch has total, which looks like its new name", "remedy": "If so, add `aliases: [total]` at contracts/orders.yml:8.", "examples": [], "position": {"file": "contracts/orders.yml", "line": 8}}, {"check": "extra", "subject": "total", "action": "warn", "rows": null, "message": "total is not in the contract; it probably replaces amount", "remedy": null, "examples": [], "position": {"file": "contracts/orders.yml", "line": 6}}, {"check": "max", "subject": "amount", "action": "skipped", "rows": null, "message": "max of amount did not run: amount is missing", "remedy": null, "examples": [], "position": {"file": "contracts/orders.yml", "line": 8}}, {"check": "expect", "subject": "enough", "action": "skipped", "rows": null, "message": "enough did not run: amount is missing", "remedy": null, "examples": [], "position": {"file": "contracts/orders.yml", "line": 10}}]', '0', '0', 'raw.orders', 'in/orders_3_blocked.csv', '68fa3eeba2d79a8d00204a6f5e051026de56cb293fae941dd7540282bae82894', '3', null, null, '{}', 'false', '{"fields": [{"name": "id", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "total", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "day", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}'),
  ('000004-e22913cd', 'orders', '1.0.0', 'in/orders_4_unreadable.csv', 'block', '0', '0', '0', '2026-01-22 03:00:00+00', '[{"check": "unreadable", "subject": null, "action": "block", "rows": null, "message": "the file holds JSON, not CSV: it starts with {\"id\": 10, \"amount\": 50, \"day\": \"2026-01-21\"}", "remedy": "If that is the data, set `read: {format: json}`. If not, ask for it to be sent again.", "examples": [], "position": null}]', '0', '0', 'raw.orders', 'in/orders_4_unreadable.csv', '7dd6dc8dff00aef287f038cd8f52cff3be266488784c612b3caea8004c9ac5ef', '4', null, null, '{}', 'false', '{"fields": [], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}'),
  ('000005-bc79661c', 'orders', '1.0.0', 'in/orders_5_superseded.csv', 'quarantine', '2', '1', '1', '2026-01-22 03:00:00+00', '[{"check": "max", "subject": "amount", "action": "quarantine", "rows": 1, "message": "1 row (50%) is above 5000 USD", "remedy": "Have them mended; or, if they are right, change the rule at contracts/orders.yml:8.", "examples": [{"row": 2, "value": "7000.00", "line": 3}], "position": {"file": "contracts/orders.yml", "line": 8}}]', '0', '0', 'raw.orders', 'in/orders_5_superseded.csv', '17d843efdf08e253c5184abff1987abf4e39413c919c571be090e969a3100ecd', '5', null, '000008-020e7f66', '{"amount": {"count": 2, "median": 3530.0, "low": 60.0, "high": 7000.0}}', 'false', '{"fields": [{"name": "id", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "amount", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "day", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}'),
  ('000006-a3edc5af', 'orders', '1.0.0', 'in/orders_6_discarded.csv', 'quarantine', '2', '1', '1', '2026-01-22 03:00:00+00', '[{"check": "max", "subject": "amount", "action": "quarantine", "rows": 1, "message": "1 row (50%) is above 5000 USD", "remedy": "Have them mended; or, if they are right, change the rule at contracts/orders.yml:8.", "examples": [{"row": 2, "value": "8000.00", "line": 3}], "position": {"file": "contracts/orders.yml", "line": 8}}]', '0', '1', 'raw.orders', 'in/orders_6_discarded.csv', 'ac6fa772e965c497bac093ae8e1ae141e6f318b40009412f5d1682d34ed84ce4', '6', null, null, '{"amount": {"count": 2, "median": 4040.0, "low": 80.0, "high": 8000.0}}', 'false', '{"fields": [{"name": "id", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "amount", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "day", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}'),
  ('000007-944e774d', 'orders', '1.0.0', 'in/orders_7_replayed.csv', 'warn', '1', '1', '0', '2026-01-22 03:00:00+00', '[{"check": "max", "subject": "amount", "action": "warn", "rows": 1, "message": "1 row (100%) is above 5000 USD", "remedy": "Have them mended; or, if they are right, change the rule at contracts/orders.yml:8.", "examples": [{"row": 1, "value": "6000.00"}], "position": {"file": "contracts/orders.yml", "line": 8}}]', '0', '0', 'raw.orders', 'in/orders_7_replayed.csv', '59193fe2643b15556066e64f16e7ca03f605de66d3c85f17d5afbcf7b515f243', '7', null, null, '{"amount": {"count": 1, "median": 6000.0, "low": 6000.0, "high": 6000.0}}', 'false', '{"fields": [{"name": "id", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "amount", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "day", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}'),
  ('000008-020e7f66', 'orders', '1.0.0', 'in/orders_8_correction.csv', 'pass', '2', '2', '0', '2026-01-22 03:00:00+00', '[]', '0', '0', 'raw.orders', 'in/orders_8_correction.csv', '8712b45709d7b78f459c0d0d95e10e78f29d3db8befc5e6bd4fec71cf06e2242', '8', '000005-bc79661c', null, '{"amount": {"count": 2, "median": 65.0, "low": 60.0, "high": 70.0}}', 'false', '{"fields": [{"name": "id", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "amount", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "day", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {"least": "1"}}'),
  ('000001-17e60e24', 'customers', '2.1.0', 'in/customers_1.jsonl', 'quarantine', '3', '1', '2', '2026-01-22 03:00:00+00', '[{"check": "min_length", "subject": "name", "action": "quarantine", "rows": 2, "message": "2 rows (66.67%) are shorter than 2 characters", "remedy": "Have them mended; or, if they are right, change the rule at contracts/customers.yml:9.", "examples": [{"row": 2, "value": "B", "line": 2}, {"row": 3, "value": "\u00c7", "line": 3}], "position": {"file": "contracts/customers.yml", "line": 9}}]', '0', '0', 'crm.people', 'in/customers_1.jsonl', '5dd4552cb90922d9bc124d78b760ab678f3f7ae250d650f8f9ae5aac74e7172e', '1', null, null, '{}', 'false', '{"fields": [{"name": "id", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "name", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "age", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "phone", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "address", "kind": "json", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {}}'),
  ('000002-853416ce', 'customers', '2.1.0', 'in/customers_2.jsonl', 'warn', '2', '2', '0', '2026-01-22 03:00:00+00', '[{"check": "extra", "subject": "tier", "action": "evolve", "rows": null, "message": "tier is not in the contract; the table gains it", "remedy": "To keep new columns, declare them in contracts/customers.yml.", "examples": [], "position": {"file": "contracts/customers.yml", "line": 7}}, {"check": "type", "subject": "age", "action": "evolve", "rows": 1, "message": "1 row (50%) is not a valid int16, and loses that value", "remedy": "Have them mended; or, if they are right, change the type at contracts/customers.yml:10.", "examples": [{"row": 1, "value": "old", "line": 1}], "position": {"file": "contracts/customers.yml", "line": 10}}]', '0', '0', 'crm.people', 'in/customers_2.jsonl', '615718e16a75f2d94b0e8f40fc500edb6484913c1b600bd783fafce54684746a', '2', null, null, '{}', 'false', '{"fields": [{"name": "id", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "name", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "age", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "phone", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "address", "kind": "json", "type": null, "sql_type": "VARCHAR"}, {"name": "tier", "kind": "json", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {}}'),
  ('000001-7223827a', 'stock', '1.0.0', 'in/stock_1.csv', 'quarantine', '2', '1', '1', '2026-01-22 03:00:00+00', '[{"check": "min", "subject": "units", "action": "quarantine", "rows": 1, "message": "1 row (50%) is below 0", "remedy": "Have them mended; or, if they are right, change the rule at contracts/stock.yml:7.", "examples": [{"row": 2, "value": "-1", "line": 3}], "position": {"file": "contracts/stock.yml", "line": 7}}]', '0', '0', 'raw.stock', 'in/stock_1.csv', '53057ab81a0251390508483b09ca5ea4f906681e998c7f585307469ce10d576b', '1', null, null, '{}', 'false', '{"fields": [{"name": "item", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "units", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {}}'),
  ('000002-88e5e7fe', 'stock', '1.0.0', 'in/stock_2.csv', 'quarantine', '2', '1', '1', '2026-01-22 03:00:00+00', '[{"check": "min", "subject": "units", "action": "quarantine", "rows": 1, "message": "1 row (50%) is below 0", "remedy": "Have them mended; or, if they are right, change the rule at contracts/stock.yml:7.", "examples": [{"row": 2, "value": "-2", "line": 3}], "position": {"file": "contracts/stock.yml", "line": 7}}]', '0', '0', 'raw.stock', 'in/stock_2.csv', 'b35b27dc764d83a0b33d4b47b37b9122bc8eb9d7aafeec0e51649ed62e733b62', '2', null, null, '{}', 'false', '{"fields": [{"name": "item", "kind": "text", "type": null, "sql_type": "VARCHAR"}, {"name": "units", "kind": "text", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {}}'),
  ('000001-5ec0ca7c', 'typed', '1.0.0', 'in/typed.parquet', 'quarantine', '2', '1', '1', '2026-01-22 03:00:00+00', '[{"check": "max", "subject": "id", "action": "quarantine", "rows": 1, "message": "1 row (50%) is above 1", "remedy": "Have them mended; or, if they are right, change the rule at contracts/typed.yml:5.", "examples": [{"row": 2, "value": "2"}], "position": {"file": "contracts/typed.yml", "line": 5}}]', '0', '0', 'raw.typed', 'in/typed.parquet', 'fe85122abb80a469bf12f30edd9325f4f33637c0477bb8a97d2ba2109d0eb654', '1', null, null, '{}', 'false', '{"fields": [{"name": "id", "kind": "typed", "type": {"family": "integer", "bits": 32, "precision": null, "scale": null, "length": null}, "sql_type": "INTEGER"}, {"name": "exact", "kind": "typed", "type": {"family": "numeric", "bits": null, "precision": 38, "scale": 9, "length": null}, "sql_type": "DECIMAL(38,9)"}, {"name": "ratio", "kind": "typed", "type": {"family": "float", "bits": 64, "precision": null, "scale": null, "length": null}, "sql_type": "DOUBLE"}, {"name": "weight", "kind": "typed", "type": {"family": "float", "bits": 32, "precision": null, "scale": null, "length": null}, "sql_type": "FLOAT"}, {"name": "is_gift", "kind": "typed", "type": {"family": "boolean", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "BOOLEAN"}, {"name": "day", "kind": "typed", "type": {"family": "date", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "DATE"}, {"name": "clock", "kind": "typed", "type": {"family": "time", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "TIME"}, {"name": "placed_at", "kind": "typed", "type": {"family": "timestamp", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "TIMESTAMP"}, {"name": "paid_at", "kind": "typed", "type": {"family": "timestamptz", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "TIMESTAMP WITH TIME ZONE"}, {"name": "token", "kind": "typed", "type": {"family": "uuid", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "UUID"}, {"name": "photo", "kind": "typed", "type": {"family": "binary", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "BLOB"}, {"name": "extras", "kind": "typed", "type": {"family": "json", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "JSON"}, {"name": "tags", "kind": "typed", "type": {"family": "array", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "VARCHAR[]"}, {"name": "address", "kind": "typed", "type": {"family": "struct", "bits": null, "precision": null, "scale": null, "length": null}, "sql_type": "STRUCT(city VARCHAR, zip INTEGER)"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {}}'),
  ('000001-4043194b', 'meters', '1.0.0', '<dicts>', 'warn', '30', '30', '0', '2026-01-22 03:00:00+00', '[{"check": "max_shift", "subject": "reading", "action": "skipped", "rows": null, "message": "max_shift of reading did not run: there is no earlier good batch with 30 non-zero values to compare with", "remedy": "Each good batch that `preflight load` stores becomes history. For `check`, give `--baseline FILE`.", "examples": [], "position": {"file": "contracts/meters.yml", "line": 4}}]', '0', '0', 'raw.meters', null, '5ba31fa67bd2456b9b5b0920cffa0135e0d984051818213979ce5eca2df3378d', '1', null, null, '{"reading": {"count": 30, "median": 1000.0, "low": 1000.0, "high": 1000.0}}', 'false', '{"fields": [{"name": "reading", "kind": "json", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {}}'),
  ('000002-d3adb85f', 'meters', '1.0.0', '<dicts>', 'warn', '30', '30', '0', '2026-01-22 03:00:00+00', '[{"check": "max_shift", "subject": "reading", "action": "skipped", "rows": null, "message": "max_shift of reading did not run: --accept-shift takes this level as real", "remedy": null, "examples": [], "position": {"file": "contracts/meters.yml", "line": 4}}]', '0', '0', 'raw.meters', null, '451dc62fd06916fd9ffc23632fbd23536527987f5e8a76a3a4fbbcaf4bf37512', '2', null, null, '{"reading": {"count": 30, "median": 10.0, "low": 10.0, "high": 10.0}}', 'true', '{"fields": [{"name": "reading", "kind": "json", "type": null, "sql_type": "VARCHAR"}], "read": {"format": null, "delimiter": null, "encoding": null, "skip_rows": null, "sheet": null}, "spellings": {}, "params": {}}');

insert into _preflight.columns values
  ('raw.orders', 'id', 'declared', null, null),
  ('raw.orders', 'amount', 'declared', 'USD', null),
  ('raw.orders', 'day', 'declared', null, null),
  ('crm.people', 'age__v_text', 'evolved', null, null),
  ('crm.people', 'tier', 'evolved', null, null),
  ('crm.people', 'id', 'declared', null, null),
  ('crm.people', 'name', 'declared', null, null),
  ('crm.people', 'age', 'declared', null, null),
  ('crm.people', 'phone', 'deprecated', null, 'mobile'),
  ('crm.people', 'mobile', 'declared', null, null),
  ('crm.people', 'address', 'declared', null, null),
  ('raw.stock', 'item', 'declared', null, null),
  ('raw.stock', 'units', 'declared', null, null),
  ('raw.typed', 'id', 'declared', null, null),
  ('raw.typed', 'exact', 'declared', null, null),
  ('raw.typed', 'ratio', 'declared', null, null),
  ('raw.typed', 'weight', 'declared', null, null),
  ('raw.typed', 'is_gift', 'declared', null, null),
  ('raw.typed', 'day', 'declared', null, null),
  ('raw.typed', 'clock', 'declared', null, null),
  ('raw.typed', 'placed_at', 'declared', null, null),
  ('raw.typed', 'paid_at', 'declared', null, null),
  ('raw.typed', 'token', 'declared', null, null),
  ('raw.typed', 'photo', 'declared', null, null),
  ('raw.typed', 'extras', 'declared', null, null),
  ('raw.typed', 'tags', 'declared', null, null),
  ('raw.typed', 'address', 'declared', null, null),
  ('raw.meters', 'reading', 'declared', 'Wh', null);

insert into _preflight.files values
  ('000003-efe27f50', '0', 'eAHLTNEpyS9JzNFJSazkstAxNtAzMNAxMjAy0zUw1DUy5LLUMUEXAgBZDQt6'),
  ('000004-e22913cd', '0', 'eAGrVspMUbJSMDTQUVBKzM0vzSsB8kxBvJTESiBTycjAyEzXwFDXyFCplgsAFTQLBg==');

insert into _preflight.quarantine values
  ('000002-f7dfe259', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_2_quarantined.csv', '2', '["max:amount"]', '{"id":"4","amount":"9.000,25","day":"02.01.2026"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000002-f7dfe259', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_2_quarantined.csv', '3', '["type:amount"]', '{"id":"5","amount":"none","day":"21.01.2026"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000002-f7dfe259', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_2_quarantined.csv', '4', '["malformed"]', '{"_malformed":"6;7"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000002-f7dfe259', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_2_quarantined.csv', '5', '["expect:enough"]', '{"id":"7","amount":"0,50","day":"21.01.2026"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000003-efe27f50', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_3_blocked.csv', '1', '["missing:amount"]', '{"id":"8","total":"30.00","day":"2026-01-21"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000003-efe27f50', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_3_blocked.csv', '2', '["missing:amount"]', '{"id":"9","total":"40.00","day":"2026-01-21"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000004-e22913cd', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_4_unreadable.csv', null, '["unreadable"]', '{"file": "in/orders_4_unreadable.csv", "bytes": 46, "sha256": "7dd6dc8dff00aef287f038cd8f52cff3be266488784c612b3caea8004c9ac5ef"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000005-bc79661c', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_5_superseded.csv', '2', '["max:amount"]', '{"id":"12","amount":"7000.00","day":"2026-01-21"}', 'superseded', '2026-01-22 03:00:00+00', '2026-12-25 12:53:57.386586+00'),
  ('000006-a3edc5af', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_6_discarded.csv', '2', '["max:amount"]', '{"id":"14","amount":"8000.00","day":"2026-01-21"}', 'discarded', '2026-01-22 03:00:00+00', '2026-12-25 12:53:57.445106+00'),
  ('000007-944e774d', 'orders', '1.0.0', 'a-team', 'shop-app', 'in/orders_7_replayed.csv', '1', '["max:amount"]', '{"id":"15","amount":"6000.00","day":"2026-01-21"}', 'released', '2026-01-22 03:00:00+00', '2026-12-25 12:53:57.545621+00'),
  ('000001-17e60e24', 'customers', '2.1.0', 'a-team', 'shop-app', 'in/customers_1.jsonl', '2', '["min_length:name"]', '{"id":2,"name":"B","age":40,"phone":null,"address":null}', 'held', '2026-01-22 03:00:00+00', null),
  ('000001-17e60e24', 'customers', '2.1.0', 'a-team', 'shop-app', 'in/customers_1.jsonl', '3', '["min_length:name"]', '{"id":9007199254740993,"name":"Ç","age":50,"phone":"it''s","address":{"city":"Köln","lat":50.9375000000000001}}', 'held', '2026-01-22 03:00:00+00', null),
  ('000002-853416ce', 'customers', '2.1.0', 'a-team', 'shop-app', 'in/customers_2.jsonl', '1', '["type:age"]', '{"id":1,"name":"Anna","age":"old","phone":"007","address":{"city":"Bergen"},"tier":"gold"}', 'emptied', '2026-01-22 03:00:00+00', null),
  ('000001-7223827a', 'stock', '1.0.0', 'a-team', 'shop-app', 'in/stock_1.csv', '2', '["min:units"]', '{"item":"screw","units":"-1"}', 'superseded', '2026-01-22 03:00:00+00', '2026-12-25 12:53:57.850836+00'),
  ('000002-88e5e7fe', 'stock', '1.0.0', 'a-team', 'shop-app', 'in/stock_2.csv', '2', '["min:units"]', '{"item":"bolt","units":"-2"}', 'held', '2026-01-22 03:00:00+00', null),
  ('000001-5ec0ca7c', 'typed', '1.0.0', 'a-team', 'shop-app', 'in/typed.parquet', '2', '["max:id"]', '{"id":2,"exact":12345678901234567890.123456789,"ratio":0.1,"weight":0.1,"is_gift":true,"day":"2026-01-21","clock":"09:30:00.000001","placed_at":"2026-01-21 09:30:00.123456","paid_at":"2026-01-21 04:00:00+00","token":"123e4567-e89b-12d3-a456-426614174000","photo":"\\xFF","extras":{"a":[1,null]},"tags":["x","y"],"address":{"city":"Oslo","zip":150}}', 'held', '2026-01-22 03:00:00+00', null);

insert into _preflight.store values
  ('1');

insert into crm.people values
  ('1', 'Anna', null, '007', '007', '{"city":"Bergen"}', '000002-853416ce', 'old', 'gold'),
  ('2', 'Bob', '41', null, null, null, '000002-853416ce', null, null);

insert into raw.meters values
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('1000', '000001-4043194b'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f'),
  ('10', '000002-d3adb85f');

insert into raw.orders values
  ('1', '10.00', '2026-01-21', '000001-5c651edb'),
  ('2', '20.50', '2026-01-21', '000001-5c651edb'),
  ('3', '1.50', '2026-01-21', '000002-f7dfe259'),
  ('13', '80.00', '2026-01-21', '000006-a3edc5af'),
  ('11', '60.00', '2026-01-21', '000008-020e7f66'),
  ('12', '70.00', '2026-01-21', '000008-020e7f66'),
  ('15', '6000.00', '2026-01-21', '000007-944e774d');

insert into raw.stock values
  ('nail', '4', '000002-88e5e7fe');

insert into raw.typed values
  ('1', '12345678901234567890.123456789', '0.1', '0.1', 'true', '2026-01-21', '09:30:00.000001', '2026-01-21 09:30:00.123456', '2026-01-21 04:00:00+00', '123e4567-e89b-12d3-a456-426614174000', '\xFF', '{"a":[1,null]}', '["x","y"]', '{"city":"Oslo","zip":150}', '000001-5ec0ca7c');
