dataset: customers
version: 1.0.0
owner: accounts-team
contact: accounts@shop.example
description: One row for each customer account.

files: demo/incoming/customers.csv
seed: raw_customers
write: merge

primary_key: [customer_id]
columns:
  - {name: customer_id, type: integer}
  - {name: email, type: text, required: true, unique: true, pattern: "[^@ ]+@[^@ ]+"}
  - {name: country, type: text, required: true, pattern: "[A-Z]{2}", description: ISO 3166 code.}
  - {name: joined_on, type: date, required: true}
