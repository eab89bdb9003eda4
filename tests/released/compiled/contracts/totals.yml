dataset: totals
version: 1.0.0
owner: a-team
model: totals
batch_by: shop
columns:
  - {name: shop, type: integer, references: shops.id}
  - {name: amount, type: numeric, max: {value: 1, tolerance: 0.5%, action: warn}}
row_count: {min: 2, action: warn}
