dataset: orders
version: 1.0.0
description: One row for each order, sent once a day.

files: demo/incoming/orders_{day:%Y-%m-%d}*.csv
seed: raw_orders

primary_key: [order_id]
columns:
  - {name: order_id, type: integer}
  - {name: customer_id, type: integer, required: true, references: customers.customer_id}
  - {name: status, type: text, required: true, allowed: [paid, pending, refunded]}
  - name: amount
    type: numeric(10,2)
    unit: USD
    description: Order total after tax.
    required: true
    min: 1
    max: 500
  - {name: placed_at, type: timestamp, required: true, description: In UTC.}
  - {name: coupon, type: text, pattern: "[A-Z0-9]{6}", may_be_absent: true}

row_count: {min: 1}

consumers:
  - {name: revenue_dashboard, type: dashboard, owner: finance, columns: [amount, status, placed_at]}
