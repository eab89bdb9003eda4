bounds are inclusive unless marked, and empties break none:
  contract: "columns: [{name: n, type: integer, min: 1, max: {value: 5, exclusive: true}}, {name: id, type: text}]\nenforcement: {quarantine_limit: 100%}"
  files: {a.csv: "n,id\n0,a\n1,b\n4,c\n5,d\n,e\n"}
  findings: {"min:n": quarantine 1, "max:n": quarantine 1}
  rows: [3, 2, 0]
  exit: 1

a bound finer or wider than the type is not rounded:
  contract: |
    columns:
      - {name: i, type: int16, min: 1.5, max: 99999}
      - {name: d, type: "numeric(3,1)", max: 2.55, allowed: [2.5, 2.55, 2.6, 1000]}
      - {name: f, type: float32, max: 0.1}
    enforcement: warn
  files: {a.csv: "i,d,f\n1,2.5,0.1\n2,2.6,0.1\n"}
  findings: {"min:i": warn 1, "max:d": warn 1}

a tolerance holds at its limit:
  contract: "columns: [{name: n, type: integer, min: {value: 0, tolerance: 2%}, max: {value: 95, tolerance: 3}}]"
  files: {a.csv: [n, [98, "#"], [2, "-#"]]}
  findings: {"min:n": tolerated 2, "max:n": tolerated 3}
  rows: [100, 0, 0]
  says: [PASSED, "tolerated: min:n 2"]
  exit: 0

past a tolerance all of the rule's rows are taken:
  contract: "columns: [{name: n, type: integer, min: {value: 0, tolerance: '<2%'}}]"
  files: {a.csv: [n, [98, "#"], [2, "-#"]]}
  findings: {"min:n": quarantine 2}

a bad value is one finding:
  contract: &strict_n |
    primary_key: [n]
    columns: [{name: n, type: integer, required: true, min: 0}, {name: m, type: integer}]
    rules: [{name: known, expect: n is not null}]
    enforcement: {quarantine_limit: 100%}
  files: &one_bad {a.csv: "n,m\n1,1\nx,2\n"}
  findings: {"type:n": quarantine 1}

an emptied value is still required:
  contract: *strict_n
  files: *one_bad
  args: t a.csv --enforce bad_values=discard_value
  findings: {"type:n": ignore 1, "required:n": quarantine 1, primary_key: quarantine 1}

every row of a repeated value is held, compared as values:
  contract: "columns: [{name: n, type: integer, unique: true}, {name: x, type: float, unique: true}]\nenforcement: warn"
  files: {a.csv: "n,x\n7,0.0\n007,-0.0\n7.0,1\n,2\n,3\n"}
  findings: {"unique:n": warn 3, "unique:x": warn 2}

a key of two parts is not confused by where they split:
  contract: "primary_key: [a, b]\ncolumns: [{name: a, type: text}, {name: b, type: text}]\nenforcement: warn"
  files: {a.csv: "a,b\nx,yz\nxy,z\nyz,x\nk, \nq,r\nq,r\n"}
  findings: {primary_key: warn 3}
  says: ["a=q, b=r"]

a null condition passes, and one that raises breaks only its row:
  contract: |
    columns: [{name: s, type: text}, {name: n, type: integer}]
    rules: [{name: cast, expect: "s::integer > 0"}, {name: big, expect: n * n >= 0}]
    enforcement: warn
  files: {a.csv: "s,n\n1,1\n,2\nx,9223372036854775807\n-1,\n"}
  findings: {"expect:cast": warn 2, "expect:big": warn 1}

a word beside a column is text:
  contract: |
    columns: [{name: state, type: text}, {name: total, type: integer, empty_only_when: "state in (open, 'on hold')"}]
    enforcement: warn
  files: {a.csv: "state,total\nopen,\non hold,\npaid,\n,1\npaid,2\n"}
  findings: {"empty_only_when:total": warn 1}

