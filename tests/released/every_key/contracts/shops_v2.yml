dataset: shops
version: 2.0.0
table: raw.shops_2
columns: [{name: id, type: integer, required: true}]
