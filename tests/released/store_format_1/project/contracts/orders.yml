dataset: orders
version: 1.0.0
files: in/orders_*.csv
primary_key: [id]
params: {least: integer}
columns:
  - {name: id, type: integer}
  - {name: amount, type: "numeric(10,2)", unit: USD, max: 5000}
  - {name: day, type: date}
rules: [{name: enough, expect: amount >= $least}]
freshness: {column: day, max_age: 7d}
