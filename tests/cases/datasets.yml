references looks only in accepted rows:
  contract: &refers "files: t.csv\ncolumns: [{name: user, type: integer, references: users.id}, {name: n, type: integer}]\nenforcement: {quarantine_limit: 100%}"
  files:
    contracts/users.yml: &users "dataset: users\nversion: 1.0.0\nowner: x\nfiles: users*.csv\ncolumns: [{name: id, type: integer, max: 5}]\nenforcement: {quarantine_limit: 100%}"
    users1.csv: "id\n1\n9\n"
    users2.csv: "id\n2\n"
    t.csv: "user,n\n1,1\n2,1\n9,1\n,1\n3,1\n"
  args: ""
  batch: 2
  findings: {"references:user": quarantine 2}

references is skipped when the other dataset was blocked:
  contract: *refers
  files: {contracts/users.yml: *users, users.csv: "key\n1\n", t.csv: "user,n\n1,1\n"}
  args: ""
  batch: 1
  findings: {"references:user": skipped}
  exit: 1

references is skipped with no contract to look in:
  contract: *refers
  files: {t.csv: "user,n\n1,1\n"}
  findings: {"references:user": skipped}
  says: [there is no valid contract for users]

references must name a real column:
  contract: "columns: [{name: user, type: integer, references: users.ib}]"
  files: {contracts/users.yml: *users, t.csv: "user\n1\n"}
  says: ["contracts/t.yml:4", "ib"]
  exit: 2

a dataset may refer to itself:
  contract: "columns: [{name: id, type: integer}, {name: boss, type: integer, references: t.id}]\nenforcement: warn"
  files: {a.csv: "id,boss\n1,2\n2,\n3,4\n"}
  findings: {"references:boss": warn 1}

reconcile names the groups that differ:
  contract: |
    files: t.csv
    columns: [{name: day, type: date}, {name: amount, type: numeric}]
    reconcile:
      - {name: daily, value: sum(amount), with: bank, other: sum(paid), by: [day], within: 1%}
      - {name: whole, value: count(*), with: bank}
  files:
    contracts/bank.yml: &bank "dataset: bank\nversion: 1.0.0\nowner: x\nfiles: bank*.csv\ncolumns: [{name: day, type: date}, {name: paid, type: float}]"
    bank1.csv: "day,paid\n2026-01-01,100\n2026-01-02,40\n"
    bank2.csv: "day,paid\n2026-01-02,10\n2026-01-09,1\n"
    t.csv: "day,amount\n2026-01-01,60\n2026-01-01,41\n2026-01-02,54\n2026-01-03,7\n"
  args: ""
  batch: 2
  findings: {"reconcile:daily": block}
  says: ["in 2 groups: day 2026-01-02: 54 against 50 (+4, +8.00%); day 2026-01-03: 7 against 0 (+7)"]

the order of adding floats is no difference:
  contract: &exact "files: t.csv\ncolumns: [{name: x, type: float}]\nreconcile: [{name: same, value: sum(x), with: bank, other: sum(paid)}]"
  files: {contracts/bank.yml: *bank, bank.csv: "day,paid\n2026-01-01,0.3\n", t.csv: "x\n0.1\n0.2\n"}
  args: ""
  batch: 1
  findings: {}

reconcile is skipped when the other total cannot be had:
  contract: *exact
  files: {contracts/bank.yml: *bank, bank.csv: "day,sum\n2026-01-01,0.3\n", t.csv: "x\n0.3\n"}
  args: ""
  batch: 1
  findings: {"reconcile:same": skipped}
  exit: 1

a run of one dataset refuses a stray file when its contract says so:
  contract: "files: in/a*.csv\ncolumns: [{name: n, type: integer}]\nenforcement: {unknown_files: block}"
  files:
    contracts/u.yml: "{dataset: u, version: 1.0.0, owner: o, files: in/u.csv, columns: [{name: n, type: integer}]}"
    in/a.csv: "n\n1\n"
    in/u.csv: "n\n1\n"
    in/stray.csv: "n\n1\n"
  args: t
  exit: 1
  findings: {}
  says: ["PASSED  t 1.0.0  in/a.csv  1 row\n\n  block  in/stray.csv has no contract"]
