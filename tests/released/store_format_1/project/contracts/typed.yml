dataset: typed
version: 1.0.0
files: in/typed.parquet
columns:
  - {name: id, type: int32, max: 1}
  - {name: exact, type: numeric}
  - {name: ratio, type: float}
  - {name: weight, type: float32}
  - {name: is_gift, type: boolean}
  - {name: day, type: date}
  - {name: clock, type: time}
  - {name: placed_at, type: timestamp}
  - {name: paid_at, type: timestamptz}
  - {name: token, type: uuid}
  - {name: photo, type: binary}
  - {name: extras, type: json}
  - {name: tags, type: array}
  - {name: address, type: struct}
