one file has one decimal mark:
  contract: "columns: [{name: price, type: numeric}, {name: qty, type: integer, min: 1000}]"
  files: {a.csv: "price;qty\n12,50;1.000\n3;2.500\n"}
  findings: {"spelling:price": warn, "spelling:qty": warn}

a column of points is not read with another's commas:
  contract: "columns: [{name: a, type: float}, {name: b, type: float, max: 10}]\nenforcement: warn"
  files: {a.csv: "a;b\n1,5;1.234\n2,5;2.5\n3,5;3\n4,5;4\n"}
  findings: {"type:a": warn 4}

groups of digits, Indian ones too:
  contract: "columns: [{name: x, type: numeric, min: 1000}]"
  files: {a.csv: "x\n\"1,234.50\"\n\"12,34,567\"\n"}
  findings: {"spelling:x": warn}

a comma that may be either is ambiguous:
  contract: &either "columns: [{name: x, type: numeric, max: 5}]"
  files: &either_file {a.csv: "x\n\"1,234\"\n\"2,500\"\n"}
  findings: {"ambiguous:x": block, "max:x": skipped}
  says: ["read: {decimal:"]

the contract settles it, with no warning:
  contract: "read: {decimal: ','}\ncolumns: [{name: x, type: numeric, max: 5}]"
  files: *either_file
  findings: {}

only grouping fits an integer:
  contract: "columns: [{name: x, type: integer, min: 1000}]"
  files: *either_file
  findings: {"spelling:x": warn}

a lone odd value is bad:
  contract: "columns: [{name: x, type: float}, {name: day, type: date}]"
  files: {a.csv: ["x;day", [50, "#;2026-01-01"], "1,5;22.01.2026"]}
  findings: {"type:x": quarantine 1, "type:day": quarantine 1}

a JSON number has no spelling:
  contract: "columns: [{name: a, type: numeric}, {name: b, type: numeric, max: 2}]"
  files: {a.jsonl: ['{"a": "1,5", "b": 1.234}', '{"a": "2,5", "b": 1.5}']}
  findings: {"spelling:a": warn}

one day past the twelfth settles the order:
  contract: "columns: [{name: day, type: date, max: 2026-01-31}]"
  files: {a.csv: "day\n1/2/2026\n1/22/2026\n"}
  findings: {"spelling:day": warn}
  says: ['format: "%m/%d/%Y"']

the same date either way is not ambiguous:
  contract: "columns: [{name: day, type: date}]"
  files: {a.csv: "day\n01/01/2026\n02/02/2026\n"}
  findings: {"spelling:day": warn}

both orders in one column are ambiguous:
  contract: "columns: [{name: day, type: date}]"
  files: {a.csv: "day\n22/01/2026\n01/23/2026\n02/03/2026\n"}
  findings: {"ambiguous:day": block}

a declared format wins:
  contract: "columns: [{name: day, type: date, format: '%d/%m/%Y', min: 2026-02-01}]\nenforcement: warn"
  files: {a.csv: "day\n01/02/2026\n01/22/2026\n2026-03-01\n"}
  findings: {"type:day": warn 1}

usual spellings of dates, times and booleans:
  contract: |
    columns:
      - {name: a, type: date, allowed: [2026-01-22]}
      - {name: b, type: date, allowed: [2026-01-22]}
      - {name: c, type: date, allowed: [2026-01-22]}
      - {name: d, type: timestamp, allowed: ["2026-01-22T17:05:00"]}
      - {name: e, type: timestamptz, allowed: ["2026-01-22T17:05:00Z"]}
      - {name: f, type: time, allowed: ["17:05"]}
      - {name: g, type: boolean, allowed: [true]}
  files: {a.tsv: "a\tb\tc\td\te\tf\tg\n22 Jan 2026\tJanuary 22, 2026\t20260122\t1/22/26 5:05 PM\tThu, 22 Jan 2026 18:05:00 +0100\t5:05 pm\tYes\n"}
  findings: {"spelling:a": warn, "spelling:b": warn, "spelling:c": warn, "spelling:d": warn, "spelling:e": warn, "spelling:f": warn}

stand-ins for empty are named:
  contract: "columns: [{name: n, type: integer}]"
  files: {a.csv: [n, [98, "#"], "NA", "NULL"]}
  findings: {"type:n": quarantine 2}
  says: ["read: {null_values: [NA, NULL]}"]

