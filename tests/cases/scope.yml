a row outside where is accepted, and one for which it is null is inside:
  contract: |
    where: not deleted
    columns: [{name: n, type: integer, required: true, max: 5}, {name: deleted, type: boolean}]
    enforcement: {quarantine_limit: 100%, extra_columns: quarantine}
  files: {t.csv: "n,deleted,more\n9,true,x\n,true,\n9,false,\n9,,\n1,false,\n"}
  findings: {"max:n": quarantine 2, "extra:more": warn}
  rows: [3, 2, 0]

a row outside where must still convert:
  contract: "where: n > 0\ncolumns: [{name: n, type: integer}, {name: m, type: integer}]\nenforcement: {quarantine_limit: 50%}"
  files: {t.csv: "n,m\n0,x\n1,1\n"}
  findings: {"type:m": quarantine 1}

a tolerance is a share of the rows inside where:
  contract: "where: live\ncolumns: [{name: n, type: integer, max: {value: 5, tolerance: 10%}}, {name: live, type: boolean}]"
  files: {t.csv: ["n,live", [95, "9,false"], [4, "1,true"], "9,true"]}
  findings: {"max:n": quarantine 1}
  says: ["1 row (20%)"]

a key repeats only among the rows inside where:
  contract: "where: live\nprimary_key: [n]\ncolumns: [{name: n, type: integer}, {name: live, type: boolean}]"
  files: {t.csv: &old_and_new "n,live\n1,false\n1,false\n1,true\n,false\n"}
  findings: {}

a merge needs the key of a row outside where too:
  contract: |
    where: live
    write: merge
    primary_key: [n]
    columns: [{name: n, type: integer}, {name: live, type: boolean}]
    enforcement: {quarantine_limit: 100%}
  files: {t.csv: *old_and_new}
  findings: {primary_key: quarantine 4}

where must be a condition on declared columns:
  contract: "where: n + 1\ncolumns: [{name: n, type: integer}]"
  files: {t.csv: "n\n1\n"}
  says: ["where returns"]
  exit: 2

with keep_blanks, blank text is a value in text columns alone:
  contract: &blanks |
    read: {keep_blanks: true, null_values: [NA]}
    columns: [{name: s, type: text, required: true, min_length: 1}, {name: n, type: integer, required: true}]
    enforcement: {quarantine_limit: 100%}
  files: {t.csv: "s,n\n,1\n ,1\nNA,1\na, \n"}
  findings: &on_blanks {"min_length:s": quarantine 1, "required:s": quarantine 1, "required:n": quarantine 1}

keep_blanks tells empty text from null in JSON:
  contract: *blanks
  files: {t.jsonl: "{\"s\": \"\", \"n\": 1}\n{\"s\": \" \", \"n\": 1}\n{\"s\": null, \"n\": 1}\n{\"s\": \"a\", \"n\": \"\"}\n"}
  findings: *on_blanks

a reference to a dbt model is skipped on files:
  contract: "columns: [{name: n, type: integer, references: 'model:users.id'}]"
  files: {t.csv: "n\n1\n"}
  findings: {"references:n": skipped}
  says: [only dbt can look in its model users]

an incremental gate needs batches:
  contract: "dbt: {gate: incremental}\ncolumns: [{name: n, type: integer}]"
  files: {t.csv: "n\n1\n"}
  says: [needs batches]
  exit: 2

an incremental gate cannot merge:
  contract: |
    dbt: {gate: incremental}
    batch_by: n
    write: merge
    primary_key: [n]
    merge: {order_by: n}
    columns: [{name: n, type: integer}]
  files: {t.csv: "n\n1\n"}
  says: [cannot be incremental]
  exit: 2

a grain needs a time:
  contract: "batch_by: {column: n, grain: day}\ncolumns: [{name: n, type: integer}]"
  files: {t.csv: "n\n1\n"}
  says: [a grain needs a timestamp]
  exit: 2
