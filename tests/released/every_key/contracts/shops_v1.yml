dataset: shops
version: 1.0.0
table: raw.shops_1
columns: [{name: id, type: integer, required: true}]