timestamps as databases, logs and browsers write them:
  contract: |
    columns:
      - {name: a, type: timestamp, allowed: &moment ["2026-01-22T17:05:00"]}
      - {name: b, type: timestamp, allowed: *moment}
      - {name: c, type: timestamp, allowed: *moment}
      - {name: d, type: timestamp, allowed: *moment}
      - {name: e, type: timestamp, allowed: *moment}
      - {name: f, type: timestamp, allowed: *moment}
  files:
    a.csv:
      - a|b|c|d|e|f
      - "Thu Jan 22 17:05:00 UTC 2026|22-JAN-26 05.05.00.000000 PM|20260122170500|22/Jan/2026:18:05:00 +0100|1/22/2026, 5:05:00\u202fPM|22. 1. 2026 17:05"
  findings: {"spelling:a": warn, "spelling:b": warn, "spelling:c": warn, "spelling:d": warn, "spelling:e": warn, "spelling:f": warn}

columns written alike each have their own order:
  contract: "columns: [{name: a, type: date, max: 2026-01-31}, {name: b, type: date, max: 2026-01-31}, {name: c, type: date}]"
  files: {a.csv: "a,b,c\n1/2/2026,2/1/2026,1/2/2026\n1/22/2026,22/1/2026,1/3/2026\n"}
  findings: {"spelling:a": warn, "spelling:b": warn, "ambiguous:c": block}

no leading zeros, though most values look plain:
  contract: "columns: [{name: at, type: time}, {name: moment, type: timestamp}, {name: day, type: date}]"
  files:
    a.csv:
      - at,moment,day
      - [2, "#:05,2026-01-02 #:05:00,2026-11-#"]
      - [9, "1#:05,2026-01-02 1#:05:00,2026-11-1#"]
  findings: {"spelling:at": warn, "spelling:moment": warn, "spelling:day": warn}

a missing zero among padded values is bad:
  contract: "columns: [{name: at, type: time}, {name: day, type: date}]\nenforcement: warn"
  files: {a.csv: ["at,day", [2, "#:05,2026-1-#"], [9, "0#:05,2026-01-1#"]]}
  findings: {"type:at": warn 2, "type:day": warn 2}

dates that a spreadsheet half converted:
  contract: "columns: [{name: day, type: date}]"
  files: {a.jsonl: ['{"day": "2026-12-01"}', '{"day": "13/01/2026"}', '{"day": "14/01/2026"}']}
  findings: {"ambiguous:day": block}
  says: [swapped]

points in whole numbers are not taken for either:
  contract: "columns: [{name: n, type: integer}]"
  files: &pointed {a.csv: "n\n1.000\n2.500\n12\n"}
  findings: {"ambiguous:n": block}
  says: ["like 2.500, where the point"]

the contract says that they group:
  contract: "read: {decimal: ','}\ncolumns: [{name: n, type: integer, allowed: [12, 1000, 2500]}]"
  files: *pointed
  findings: {}

a few fractions among whole numbers are bad:
  contract: "columns: [{name: n, type: integer}]"
  files: {a.csv: [n, [98, "#"], "1.234", "2.125"]}
  findings: {"type:n": quarantine 2}

no setting is offered for what none can read:
  contract: "columns: [{name: price, type: numeric}, {name: day, type: date}]"
  files: {a.csv: ["price;day", [98, "#;2026-01-22"], "$1,200.00;46044"]}
  findings: {"type:price": quarantine 1, "type:day": quarantine 1}
  says: [bare numbers, day numbers]

a date's offset is not its time of day:
  contract: "columns: [{name: at, type: timestamp}]\nenforcement: warn"
  files: {a.csv: "at\n2026-01-22-05:00\n"}
  findings: {"type:at": warn 1}

a few commas do not change what the points mean:
  contract: &small "columns: [{name: n, type: float, max: 2}]"
  files: {a.csv: [n, [998, "1.125"], [2, '"1,5"']]}
  findings: {"type:n": quarantine 2}

more of them leave it open:
  contract: *small
  files: {a.csv: [n, [5, "1.125"], '"1,5"']}
  findings: {"ambiguous:n": block, "max:n": skipped}

most of them settle it:
  contract: "columns: [{name: n, type: float, allowed: [1.5, 1125]}]"
  files: {a.csv: [n, [2, "1.125"], [5, '"1,5"']]}
  findings: {"spelling:n": warn}

values that are bad either way say nothing of another column:
  contract: "columns: [{name: qty, type: integer}, {name: kg, type: float, max: 2}]\nenforcement: warn"
  files: {a.csv: ["qty;kg", [3, "1,5;1.125"]]}
  findings: {"type:qty": warn 3}

a column with few values does not settle a full one:
  contract: "columns: [{name: fee, type: float}, {name: kg, type: float}]"
  files: {a.csv: ["fee;kg", [98, ";1.125"], [2, "1,5;1.125"]]}
  findings: {"ambiguous:kg": block, "type:fee": quarantine 2}

a typed NaN is no spelling of empty:
  contract: "columns: [{name: n, type: float}]\nenforcement: warn"
  files: {a.parquet: "select 'nan'::double as n"}
  findings: {"type:n": warn 1}
  says: [sent as null]
