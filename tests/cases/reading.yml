a footer proves that the file is whole:
  contract: &ledger |
    read: {footer: {starts_with: TOTAL, totals: [amount, weight], count: id}}
    enforcement: {quarantine_limit: 100%}
    columns:
      - {name: name, type: text}
      - {name: id, type: integer}
      - {name: amount, type: "numeric(5,2)"}
      - {name: weight, type: float}
  files: {a.csv: ["name,id,amount,weight", [1000, "x,#,900.10,0.1"], 'TOTAL,"1,000 rows","900,100.00",100', "Printed today"]}
  findings: {}
  rows: [1000, 0, 0]

its totals count held rows, and are written as the rows are:
  contract: *ledger
  files: {a.csv: ["name;id;amount;weight", "x;1;1,50;1", "x;2;1000,25;", "TOTAL;2;1.001,75;1"]}
  findings: {"spelling:amount": warn, "type:amount": quarantine 1}

a wrong total or count blocks:
  contract: *ledger
  files: {a.csv: ["name,id,amount,weight", "x,1,10.10,1", "x,2,oops,1", "TOTAL,3,30.30,"]}
  findings: {"footer:amount": block, "footer:weight": block, "footer:id": block, "type:amount": quarantine 1}
  says: [gives 30.30 as the total of amount, "add up to 10.1, less 1 row", gives nothing, but there are 2]

a file that was cut has no footer:
  contract: *ledger
  files: {a.csv: ["name,id,amount,weight", "x,1,10.10,1"]}
  findings: {footer: block}

a format that has no footer does not pass for one that has:
  contract: *ledger
  files: {a.jsonl: ['{"name": "x", "id": 1, "amount": 1, "weight": 1}']}
  findings: {footer: skipped}

a footer totals only numbers that are declared:
  contract: "read: {footer: {starts_with: TOTAL, totals: [name, amont]}}\ncolumns: [{name: name, type: text}]"
  files: {a.csv: "name\n"}
  exit: 2
  says: [cannot total name, footer names amont]

digits past the microsecond are bad, and the finding names the key:
  contract: "columns: [{name: at, type: timestamp}]\nenforcement: warn"
  files: {a.csv: "at\n2026-01-22T09:30:00.1234567Z\n"}
  findings: {"type:at": warn 1}
  says: ["`truncate: true`"]

so it does for a typed column:
  contract: "columns: [{name: at, type: timestamp}]\nenforcement: warn"
  files: {a.parquet: "select make_timestamp_ns(1769074200123456789) as at"}
  findings: {"type:at": warn 1}
  says: ["`truncate: true`"]

truncate drops them, and never rounds:
  contract: &truncating |
    columns:
      - {name: at, type: timestamptz, truncate: true, allowed: ["1969-12-31T23:59:59.999999Z"]}
      - {name: clock, type: time, truncate: true, allowed: ["23:59:59.999999"]}
  files: {a.csv: ["at,clock", "1970-01-01T00:59:59.9999999+01:00,23:59:59.999999999", "1969-12-31 23:59:59.999999,"]}
  findings: {}

also in a typed column:
  contract: *truncating
  files: {a.parquet: "select make_timestamp_ns(-1)::timestamptz_ns as at, '23:59:59.999999999'::time_ns as clock"}
  findings: {}

also in a format that is detected:
  contract: *truncating
  files: {a.csv: ["at,clock", "31.12.1969 23:59:59.9999999,"]}
  findings: {"spelling:at": warn}

keys that differ only in case are two columns:
  contract: "columns: [{name: kind, type: text, aliases: [e]}, {name: sent, type: integer, aliases: [E], min: 9}]"
  files: {a.jsonl: ['{"e": "sale", "E": 1700}']}
  findings: {"alias:kind": warn, "alias:sent": warn}

a repeated name that is not declared is extra:
  contract: "columns: [{name: id, type: integer}]"
  files: {a.csv: "id,note,note\n1,a,b\n"}
  findings: {"extra:note": warn, "extra:note (2)": warn}

a contract may expect the repeat:
  contract: "columns: [{name: note, type: text, allowed: [a]}, {name: note (2), type: text, allowed: [b]}]"
  files: {a.csv: "note,note\na,b\n"}
  findings: {}

a rare empty number or date is empty, not bad:
  contract: "columns: [{name: n, type: integer, required: true}, {name: x, type: numeric}, {name: day, type: date}, {name: s, type: text}]"
  files: {a.csv: ["n,x,day,s", [200, "#,1.5,2026-01-22,a"], ',"",,a']}
  findings: {"required:n": quarantine 1}
