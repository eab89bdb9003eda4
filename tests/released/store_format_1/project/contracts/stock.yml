dataset: stock
version: 1.0.0
files: in/stock_*.csv
write: replace
columns:
  - {name: item, type: text}
  - {name: units, type: int32, min: 0}
