dataset: revenue
version: 1.0.0
model: revenue
primary_key: [shop]
columns:
  - {name: shop, type: integer, references: shops.id}
  - {name: amount, type: numeric, required: true, min: 0}
row_count: {min: 1}