a condition reads the run's clock and parameters:
  contract: |
    params: {tag: text, most: "numeric(4,1)"}
    columns: [{name: day, type: date}, {name: s, type: text}]
    rules: [{name: past, expect: day <= current_date}, {name: tagged, expect: s = $tag and $most > 1}]
    enforcement: warn
  files: {a.csv: "day,s\n2020-01-01,it's\n2020-01-02,it's\n"}
  args: t a.csv --now 2020-01-01T23:00:00Z --param "tag=it's" --param most=1.5
  findings: {"expect:past": warn 1}

a parameter that would be rounded is refused:
  contract: "params: {n: integer}\ncolumns: [{name: a, type: integer}]"
  files: {a.csv: "a\n1\n"}
  args: t a.csv --param n=1.5
  exit: 2
  says: ["--param n"]

lengths count characters, and a pattern matches the whole value:
  contract: "columns: [{name: s, type: varchar(3), min_length: 2, pattern: 'ab|é+'}]\nenforcement: warn"
  files: {a.csv: "s\nééé\nabab\né\n"}
  findings: {"max_length:s": warn 1, "min_length:s": warn 1, "pattern:s": warn 1}

an array is a list to a condition:
  contract: "columns: [{name: tags, type: array}]\nrules: [{name: has_a, expect: \"len(tags) = 2 and list_contains(tags, 'a')\"}]\nenforcement: warn"
  files: {a.jsonl: ['{"tags": ["a", "b"]}', '{"tags": ["a"]}', '{"tags": {"a": 1}}']}
  findings: {"expect:has_a": warn 1, "type:tags": warn 1}

an object is no text, and spaces are empty:
  contract: "columns: [{name: s, type: text, required: true}]\nenforcement: {broken_rules: warn, quarantine_limit: 100%}"
  files: {a.jsonl: ['{"s": "[a]"}', '{"s": [1]}', '{"s": " \t"}', '{"s": ""}', '{"s": 12}']}
  findings: {"type:s": quarantine 1, "required:s": warn 2}

null_values are empty, even where they would convert:
  contract: "read: {null_values: [NA, -1]}\ncolumns: [{name: n, type: integer, min: 0, required: {tolerance: 2}}]"
  files: {a.csv: "n\n1\n NA\n-1\n"}
  findings: {"required:n": tolerated 2}

a replaced column must agree with its replacement:
  contract: &overlap |
    columns:
      - {name: old, type: integer, deprecated: {replaced_by: new}}
      - {name: new, type: numeric, may_be_absent: true}
    enforcement: warn
  files: {a.csv: "old,new\n1,1.0\n2,2.5\n3,\n,4\n"}
  findings: {"overlap:old": warn 3}

with only one of the two there is no overlap:
  contract: *overlap
  files: {a.csv: "old\n1\n"}
  findings: {}

batch rules block, or warn where rules do:
  contract: &batch_rules "columns: [{name: day, type: date}]\nrow_count: {min: 2}\nfreshness: {column: day, max_age: 36h}"
  files: &one_day {a.csv: "day\n2026-01-01\n"}
  args: t a.csv --now 2026-01-02T12:00:01
  findings: {row_count: block, "freshness:day": block}
  rows: [0, 1, 1]

freshness holds at its limit:
  contract: *batch_rules
  files: *one_day
  args: t a.csv --now 2026-01-02T12:00:00 --enforce broken_rules=warn
  findings: {row_count: warn}
  exit: 0

an empty snapshot blocks:
  contract: "write: replace\ncolumns: [{name: n, type: integer}]"
  files: {a.csv: "n\n"}
  findings: {empty: block}

the quarantine limit counts each row once:
  contract: "columns: [{name: n, type: integer, min: 0, allowed: [1]}]"
  files: {a.csv: [n, [95, "1"], [5, "-1"]]}
  findings: {"min:n": quarantine 5, "allowed:n": quarantine 5}
  rows: [95, 5, 0]

one row over the quarantine limit holds the good rows too:
  contract: "columns: [{name: n, type: integer, min: 0}]"
  files: {a.csv: [n, [94, "1"], [6, "-1"]]}
  findings: {"min:n": quarantine 6, quarantine_limit: block 6}
  rows: [0, 100, 94]

enforce wins over a rule's own action:
  contract: "columns: [{name: n, type: integer, min: {value: 0, action: block}}]"
  files: {a.csv: "n\n-1\n"}
  args: t a.csv --enforce warn --fail-on warn
  findings: {"min:n": warn 1}
  exit: 1

the first half of an or guards the second:
  contract: |
    columns: [{name: a, type: integer}, {name: b, type: integer}, {name: kind, type: text}, {name: v, type: text}]
    rules:
      - {name: ratio, expect: b = 0 or a // b >= 0}
      - {name: dated, expect: "kind <> 'date' or v::date > '2020-01-01'"}
      - {name: unguarded, expect: a // b >= 0, action: warn}
    enforcement: {quarantine_limit: 100%}
  files: {a.csv: "a,b,kind,v\n1,0,name,bob\n-4,2,date,2019-01-01\n1,,date,\n"}
  findings: {"expect:ratio": quarantine 1, "expect:dated": quarantine 1, "expect:unguarded": warn 2}
  rows: [2, 1, 0]
  says: ["It raised an error: Division by zero"]

days add to dates, and products do not overflow:
  contract: |
    columns:
      - {name: day, type: date}
      - {name: terms, type: integer}
      - {name: due, type: date}
      - {name: price, type: "numeric(12,6)"}
      - {name: rate, type: "numeric(12,8)"}
      - {name: n, type: int32}
    rules:
      - {name: due, expect: due = day + terms and day = due - terms * 2 + terms and due - day = terms}
      - {name: weeks, expect: day + n // 100000 * 7 > day}
      - {name: product, expect: price * rate = 1500000 and n * n > 0}
  files: {a.csv: "day,terms,due,price,rate,n\n2026-01-01,30,2026-01-31,1000,1500,100000\n"}
  findings: {}

a field of a struct is its text, or a number beside numbers:
  contract: |
    columns: [{name: s, type: struct}]
    rules:
      - {name: text, expect: "s.kind = 'a' and s['kind'] like 'a%' and length(s.inner.code) = 2"}
      - {name: number, expect: s.n > 0 and s.n * 2 < 1}
    enforcement: {quarantine_limit: 100%}
  files:
    a.jsonl:
      - '{"s": {"kind": "a", "n": 0.4, "inner": {"code": "xy"}}}'
      - '{"s": {"kind": "b", "n": 0.5}}'
  findings: {"expect:text": quarantine 1, "expect:number": quarantine 1}
  rows: [1, 1, 0]

a constant that is wrong in itself is an error in the contract:
  contract: |
    columns: [{name: d, type: date}, {name: s, type: text}]
    rules:
      - {name: late, expect: "d > '2026-13-01'"}
      - {name: code, expect: "regexp_matches(s, '[')"}
  files: {a.csv: "d,s\n2026-01-01,a\n"}
  exit: 2
  says: ["late cannot run", "2026-13-01", "code cannot run"]

a rule with no value, or one that would undo the type, is an error in the contract:
  contract: |
    columns:
      - name: n
        type: integer
        min:
      - {name: code, type: varchar(2), max_length: {value: 1, action: warn}}
  files: {a.csv: "n,code\n1,abc\n"}
  exit: 2
  says: ["min has no value", "Make the type text"]

a metric is held between its limits, and one with no value is skipped:
  contract: |
    columns: [{name: n, type: integer}, {name: gone, type: float}]
    metrics:
      - {name: average, value: avg(n), min: 1, max: 2}
      - {name: kinds, value: count(distinct n), max: 3}
      - {name: nothing, value: sum(gone), min: 1}
  files: {a.csv: "n,gone\n1,\n2,\n6,\n"}
  findings: {"metric:average": block, "metric:nothing": skipped}
  says: ["average is 3, which breaks: avg(n) is at least 1 and at most 2"]
  exit: 1
